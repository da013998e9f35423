import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { Buffer, Picture, Table } from "../../client";
import { Empty, Prose } from "../controls/Panel";
import { plural } from "../format";
import type { Lens } from "../lens";
import { useAnswer } from "../query";
import { paint } from "./frames";
import type { Size } from "./scene";
import type { Wiring } from "./uniforms";

const SIZE: Size = [128, 72];
const MOST_ROWS = 256;

/** What the interpreter makes of the current step: a table for a vertex or compute shader, or else a still picture. */
export function Interpreted({ lens, wiring }: { lens: Lens; wiring: Wiring | undefined }): JSX.Element {
  const { scene } = lens;
  const step = lens.step.value;
  const attempt = useAnswer(
    lens,
    async (compilation, signal) =>
      (await lens.interpreter(compilation)).call("run", [step, wiring ? scene.inputs(wiring, SIZE) : { size: SIZE }], {
        signal,
      }),
    [step, wiring, scene.time.value, scene.values.value, scene.pictures.value],
  )?.value;
  if (!attempt) return <Empty>Running…</Empty>;
  if ("failed" in attempt) {
    return (
      <Empty>
        <p>
          Nothing to show: <Prose text={attempt.failed} />.
        </p>
      </Empty>
    );
  }
  return attempt.done.kind === "table" ? <Invocations table={attempt.done} /> : <Still picture={attempt.done} />;
}

function Still({ picture }: { picture: Picture }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(
    () =>
      paint(
        canvas.current,
        Uint8ClampedArray.from(picture.pixels, (channel) => channel * 255),
      ),
    [picture],
  );
  return (
    <div class="sl-pictures" data-gpu="none">
      <figure class="sl-picture">
        <canvas ref={canvas} role="img" aria-label="Preview" width={picture.width} height={picture.height} />
      </figure>
    </div>
  );
}

function Invocations({ table: { columns, rows, buffers } }: { table: Table }): JSX.Element {
  const headings = columns.map(({ name, ty, isInput }) => (
    <>
      {name}{" "}
      <span class="sl-tag" title={ty}>
        {isInput ? "in" : "out"}
      </span>
    </>
  ));
  return (
    <div class="sl-scroll sl-results" role="group" aria-label="Inputs and results" tabIndex={0}>
      {buffers.map((buffer) => (
        <Changes key={buffer.name} buffer={buffer} />
      ))}
      {columns.length > 0 && <Rows caption={plural(rows.length, "invocation")} headings={headings} rows={rows} />}
      {columns.length + buffers.length === 0 && <Empty>This shader has no inputs and writes nothing.</Empty>}
    </div>
  );
}

function Changes({ buffer: { name, changes } }: { buffer: Buffer }): JSX.Element {
  const headings = changes.length > 0 ? ["Place", "Before", "After"] : [];
  return <Rows caption={`${name}: ${plural(changes.length, "value")} changed`} headings={headings} rows={changes} />;
}

function Rows({
  caption,
  headings,
  rows,
}: {
  caption: string;
  headings: (JSX.Element | string)[];
  rows: string[][];
}): JSX.Element {
  return (
    <table class="sl-table">
      <caption>
        {caption}
        {rows.length > MOST_ROWS && `, of which the first ${MOST_ROWS}`}
      </caption>
      <thead>
        <tr>
          {headings.map((heading, column) => (
            <th key={column}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.slice(0, MOST_ROWS).map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
