import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { unstoredImages } from "../../share/preview";
import { CopyButton } from "../../views/controls/Button";
import { choicesOf } from "../../views/controls/Select";
import { embedSnippet } from "../../widget/snippet";
import { passesOf, requestOf } from "../state/pipeline";
import type { DialogContentProps } from "./Dialog";

const PANES = {
  diff: "Changes",
  ir: "IR",
  graph: "Graph",
  output: "Output",
  preview: "Preview",
  findings: "Findings",
  cost: "Cost",
  debugger: "Debugger",
};

export function Embed({ workspace }: DialogContentProps): JSX.Element {
  const { lens } = workspace;
  const project = workspace.project.value;
  const { inputs, files = [], options = {} } = requestOf(project);
  const [panes, setPanes] = useState<(keyof typeof PANES)[]>([workspace.panel.value, "output", "preview"]);
  const [input] = inputs;
  if (input?.text === undefined || inputs.length + files.length > 1 || project.projectPasses) {
    return (
      <p role="alert">
        A widget holds one text, and this shader is not one. Choose “Edit this IR” in the IR tab to turn it into one.
        {project.projectPasses && " A widget also plays a Shadertoy export that its src attribute names."}
      </p>
    );
  }
  const leftOut = unstoredImages(lens.scene, "A snippet");
  const snippet = embedSnippet({
    source: input.text,
    name: input.name,
    language: lens.latest.value?.summary.language,
    passes: passesOf(project),
    view: lens.view(),
    options: { ...options, from: undefined, passes: undefined, to: undefined },
    panes,
  });
  return (
    <>
      <p>Paste this into any HTML or Markdown page for a live, editable view of this shader and its passes.</p>
      {leftOut && <p role="alert">{leftOut}</p>}
      <div class="sl-actions" role="group" aria-label="Panes">
        {choicesOf(PANES).map(([pane, text]) => (
          <label key={pane} class="sl-check">
            <input
              type="checkbox"
              checked={panes.includes(pane)}
              onChange={() =>
                setPanes(panes.includes(pane) ? panes.filter((other) => other !== pane) : [...panes, pane])
              }
            />
            {text}
          </label>
        ))}
        <span class="sl-spacer" />
        <CopyButton label="Copy snippet" look="primary" text={() => snippet} />
      </div>
      <textarea class="sl-input pg-snippet" aria-label="Snippet" readOnly rows={14} wrap="off" value={snippet} />
    </>
  );
}
