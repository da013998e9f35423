import type { JSX } from "preact";

import { DiffView, GraphView, IrView } from "../../views";
import { Tabs } from "../../views/controls/Tabs";
import { continuation } from "../state/continuing";
import type { Workspace } from "../state/workspace";
import { Pane } from "./Pane";

const PANELS = [
  ["diff", "Changes"],
  ["ir", "IR"],
  ["graph", "Graph"],
] as const;

export function IrPane({ workspace }: { workspace: Workspace }): JSX.Element {
  const { lens, panel } = workspace;

  function editIr(): void {
    const [compilation, catalog] = [lens.result.value, lens.catalog.value];
    if (!compilation || !catalog) return;
    lens.ask(
      () => continuation(compilation, lens.step.value, catalog.presets),
      (project) => workspace.create({ ...project, format: lens.format.value, preview: lens.view().preview }),
    );
  }

  const tabs = (
    <Tabs label="View of the IR" value={panel.value} choices={PANELS} onChange={(chosen) => (panel.value = chosen)} />
  );
  return (
    <Pane title="IR" head={tabs}>
      {panel.value === "diff" && <DiffView lens={lens} />}
      {panel.value === "ir" && <IrView lens={lens} onEdit={editIr} />}
      {panel.value === "graph" && <GraphView lens={lens} />}
    </Pane>
  );
}
