import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { type Lens, PreviewView } from "../../views";
import { Tabs } from "../../views/controls/Tabs";
import { ValueView } from "../../views/value/ValueView";
import { Pane } from "./Pane";

const PANELS = [
  ["preview", "Preview"],
  ["value", "Picture of a value"],
] as const;

export function PicturePane({ lens }: { lens: Lens }): JSX.Element {
  const [panel, setPanel] = useState<"preview" | "value">("preview");
  return (
    <Pane title="Preview" head={<Tabs label="Picture" value={panel} choices={PANELS} onChange={setPanel} />}>
      {panel === "preview" ? <PreviewView lens={lens} /> : <ValueView lens={lens} />}
    </Pane>
  );
}
