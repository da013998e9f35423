import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { type Lens, OutputView, Stepper } from "../views";
import { Tabs } from "../views/controls/Tabs";
import { DetailsPane } from "./panes/DetailsPane";
import { IrPane } from "./panes/IrPane";
import { Pane } from "./panes/Pane";
import { PassesPane } from "./panes/PassesPane";
import { PicturePane } from "./panes/PicturePane";
import { SourcePane } from "./panes/SourcePane";
import { Split } from "./Split";
import type { Workspace } from "./state/workspace";

const narrow = matchMedia("(max-width: 959px)");
const isNarrow = signal(narrow.matches);
narrow.addEventListener("change", () => (isNarrow.value = narrow.matches));

const SCREENS = ["Source", "Passes", "IR", "Output", "Preview"] as const;

/** Source, passes and results from left to right; on a narrow screen, one at a time. */
export function Layout({ workspace }: { workspace: Workspace }): JSX.Element {
  const { lens } = workspace;
  const [screen, setScreen] = useState<(typeof SCREENS)[number]>("Source");
  const source = <SourcePane key={workspace.generation.value} workspace={workspace} wrap={isNarrow.value} />;
  const picture = <PicturePane lens={lens} />;
  const ir = <IrPane workspace={workspace} />;
  const passes = (
    <Split name="passes" direction="column" share={0.62}>
      <PassesPane workspace={workspace} />
      <DetailsPane lens={lens} />
    </Split>
  );
  const output = (
    <Pane title="Output" number={3} head={<OutputStep lens={lens} />}>
      <OutputView lens={lens} />
    </Pane>
  );

  if (isNarrow.value) {
    return (
      <main class="pg-main pg-narrow">
        {/* The editor stays, with its undo history. */}
        <div class="pg-screen" hidden={screen !== "Source"}>
          {source}
        </div>
        {screen !== "Source" && (
          <div class="pg-screen">{{ Passes: passes, IR: ir, Output: output, Preview: picture }[screen]}</div>
        )}
        {screen !== "Source" && screen !== "Passes" && <Stepper lens={lens} />}
        <Tabs label="Screen" value={screen} choices={SCREENS.map((name) => [name, name])} onChange={setScreen} />
      </main>
    );
  }
  return (
    <main class="pg-main">
      <Split name="source and results" direction="row" share={0.4}>
        <Split name="source and preview" direction="column" share={0.62}>
          {source}
          {picture}
        </Split>
        <Split name="passes and results" direction="row" share={0.35}>
          {passes}
          <Split name="output and IR" direction="column" share={0.5}>
            {output}
            {ir}
          </Split>
        </Split>
      </Split>
    </main>
  );
}

/** Says which step the output is of, so that nobody takes one from halfway for the result. */
function OutputStep({ lens }: { lens: Lens }): JSX.Element {
  return (
    <>
      {!isNarrow.value && <Stepper lens={lens} />}
      {lens.step.value < lens.finalStep.value && (
        <button type="button" class="sl-link pg-to-final" onClick={() => lens.selectStep(undefined)}>
          Show the final result
        </button>
      )}
    </>
  );
}
