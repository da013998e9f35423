// The browser's storage, which may be blocked or full.

import { effect, type Signal, signal } from "@preact/signals";
import * as v from "valibot";

const PREFIX = "shaderlens.";

class Store {
  /** Merely naming a blocked storage throws. */
  constructor(private readonly storage: () => Storage) {}

  /** `undefined` for anything that is missing or does not fit the schema. */
  load<T>(key: string, schema: v.GenericSchema<unknown, T>): T | undefined {
    return this.attempt((storage) => v.parse(schema, JSON.parse(storage.getItem(PREFIX + key) ?? "")));
  }

  /** Returns whether it worked. */
  store(key: string, json: string): boolean {
    return this.attempt((storage) => (storage.setItem(PREFIX + key, json), true)) ?? false;
  }

  forget(key: string): void {
    this.attempt((storage) => storage.removeItem(PREFIX + key));
  }

  keys(): string[] {
    const keys = this.attempt((storage) => Object.keys(storage)) ?? [];
    return keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  }

  private attempt<T>(use: (storage: Storage) => T): T | undefined {
    try {
      return use(this.storage());
    } catch {
      return undefined;
    }
  }
}

export const ofBrowser = new Store(() => localStorage);
export const ofTab = new Store(() => sessionStorage);

/** A setting that outlives the page where it can. Losing one is not worth a message. */
export function preference<T>(key: string, schema: v.GenericSchema<unknown, T>, initial: T): Signal<T> {
  const value = signal(ofBrowser.load(key, schema) ?? initial);
  effect(() => {
    if (value.value === initial) ofBrowser.forget(key);
    else ofBrowser.store(key, JSON.stringify(value.value));
  });
  return value;
}
