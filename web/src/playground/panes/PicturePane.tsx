import type { JSX } from "preact";

import { CostView, DebugView, PreviewView } from "../../views";
import { Tabs } from "../../views/controls/Tabs";
import { ValueView } from "../../views/value/ValueView";
import type { Workspace } from "../state/workspace";
import { Pane } from "./Pane";

const PANELS = [
  ["preview", "Preview"],
  ["value", "Picture of a value"],
  ["cost", "Cost"],
  ["debugger", "Debugger"],
] as const;

export function PicturePane({ workspace }: { workspace: Workspace }): JSX.Element {
  const { lens, picture } = workspace;
  const panel = picture.value;
  return (
    <Pane
      title="Preview"
      head={<Tabs label="Picture" value={panel} choices={PANELS} onChange={(chosen) => (picture.value = chosen)} />}
    >
      {panel === "preview" && <PreviewView lens={lens} onDebug={() => workspace.showPicture("debugger")} />}
      {panel === "value" && <ValueView lens={lens} />}
      {panel === "cost" && <CostView lens={lens} />}
      {panel === "debugger" && <DebugView lens={lens} />}
    </Pane>
  );
}
