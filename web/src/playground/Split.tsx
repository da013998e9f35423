import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import * as v from "valibot";

import { preference } from "./state/storage";

const [LEAST, MOST] = [0.12, 0.88];
const KEY_STEP = 0.03;

interface SplitProps {
  name: string;
  direction: "row" | "column";
  /** The first child's share of the room, until the user moves the divider. */
  share: number;
  children: [JSX.Element, JSX.Element];
}

/** Two panes with a divider that can be dragged or moved with the arrow keys. A double click puts it back. */
export function Split({ name, direction, share: initial, children: [first, second] }: SplitProps): JSX.Element {
  const share = useMemo(
    () => preference(`split.${name}`, v.pipe(v.number(), v.minValue(LEAST), v.maxValue(MOST)), initial),
    [],
  );
  const move = (to: number): void => void (share.value = Math.min(MOST, Math.max(LEAST, to)));

  function onPointerMove({ currentTarget, pointerId, clientX, clientY }: PointerEvent): void {
    const divider = currentTarget as HTMLElement;
    const box = divider.hasPointerCapture(pointerId) && divider.parentElement?.getBoundingClientRect();
    if (box) move(direction === "row" ? (clientX - box.left) / box.width : (clientY - box.top) / box.height);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const by = { ArrowLeft: -KEY_STEP, ArrowUp: -KEY_STEP, ArrowRight: KEY_STEP, ArrowDown: KEY_STEP }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    move(share.value + by);
  }

  return (
    <div class="pg-split" data-direction={direction} style={{ "--share": `${share.value * 100}%` }}>
      {first}
      <div
        class="pg-divider"
        role="separator"
        aria-label={`Resize ${name}`}
        aria-orientation={direction === "row" ? "vertical" : "horizontal"}
        aria-valuenow={Math.round(share.value * 100)}
        tabIndex={0}
        onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
        onPointerMove={onPointerMove}
        onDblClick={() => move(initial)}
        onKeyDown={onKeyDown}
      />
      {second}
    </div>
  );
}
