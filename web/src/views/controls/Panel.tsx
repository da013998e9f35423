import type { ComponentChildren, JSX } from "preact";

import { withoutFlags } from "../flags";
import type { Lens } from "../lens";

interface PanelProps {
  lens: Lens;
  name: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

/** The frame of a view of the result: a row of tools over a body that dims while the result is out of date. */
export function Panel({ lens, name, tools, children }: PanelProps): JSX.Element {
  if (!lens.result.value) {
    const waiting = lens.status.value.kind === "compiling";
    return <Empty>{waiting ? "Compiling…" : "There is nothing to show until the shader compiles."}</Empty>;
  }
  return (
    <div class={`sl-panel sl-${name}`} data-stale={lens.stale.value}>
      {tools && <div class="sl-tools">{tools}</div>}
      <div class="sl-panel-body">{children}</div>
    </div>
  );
}

export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return <div class="sl-empty">{children}</div>;
}

/** A compiler's message, in which `backticks` mark code. */
export function Prose({ text }: { text: string }): JSX.Element {
  const parts = withoutFlags(text).split(/`([^`\n]+)`/);
  return <>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}
