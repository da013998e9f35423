import type { JSX } from "preact";

import { DiffView, GraphView, IrView } from "../../views";
import { Tabs } from "../../views/controls/Tabs";
import { projectOf } from "../state/project";
import type { Workspace } from "../state/workspace";
import { Pane } from "./Pane";

const PANELS = [
  ["diff", "Changes"],
  ["ir", "IR"],
  ["graph", "Graph"],
] as const;

export function IrPane({ workspace }: { workspace: Workspace }): JSX.Element {
  const { lens, panel } = workspace;

  /** The options that say how to read the source have done their work; the rest still apply. */
  function continueFrom(text: string): void {
    const { request, skipped } = workspace.project.value;
    const { passes, rules, size } = request.options ?? {};
    const title = `IR after ${lens.steps.value[lens.step.value]?.pass ?? "lower"}`;
    workspace.create({ ...projectOf(text, { passes, rules, size }), title, skipped, format: lens.format.value });
  }

  const tabs = (
    <Tabs label="View of the IR" value={panel.value} choices={PANELS} onChange={(chosen) => (panel.value = chosen)} />
  );
  return (
    <Pane title="IR" head={tabs}>
      {panel.value === "diff" && <DiffView lens={lens} />}
      {panel.value === "ir" && <IrView lens={lens} onEdit={continueFrom} />}
      {panel.value === "graph" && <GraphView lens={lens} />}
    </Pane>
  );
}
