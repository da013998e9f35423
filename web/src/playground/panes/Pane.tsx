import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";

import { Button } from "../../views/controls/Button";

interface PaneProps {
  title: string;
  /** Its place in the way from source to output. A pane without one is headed by its tabs alone. */
  number?: number;
  head?: ComponentChildren;
  /** Whether it gains from having the whole window. */
  canGrow?: boolean;
  children: ComponentChildren;
}

export function Pane({ title, number, head, canGrow = true, children }: PaneProps): JSX.Element {
  const [isGrown, setGrown] = useState(false);
  return (
    <section class="pg-pane" aria-label={`${title} pane`} data-grown={isGrown}>
      <div class="pg-pane-head">
        <h2 class={number ? undefined : "sl-unseen"} data-number={number}>
          {title}
        </h2>
        {head}
        {canGrow && (
          <span class="pg-grow">
            <Button
              label={isGrown ? "Show all panes" : `Enlarge the ${title} pane`}
              icon={isGrown ? "shrink" : "grow"}
              look="icon"
              onClick={() => setGrown(!isGrown)}
            />
          </span>
        )}
      </div>
      {children}
    </section>
  );
}
