// Local storage, which may be blocked or full.

import { effect, type Signal, signal } from "@preact/signals";
import * as v from "valibot";

const PREFIX = "shaderlens.";

function attempt<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** `undefined` for anything that is missing or does not fit the schema. */
export function load<T>(key: string, schema: v.GenericSchema<unknown, T>): T | undefined {
  return attempt((storage) => v.parse(schema, JSON.parse(storage.getItem(PREFIX + key) ?? "")));
}

/** Returns whether it worked. */
export function store(key: string, json: string): boolean {
  return attempt((storage) => (storage.setItem(PREFIX + key, json), true)) ?? false;
}

export function forget(key: string): void {
  attempt((storage) => storage.removeItem(PREFIX + key));
}

export function storedKeys(): string[] {
  const keys = attempt((storage) => Object.keys(storage)) ?? [];
  return keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
}

/** A setting that outlives the page where it can. Losing one is not worth a message. */
export function preference<T>(key: string, schema: v.GenericSchema<unknown, T>, initial: T): Signal<T> {
  const value = signal(load(key, schema) ?? initial);
  effect(() => void (value.value === initial ? forget(key) : store(key, JSON.stringify(value.value))));
  return value;
}
