import type { JSX } from "preact";

import { PreviewView } from "../../views";
import { Tabs } from "../../views/controls/Tabs";
import { ValueView } from "../../views/value/ValueView";
import type { Workspace } from "../state/workspace";
import { Pane } from "./Pane";

const PANELS = [
  ["preview", "Preview"],
  ["value", "Picture of a value"],
] as const;

export function PicturePane({ workspace: { lens, picture } }: { workspace: Workspace }): JSX.Element {
  const panel = picture.value;
  return (
    <Pane
      title="Preview"
      head={<Tabs label="Picture" value={panel} choices={PANELS} onChange={(chosen) => (picture.value = chosen)} />}
    >
      {panel === "preview" ? <PreviewView lens={lens} /> : <ValueView lens={lens} />}
    </Pane>
  );
}
