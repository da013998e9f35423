// The user's shaders. Each has a key of its own, so starting one never overwrites another.

import { signal } from "@preact/signals";
import * as v from "valibot";

import { SNAPSHOT } from "../../share/read";
import { type Snapshot, toJson, VERSION } from "../../share/snapshot";
import { isSameProject, type Project } from "./project";
import { ofBrowser } from "./storage";

/** One version of a draft. */
export interface DraftId {
  key: string;
  /** When it was last edited. */
  savedAt: number;
}

export interface Draft extends DraftId {
  snapshot: Snapshot;
}

const KEY_PREFIX = "draft.";
const RETRY_MS = 2000;
const STORED = v.object({
  version: v.pipe(v.number(), v.maxValue(VERSION)),
  savedAt: v.number(),
  snapshot: SNAPSHOT,
});

function read(key: string): Draft | undefined {
  const stored = ofBrowser.load(key, STORED);
  return stored && { key, savedAt: stored.savedAt, snapshot: stored.snapshot };
}

function write({ key, savedAt, snapshot }: Draft): boolean {
  return ofBrowser.store(key, toJson({ version: VERSION, savedAt, snapshot }));
}

const isOvertaken = ({ key, savedAt }: DraftId): boolean => (read(key)?.savedAt ?? 0) > savedAt;

export class Drafts {
  /** Those that the browser refused to store. They last as long as the page, and are tried again now and then. */
  readonly unsaved = signal<readonly Draft[]>([]);
  /** Counts the changes that other tabs make, so that what depends on `find` or `list` hears of them. */
  private readonly foreignChanges = signal(0);
  private retryTimer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    addEventListener("storage", () => this.foreignChanges.value++);
  }

  /** Newest first. One that cannot be read, perhaps a newer release's, is left where it is. */
  list(): Draft[] {
    const stored = ofBrowser.keys().filter((key) => key.startsWith(KEY_PREFIX));
    const keys = new Set([...this.unsaved.value.map(({ key }) => key), ...stored]);
    return [...keys].flatMap((key) => this.find(key) ?? []).sort((a, b) => b.savedAt - a.savedAt);
  }

  find(key: string): Draft | undefined {
    void this.foreignChanges.value;
    return this.unsaved.value.find((draft) => draft.key === key) ?? read(key);
  }

  holding(project: Project): Draft | undefined {
    return this.list().find(({ snapshot }) => isSameProject(snapshot, project));
  }

  isUnsaved({ key }: DraftId): boolean {
    return this.unsaved.value.some((draft) => draft.key === key);
  }

  /** Saves an edit over `previous`, unless another tab has saved over it since. */
  save(snapshot: Snapshot, previous: DraftId | undefined): Draft {
    const savedAt = Math.max(Date.now(), (previous?.savedAt ?? 0) + 1);
    const isOurs = previous && !isOvertaken(previous);
    const key = isOurs ? previous.key : KEY_PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");
    const draft = { key, savedAt, snapshot };
    this.storeAll([draft, ...this.unsaved.peek().filter((other) => other.key !== previous?.key)]);
    return draft;
  }

  /** Notes what is being looked at. That is no edit: it makes no draft newer, and copies or brings back none. */
  saveView(snapshot: Snapshot, id: DraftId): void {
    if (this.find(id.key)?.savedAt !== id.savedAt) return;
    const draft = { ...id, snapshot };
    if (!this.isUnsaved(id)) write(draft);
    else this.unsaved.value = this.unsaved.peek().map((other) => (other.key === id.key ? draft : other));
  }

  remove({ key }: DraftId): void {
    ofBrowser.forget(key);
    this.storeAll(this.unsaved.peek().filter((other) => other.key !== key));
  }

  private storeAll(drafts: readonly Draft[]): void {
    const refused = drafts.filter((draft) => isOvertaken(draft) || !write(draft));
    this.unsaved.value = refused;
    clearTimeout(this.retryTimer);
    if (refused.length > 0) this.retryTimer = setTimeout(() => this.storeAll(this.unsaved.peek()), RETRY_MS);
  }
}
