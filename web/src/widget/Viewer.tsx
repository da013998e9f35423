import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import {
  DiffView,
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
import { Tabs } from "../views/controls/Tabs";
import { plural, signed } from "../views/format";
import { PlaygroundLink } from "./PlaygroundLink";
import type { Session } from "./session";
import { type Pane, PANE_NAMES } from "./settings";

const VIEWS = { diff: DiffView, ir: IrView, output: OutputView, graph: GraphView, preview: PreviewView };

/** The source beside one of the playground's views. */
export function Viewer({ session, host }: { session: Session; host: Element }): JSX.Element {
  const { lens } = session;
  const { panes, theme, readOnly, playground } = session.settings.value;
  const [name, given, text] = [session.name.value, session.given.value, session.text.value];
  const [chosen, setChosen] = useState<{ among: string; pane: Pane }>();
  const pane = (chosen?.among === panes.join() ? chosen.pane : panes[0]) ?? "diff";
  const View = VIEWS[pane];
  const isOnDarkPage = useDarkPage(host);
  const scheme = theme === "auto" ? (isOnDarkPage ? "dark" : "inherit") : theme;
  return (
    <div
      class="sl sl-widget"
      role="group"
      aria-label="Shader viewer"
      style={{ colorScheme: scheme, "--sl-lines": given?.text?.split("\n").length ?? 0 }}
    >
      {session.problems.value.map((problem) => (
        <p key={problem} class="sl-notice" role="alert">
          <Prose text={problem} />
        </p>
      ))}
      <div class="sl-widget-source">
        <div class="sl-widget-bar">
          <span class="sl-widget-name">{name === "shader" ? "Source" : name}</span>
          {session.draft.value !== undefined && (
            <Button label="Reset" look="quiet" title="Undo all edits" onClick={() => session.revert()} />
          )}
          {playground !== undefined && <PlaygroundLink lens={lens} pane={pane} playground={playground} />}
        </div>
        {text === undefined ? (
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
        {given && <View lens={lens} />}
      </div>
      <Caption lens={lens} />
    </div>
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

/** Whether a page is dark without saying so in `color-scheme`, going by the colour of its text. */
function useDarkPage(host: Element): boolean {
  function look(): boolean {
    const { colorScheme, color } = getComputedStyle(host);
    const channels = /^rgba?\((\d+), (\d+), (\d+)/.exec(color)?.slice(1) ?? [];
    return colorScheme === "normal" && channels.reduce((sum, channel) => sum + Number(channel), 0) > 3 * 150;
  }
  const [isDark, setDark] = useState(look);
  useEffect(() => {
    const lookAgain = (): void => setDark(look());
    const [preference, switches] = [matchMedia("(prefers-color-scheme: dark)"), new MutationObserver(lookAgain)];
    preference.addEventListener("change", lookAgain);
    for (const element of [document.documentElement, document.body]) switches.observe(element, { attributes: true });
    return () => {
      preference.removeEventListener("change", lookAgain);
      switches.disconnect();
    };
  }, []);
  return isDark;
}
