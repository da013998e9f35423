import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { HistoryView, type Lens, StepDetails } from "../../views";
import { Tabs } from "../../views/controls/Tabs";
import { Pane } from "./Pane";

const PANELS = [
  ["pass", "This pass"],
  ["history", "Follow a value"],
] as const;

/** About the current pass, or about the selected value as soon as there is one. */
export function DetailsPane({ lens }: { lens: Lens }): JSX.Element {
  const [panel, setPanel] = useState<"pass" | "history">("pass");
  const selection = lens.selection.value;
  const hasValue = Boolean(lens.selected.value?.ranges.length || lens.selected.value?.instructions.length);
  useEffect(() => setPanel(selection && hasValue ? "history" : "pass"), [selection, hasValue]);
  return (
    <Pane title="Details" head={<Tabs label="Details" value={panel} choices={PANELS} onChange={setPanel} />}>
      {panel === "pass" ? <StepDetails lens={lens} /> : <HistoryView lens={lens} />}
    </Pane>
  );
}
