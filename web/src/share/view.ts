// What a user is looking at, in words that outlast an edit and a release. Links, drafts, snippets and widgets all use it.

import type { Format, Selection } from "../client";
import type { StoredDebugger } from "../views/debug/debugger";
import type { StepName } from "../views/steps";
import type { StoredPreview } from "./preview";

export type StoredSelection =
  Extract<Selection, { kind: "source" }> | { kind: "instruction"; step: StepName; instruction: string };

export interface View {
  step?: StepName | undefined;
  /** The step to compare with. */
  base?: StepName | undefined;
  /** The function that Changes and IR are limited to, and that Graph draws unless it has one of its own. */
  functionName?: string | undefined;
  graphFunction?: string | undefined;
  selection?: StoredSelection | undefined;
  format?: Format | undefined;
  /** The pass of a project. */
  pass?: string | undefined;
  debugger?: StoredDebugger | undefined;
  preview?: StoredPreview | undefined;
}
