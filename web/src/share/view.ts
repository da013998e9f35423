// What a user is looking at, in words that outlast an edit and a release.

import type { Format, Selection } from "../client";
import type { StepName } from "../views/steps";

export type StoredSelection =
  Extract<Selection, { kind: "source" }> | { kind: "instruction"; step: StepName; instruction: string };

export interface View {
  step?: StepName | undefined;
  /** The step to compare with. */
  base?: StepName | undefined;
  functionName?: string | undefined;
  selection?: StoredSelection | undefined;
  format?: Format | undefined;
}
