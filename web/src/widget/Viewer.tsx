import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { ReadProject } from "../client";
import { tabName } from "../names";
import {
  CostView,
  DebugView,
  DiffView,
  FindingsView,
  GraphView,
  IrView,
  type Lens,
  OutputView,
  PreviewView,
  Problems,
  SourceEditor,
  Stepper,
} from "../views";
import { Button } from "../views/controls/Button";
import { Empty, Prose } from "../views/controls/Panel";
import { Select } from "../views/controls/Select";
import { Tabs } from "../views/controls/Tabs";
import { plural, signed } from "../views/format";
import { usePageScheme } from "./page-theme";
import { PlaygroundLink } from "./PlaygroundLink";
import type { Session } from "./session";
import { type Pane, PANE_NAMES } from "./settings";

const VIEWS = {
  diff: DiffView,
  ir: IrView,
  output: OutputView,
  graph: GraphView,
  preview: PreviewView,
  findings: FindingsView,
  cost: CostView,
  debugger: DebugView,
};

/** The source beside one of the playground's views. */
export function Viewer({ session, host }: { session: Session; host: Element }): JSX.Element {
  const { lens } = session;
  const { panes, theme, readOnly, playground } = session.settings.value;
  const [name, given, text] = [session.name.value, session.given.value, session.text.value];
  const [chosen, setChosen] = useState<{ among: string; pane: Pane }>();
  const pane = (chosen?.among === panes.join() ? chosen.pane : panes[0]) ?? "diff";
  const View = VIEWS[pane];
  const project = session.project.value;
  const [showsCommon, setShowsCommon] = useState(false);
  const wayTo = (other: Pane): (() => void) | undefined =>
    panes.includes(other) ? () => setChosen({ among: panes.join(), pane: other }) : undefined;
  const pageScheme = usePageScheme(host);

  function reset(): void {
    // The button is about to go.
    session.frame.querySelector<HTMLElement>(".sl-source .cm-content")?.focus({ preventScroll: true });
    session.reset();
  }

  return (
    <div
      class="sl sl-widget"
      role="group"
      aria-label="Shader viewer"
      style={{ colorScheme: theme === "auto" ? pageScheme : theme }}
    >
      <div class="sl-widget-notices">
        {session.problems.value.map((problem) => (
          <p key={problem} class="sl-notice" role="alert">
            <Prose text={problem} />
          </p>
        ))}
      </div>
      <div class="sl-widget-source">
        <div class="sl-widget-bar">
          <span class="sl-widget-name">{project?.title || (name === "shader" ? "Source" : name)}</span>
          {project && (
            <Select
              label="Tab"
              value={showsCommon ? "" : lens.project.current.value}
              choices={[
                ...project.passes.map((pass) => [pass.name, tabName(pass.name)] as const),
                ...(project.common ? [["", "Common"] as const] : []),
              ]}
              onChange={(tab) => {
                setShowsCommon(tab === "");
                if (tab) lens.pass.value = tab;
              }}
            />
          )}
          {session.isEdited.value && <Button label="Reset" look="quiet" title="Undo all edits" onClick={reset} />}
          {playground !== undefined && <PlaygroundLink lens={lens} pane={pane} playground={playground} />}
        </div>
        {project ? (
          <TabEditor session={session} project={project} showsCommon={showsCommon} />
        ) : text === undefined ? (
          <Empty>{given?.bytes && `A binary file of ${plural(given.bytes.length, "byte")}.`}</Empty>
        ) : (
          <SourceEditor
            lens={lens}
            name={name}
            text={text}
            readOnly={readOnly}
            onChange={(edited) => session.edit(edited)}
          />
        )}
        <Problems lens={lens} />
      </div>
      <div class="sl-widget-result">
        <div class="sl-widget-bar">
          <Tabs
            label="View"
            value={pane}
            choices={panes.map((each) => [each, PANE_NAMES[each]])}
            onChange={(picked) => setChosen({ among: panes.join(), pane: picked })}
          />
          <Stepper lens={lens} />
        </div>
        {given && <View lens={lens} onShow={wayTo("preview")} onDebug={wayTo("debugger")} />}
      </div>
      <Caption lens={lens} />
    </div>
  );
}

function TabEditor({
  session,
  project,
  showsCommon,
}: {
  session: Session;
  project: ReadProject;
  showsCommon: boolean;
}): JSX.Element {
  const { lens } = session;
  const pass = project.passes.find(({ name }) => name === lens.project.current.value);
  const [name, text] = showsCommon
    ? ["prelude", project.common]
    : (project.files.find(([file]) => pass?.files.includes(file)) ?? ["", ""]);
  return (
    <SourceEditor
      key={name}
      lens={lens}
      name={name}
      text={text}
      readOnly={session.settings.value.readOnly}
      onChange={(edited) => session.editTab(name, edited)}
    />
  );
}

function Caption({ lens }: { lens: Lens }): JSX.Element {
  const [before, step] = [lens.steps.value[lens.step.value - 1], lens.steps.value[lens.step.value]];
  const help = lens.catalog.value?.passes.find(({ name }) => name === step?.pass)?.help;
  return (
    <p class="sl-widget-caption">
      <span>{step && <Prose text={help ?? "The shader as it was read, before any pass."} />}</span>
      <span>
        {step && plural(step.instructions, "instruction")}
        {step && before && ` (${signed(step.instructions - before.instructions)})`}
      </span>
    </p>
  );
}
