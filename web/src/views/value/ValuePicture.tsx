import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import type { Probe } from "../../client";
import { exact, plural } from "../format";
import { cssColour, INFINITE, lanesAt, NOT_A_NUMBER, paintProbe, RAMP, type Shading } from "./colours";

export function laneName(lane: number, lanes: number): string {
  return lanes > 4 ? `[${lane}]` : "xyzw".charAt(lane);
}

const MOVES: Record<string, [x: number, y: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface ValuePictureProps {
  probe: Probe;
  shading: Shading;
  /** Whether the source counts rows from the bottom. */
  yUp: boolean;
}

/** A probe as a picture, beside its range and the numbers of one pixel. */
export function ValuePicture({ probe, shading, yUp }: ValuePictureProps): JSX.Element {
  const { width, height } = probe;
  const canvas = useRef<HTMLCanvasElement>(null);
  // As shares, so that it stays in its place when the picture gets another size.
  const [shares, setShares] = useState([0.5, 0.5] as readonly [number, number]);
  const [x, y] = [Math.floor(shares[0] * width), Math.floor(shares[1] * height)];
  const { image, range } = useMemo(() => paintProbe(probe, shading), [probe, shading.lanes.join()]);
  useLayoutEffect(() => canvas.current?.getContext("2d")?.putImageData(image, 0, 0), [image]);

  function pick(column: number, row: number): void {
    const within = (value: number, size: number): number => Math.max(0, Math.min(size - 1, Math.floor(value)));
    setShares([(within(column, width) + 0.5) / width, (within(row, height) + 0.5) / height]);
  }

  function onPointer({ buttons, currentTarget, clientX, clientY }: PointerEvent): void {
    const box = (currentTarget as HTMLElement).getBoundingClientRect();
    if (buttons) pick(((clientX - box.left) / box.width) * width, ((clientY - box.top) / box.height) * height);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    if (!move) return;
    event.preventDefault();
    const by = event.shiftKey ? 10 : 1;
    pick(x + move[0] * by, y + move[1] * by);
  }

  const pixel = y * width + x;
  const values = lanesAt(probe, pixel, { ...shading, lanes: [...Array(probe.lanes).keys()] });
  const visits = probe.visits[pixel] ?? 0;
  const missed = probe.reached.filter((isReached) => !isReached).length;
  const flags = [
    ["NaN", probe.nanCount, cssColour(NOT_A_NUMBER)],
    ["Infinite", probe.infiniteCount, cssColour(INFINITE)],
    ["Not reached", missed, "var(--sl-checks)"],
  ] as const;
  return (
    <div class="sl-probe">
      <div class="sl-probe-room">
        <div
          class="sl-probe-picture"
          role="application"
          aria-label="The value at every pixel. Arrow keys pick a pixel."
          tabIndex={0}
          style={{ "--aspect": String(width / height) }}
          onPointerDown={onPointer}
          onPointerMove={onPointer}
          onKeyDown={onKeyDown}
        >
          <canvas ref={canvas} width={width} height={height} />
          <span style={{ left: `${((x + 0.5) / width) * 100}%`, top: `${((y + 0.5) / height) * 100}%` }} />
        </div>
      </div>
      <div class="sl-probe-facts" role="group" aria-label="Numbers" tabIndex={0}>
        <h3>Range</h3>
        <p class="sl-probe-range">
          {range ? range.map((end) => Number(end.toPrecision(5))).join(" to ") : "No finite value"}
        </p>
        {range && shading.lanes.length === 1 && (
          <div class="sl-probe-ramp" style={{ background: `linear-gradient(90deg, ${RAMP.map(cssColour).join()})` }} />
        )}
        {flags.map(
          ([name, count, background]) =>
            count > 0 && (
              <p key={name} class="sl-probe-flag">
                <i style={{ background }} /> {name}: {plural(count, "pixel")}
              </p>
            ),
        )}
        <div class="sl-probe-pixel" role="status">
          <h3 title={`Of ${width} × ${height}, counted as the source counts them`}>
            Pixel {x}, {yUp ? height - 1 - y : y}
          </h3>
          {values?.map((value, lane) => (
            <p key={lane}>
              {values.length > 1 && <span class="sl-muted">{laneName(lane, values.length)} </span>}
              <code>{probe.ty.includes("bool") ? String(value !== 0) : exact(value)}</code>
            </p>
          )) ?? <p>Not reached</p>}
          {visits > 1 && <p class="sl-muted">Ran {plural(visits, "time")}</p>}
        </div>
      </div>
    </div>
  );
}
