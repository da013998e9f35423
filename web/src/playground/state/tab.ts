// What this tab shows, so that a reload opens that and not what another tab saved last.

import * as v from "valibot";

import { SNAPSHOT } from "../../share/read";
import { type Snapshot, toJson } from "../../share/snapshot";
import type { DraftId } from "./drafts";
import { ofTab } from "./storage";

export interface TabContent {
  snapshot: Snapshot;
  /** An example has none. */
  draft?: DraftId | undefined;
  /** Whether this is the only copy, because the draft could not be stored. */
  isUnsaved: boolean;
}

const KEY = "tab";
const STORED = v.object({
  snapshot: SNAPSHOT,
  draft: v.optional(v.object({ key: v.string(), savedAt: v.number() })),
  isUnsaved: v.boolean(),
});

export function rememberTab(content: TabContent): void {
  if (!ofTab.store(KEY, toJson(content))) ofTab.forget(KEY);
}

export function recallTab(): TabContent | undefined {
  return ofTab.load(KEY, STORED);
}
