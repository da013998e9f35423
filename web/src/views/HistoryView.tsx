import type { JSX } from "preact";

import type { HistoryEvent, Range } from "../client";
import { Button } from "./controls/Button";
import { Empty, Panel, Prose } from "./controls/Panel";
import type { Lens } from "./lens";
import { useAnswer } from "./query";
import { excerpt } from "./request";

/** The life of the selected value: where it came from and what each pass did to it. */
export function HistoryView({ lens }: { lens: Lens }): JSX.Element {
  const [selection, selected, step] = [lens.selection.value, lens.selected.value, lens.step.value];
  const events =
    useAnswer(lens, async (compilation, signal) => selection && compilation.call("history", [selection], { signal }), [
      selection,
    ])?.value ?? [];
  const now = events.findLastIndex((event) => event.step <= step);
  if (!selection || events.length === 0) {
    return (
      <Panel lens={lens} name="history">
        <Empty>
          <strong>{selection ? "No instruction computes this" : "Follow a value"}</strong>
          Click an expression in the source, the IR or the output to see what each pass does to it.
        </Empty>
      </Panel>
    );
  }
  const tools = (
    <>
      <code class="sl-excerpt">{excerpt(lens.result.value, events[0]?.range ?? selected?.ranges[0])}</code>
      <span class="sl-spacer" />
      <Button label="Clear the selection" icon="close" look="icon" onClick={() => lens.select(undefined)} />
    </>
  );
  return (
    <Panel lens={lens} name="history" tools={tools}>
      <div class="sl-scroll">
        <p class="sl-fate" data-removed={Boolean(selected?.removed)}>
          <Fate lens={lens} />
        </p>
        <ol class="sl-events" aria-label="History of the selected value">
          {events.map((event, index) => (
            <Event
              key={index}
              lens={lens}
              event={event}
              when={index === now ? "now" : index < now ? "past" : "future"}
            />
          ))}
        </ol>
      </div>
    </Panel>
  );
}

function Fate({ lens }: { lens: Lens }): JSX.Element {
  const { removed, fate } = lens.selected.value ?? {};
  if (!removed) return <Prose text={fate || "Not there yet at this step."} />;
  return (
    <>
      Removed by{" "}
      <button type="button" class="sl-link" onClick={() => lens.selectStep(removed.step)}>
        {removed.pass}
      </button>
      {removed.reason && <Prose text={`: ${removed.reason}`} />}
    </>
  );
}

function Event({ lens, event, when }: { lens: Lens; event: HistoryEvent; when: string }): JSX.Element {
  const { step, pass, kind, description, text, range } = event;
  return (
    <li class="sl-event" data-kind={kind} data-when={when}>
      <button
        type="button"
        class="sl-link sl-event-pass"
        title={`Go to step ${step}`}
        onClick={() => lens.selectStep(step)}
      >
        {pass}
      </button>{" "}
      {range && <SourceLink lens={lens} range={range} />}
      <p>
        <Prose text={description} />
      </p>
      {text && <code class="sl-event-code">{text}</code>}
    </li>
  );
}

function SourceLink({ lens, range }: { lens: Lens; range: Range }): JSX.Element {
  const { file, from, to, line } = range;
  return (
    <button
      type="button"
      class="sl-link sl-place"
      title={excerpt(lens.result.value, range)}
      onClick={() => lens.jumpTo(range)}
      onMouseEnter={() => lens.hover({ kind: "source", file, from, to })}
      onMouseLeave={() => lens.hover(undefined)}
    >
      line {line}
    </button>
  );
}
