import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { Message, Range } from "../client";
import { Button } from "./controls/Button";
import { Prose } from "./controls/Panel";
import { plural } from "./format";
import type { Lens, Status } from "./lens";

const MOST_MESSAGES = 100;

/** Errors and warnings, each a link to its place. `children` go with the news of a crash. */
export function Problems({ lens, children }: { lens: Lens; children?: ComponentChildren }): JSX.Element {
  const [status, problems] = [lens.status.value, lens.problems.value];
  return (
    <div class="sl-problems" role="log" aria-label="Problems">
      {status.kind === "crashed" && (
        <div class="sl-crash" role="alert">
          <strong>{crashHeadline(status)}</strong>
          <pre>{status.message}</pre>
          <div class="sl-actions">
            <Button label="Try again" onClick={() => lens.retry()} />
            {status.cause !== "load" && children}
          </div>
        </div>
      )}
      <Messages lens={lens} messages={problems} onPlace={(range) => lens.jumpTo(range)} />
    </div>
  );
}

function crashHeadline({ cause, pass }: Extract<Status, { kind: "crashed" }>): string {
  if (cause === "load") return "The compiler could not be loaded. Your text is kept.";
  if (cause === "refused") return "The compiler refused this request.";
  const what = cause === "hang" ? "The compiler stopped answering" : "Internal error";
  return `${what}${pass ? ` in ${pass}` : ""}. The compiler was restarted and your text is kept.`;
}

interface MessagesProps {
  lens: Lens;
  messages: readonly Message[];
  onPlace: (range: Range) => void;
  /** What goes under a message. */
  after?: (index: number) => ComponentChildren;
}

const placesIn = (list: HTMLElement | null): HTMLElement[] => [...(list?.querySelectorAll("button") ?? [])];

/** Leaves the Tab key one of the list's places: the one with the focus, or else the first. */
function keepOneTabStop(list: HTMLElement | null): void {
  const places = placesIn(list);
  const stop = places.find((place) => place.matches(":focus")) ?? places[0];
  for (const place of places) place.tabIndex = place === stop ? 0 : -1;
}

/** One stop for the Tab key; the arrow keys move within it. */
export function Messages({ lens, messages, onPlace, after }: MessagesProps): JSX.Element | null {
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => keepOneTabStop(list.current));

  function onKeyDown(event: KeyboardEvent): void {
    const places = placesIn(list.current);
    const at = places.findIndex((place) => place === event.target);
    const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: places.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    places[to]?.focus();
  }

  if (messages.length === 0) return null;
  const place = (range: Range): JSX.Element => <Place lens={lens} range={range} onClick={() => onPlace(range)} />;
  return (
    <ul class="sl-messages" ref={list} onKeyDown={onKeyDown} onFocusIn={() => keepOneTabStop(list.current)}>
      {messages.slice(0, MOST_MESSAGES).map(({ severity, message, range, labels, notes }, index) => (
        <li key={index} class={`sl-message sl-message-${severity}`}>
          {severity !== "remark" && <span class="sl-severity">{severity} </span>}
          {range && place(range)} <Prose text={message} />
          {labels.map((label, key) => (
            <div key={key} class="sl-note">
              {label.range.from !== range?.from && place(label.range)} <Prose text={label.text} />
            </div>
          ))}
          {notes.map((note) => (
            <div key={note} class="sl-note">
              <Prose text={note} />
            </div>
          ))}
          {after?.(index)}
        </li>
      ))}
      {messages.length > MOST_MESSAGES && (
        <li class="sl-message">and {plural(messages.length - MOST_MESSAGES, "more message")}</li>
      )}
    </ul>
  );
}

function Place({ lens, range, onClick }: { lens: Lens; range: Range; onClick: () => void }): JSX.Element {
  const compilation = lens.latest.value;
  const name = compilation?.summary.files[range.file]?.name ?? "";
  const [only, ...others] = compilation?.request.inputs ?? [];
  return (
    <button type="button" class="sl-link" onClick={onClick}>
      {name === only?.name && others.length === 0 ? "" : `${name}:`}
      {range.line}:{range.column}
    </button>
  );
}
