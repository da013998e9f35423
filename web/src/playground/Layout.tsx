import { signal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";

import { type Lens, OutputView, Stepper } from "../views";
import { Tabs } from "../views/controls/Tabs";
import { DetailsPane } from "./panes/DetailsPane";
import { IrPane } from "./panes/IrPane";
import { Pane } from "./panes/Pane";
import { PassesPane } from "./panes/PassesPane";
import { PicturePane } from "./panes/PicturePane";
import { SourcePane } from "./panes/SourcePane";
import { Split } from "./Split";
import { SCREENS, type Workspace } from "./state/workspace";

const narrow = matchMedia("(max-width: 959px)");
const isNarrow = signal(narrow.matches);
narrow.addEventListener("change", () => (isNarrow.value = narrow.matches));

/**
 * Source, passes and results from left to right; on a narrow screen, one at a time.
 * Both are the same tree, so that the editors and their undo history outlast a change of width.
 */
export function Layout({ workspace }: { workspace: Workspace }): JSX.Element {
  const { lens } = workspace;
  const current = workspace.screen.value;

  function screen(name: typeof current, content: ComponentChildren): JSX.Element {
    const isHidden = isNarrow.value && name !== current;
    return (
      <div class="pg-screen" hidden={isHidden}>
        {(!isHidden || name === "Source") && content}
      </div>
    );
  }

  const source = <SourcePane key={workspace.generation.value} workspace={workspace} wrap={isNarrow.value} />;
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
  return (
    <main class={isNarrow.value ? "pg-main pg-narrow" : "pg-main"}>
      {isNarrow.value && current !== "Source" && <SourceTrouble workspace={workspace} />}
      <Split name="source and results" direction="row" share={0.4}>
        <Split name="source and preview" direction="column" share={0.62}>
          {screen("Source", source)}
          {screen("Preview", <PicturePane workspace={workspace} />)}
        </Split>
        <Split name="passes and results" direction="row" share={0.35}>
          {screen("Passes", passes)}
          <Split name="output and IR" direction="column" share={0.5}>
            {screen("Output", output)}
            {screen("IR", <IrPane workspace={workspace} />)}
          </Split>
        </Split>
      </Split>
      {isNarrow.value && current !== "Source" && current !== "Passes" && <Stepper lens={lens} />}
      {isNarrow.value && (
        <Tabs
          label="Screen"
          value={current}
          choices={SCREENS.map((name) => [name, name])}
          onChange={(chosen) => (workspace.screen.value = chosen)}
        />
      )}
    </main>
  );
}

/** Where the source and its problems are out of sight, says why the result is old or missing. */
function SourceTrouble({ workspace }: { workspace: Workspace }): JSX.Element | null {
  const { lens } = workspace;
  const { kind } = lens.status.value;
  if (kind === "ready" || kind === "compiling") return null;
  const cause = { failed: "The source has an error.", crashed: "The compiler stopped.", cancelled: "Cancelled." }[kind];
  const place = lens.problems.value.find(({ severity }) => severity === "error")?.range;
  return (
    <p class="pg-notice" data-error="true" role="alert">
      {cause}
      {lens.stale.value && lens.result.value && " This is the last good result."}
      <button
        type="button"
        class="sl-link"
        onClick={() => (kind === "failed" && place ? lens.jumpTo(place) : (workspace.screen.value = "Source"))}
      >
        Show
      </button>
    </p>
  );
}

/** Says which step the output is of, so that nobody takes one from halfway for the result. */
function OutputStep({ lens }: { lens: Lens }): JSX.Element {
  function showFinal({ currentTarget }: MouseEvent): void {
    // The button is about to go.
    (currentTarget as HTMLElement).closest("section")?.querySelector("select")?.focus();
    lens.selectStep(undefined);
  }
  return (
    <>
      {!isNarrow.value && <Stepper lens={lens} />}
      {lens.step.value < lens.finalStep.value && (
        <button type="button" class="sl-link pg-to-final" onClick={showFinal}>
          Show the final result
        </button>
      )}
    </>
  );
}
