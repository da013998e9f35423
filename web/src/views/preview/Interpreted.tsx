import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { Buffer, Picture, Table } from "../../client";
import { Empty, Prose } from "../controls/Panel";
import { Rows } from "../controls/Rows";
import { plural } from "../format";
import type { Lens } from "../lens";
import { useAnswer } from "../query";
import { paint } from "./frames";
import { caveatOf, settingOf, SMALL_SIZE } from "./inputs";

/** What the interpreter makes of the current step: a table for a vertex shader, or else a still picture. */
export function Interpreted({ lens, overlay }: { lens: Lens; overlay?: ImageData | undefined }): JSX.Element {
  const { scene } = lens;
  const step = lens.step.value;
  const answer = useAnswer(
    lens,
    async (result, signal) => {
      const compilation = await lens.interpreter(result);
      const setting = await settingOf(lens, compilation, SMALL_SIZE);
      return { caveat: caveatOf(setting), attempt: await compilation.call("run", [step, setting.inputs], { signal }) };
    },
    [step, scene.time.value, scene.mouse.value, scene.values.value, scene.pictures.value, scene.entry.value],
  )?.value;
  if (!answer) return <Empty>Running…</Empty>;
  const { attempt, caveat } = answer;
  if ("failed" in attempt) {
    return (
      <Empty>
        <p>
          Nothing to show: <Prose text={attempt.failed} />.
        </p>
      </Empty>
    );
  }
  if (attempt.done.kind === "table") return <Invocations table={attempt.done} />;
  return (
    <>
      {caveat && <p class="sl-notice">{caveat}</p>}
      <Still picture={attempt.done} overlay={overlay} />
    </>
  );
}

function Still({ picture, overlay }: { picture: Picture; overlay: ImageData | undefined }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const bytes = Uint8ClampedArray.from(picture.pixels, (channel) => channel * 255);
    paint(canvas.current, new ImageData(bytes, picture.width), overlay);
  }, [picture, overlay]);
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
