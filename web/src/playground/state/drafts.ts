// The user's shaders. Each has a key of its own, so starting one never overwrites another.

import { signal } from "@preact/signals";
import * as v from "valibot";

import { SNAPSHOT } from "../../share/read";
import { type Snapshot, toJson, VERSION } from "../../share/snapshot";
import { forget, load, store, storedKeys } from "./storage";

export interface Draft {
  key: string;
  savedAt: number;
  snapshot: Snapshot;
}

const KEY_PREFIX = "draft.";
const STORED = v.object({
  version: v.pipe(v.number(), v.maxValue(VERSION)),
  savedAt: v.number(),
  snapshot: SNAPSHOT,
});

function read(key: string): Draft | undefined {
  const stored = load(key, STORED);
  return stored && { key, savedAt: stored.savedAt, snapshot: stored.snapshot };
}

export class Drafts {
  /** Those that the browser refused to store. They last as long as the page. */
  readonly unsaved = signal<readonly Draft[]>([]);

  /** Newest first. One that cannot be read, perhaps a newer release's, is left where it is. */
  list(): Draft[] {
    const unsaved = this.unsaved.value;
    const keys = storedKeys().filter(
      (key) => key.startsWith(KEY_PREFIX) && !unsaved.some((draft) => draft.key === key),
    );
    return [...unsaved, ...keys.flatMap((key) => read(key) ?? [])].sort((a, b) => b.savedAt - a.savedAt);
  }

  /** Saves over `previous`, unless another tab has saved over it since. */
  save(snapshot: Snapshot, previous: Draft | undefined): Draft {
    const isOurs = previous && (read(previous.key)?.savedAt ?? 0) <= previous.savedAt;
    const savedAt = Math.max(Date.now(), (previous?.savedAt ?? 0) + 1);
    const key = isOurs ? previous.key : KEY_PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");
    const draft = { key, savedAt, snapshot };
    const others = this.unsaved.peek().filter((other) => other.key !== key);
    this.unsaved.value = store(key, toJson({ version: VERSION, savedAt, snapshot })) ? others : [...others, draft];
    return draft;
  }

  remove({ key }: Draft): void {
    forget(key);
    this.unsaved.value = this.unsaved.peek().filter((other) => other.key !== key);
  }
}
