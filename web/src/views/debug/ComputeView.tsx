import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import type { Attempt, BufferContents, Field, Results, TextureContents } from "../../client";
import { messageOf } from "../../client/crash";
import type { Wiring } from "../../player/wiring";
import { Button, FileButton } from "../controls/Button";
import { Empty, Prose } from "../controls/Panel";
import { Rows } from "../controls/Rows";
import { download } from "../download";
import { exact, plural } from "../format";
import type { Lens } from "../lens";
import { paint } from "../preview/frames";
import { settingOf, SMALL_SIZE } from "../preview/inputs";
import type { Scene } from "../preview/scene";
import { useAnswer } from "../query";
import { doneIn } from "./analysis";
import { disagreementOf, numberAt, scalarsOf } from "./buffers";
import { dispatchOnGpu } from "./dispatch";

const MOST_ROWS = 256;
const MOST_FILE_BYTES = 64 * 1024 * 1024;

/** A compute shader on the user's own data: its buffers as tables, and its storage textures as pictures. */
export function ComputeView({ lens, wiring }: { lens: Lens; wiring: Wiring }): JSX.Element {
  const { scene } = lens;
  const step = lens.step.value;
  const attempt = useAnswer(
    lens,
    async (result, signal) => {
      const compilation = await lens.interpreter(result);
      const { inputs } = await settingOf(lens, compilation, SMALL_SIZE);
      return compilation.call("dispatch", [step, inputs], { signal });
    },
    [
      step,
      wiring,
      scene.time.value,
      scene.values.value,
      scene.pictures.value,
      scene.buffers.value,
      scene.dispatch.value,
    ],
  )?.value;
  const results = doneIn(attempt && { attempt });
  const [onGpu, setOnGpu] = useState<{ of: Results; attempt: Attempt<Map<string, Uint8Array>> }>();
  const compared = onGpu && onGpu.of === results ? onGpu : undefined;

  async function runOnGpu(of: Results): Promise<void> {
    try {
      const output = await lens.result.value?.call("output", [step, "wgsl"]);
      if (output?.text === undefined) throw new Error("it cannot be written as WGSL");
      setOnGpu({ of, attempt: { done: await dispatchOnGpu(output.text, wiring, of) } });
    } catch (error) {
      setOnGpu({ of, attempt: { failed: messageOf(error) } });
    }
  }

  return (
    <div class="sl-scroll sl-results" role="group" aria-label="Inputs and results" tabIndex={0}>
      <div class="sl-aside sl-actions">
        <Workgroups scene={scene} />
        {results && <span class="sl-muted">of {results.workgroupSize.join(" × ")}</span>}
        <span class="sl-spacer" />
        {results && <Button label="Run on the GPU too" icon="play" onClick={() => runOnGpu(results)} />}
      </div>
      {wiring.bindings
        .filter(({ kind }) => kind === "storage")
        .map(({ name }) => (
          <BufferControl key={name} scene={scene} name={name} />
        ))}
      {!attempt && <Empty>Running…</Empty>}
      {[attempt, compared?.attempt].map(
        (each, at) =>
          each &&
          "failed" in each && (
            <p key={at} class="sl-notice" role="alert">
              {at === 0 ? "Nothing to show" : "It did not run on the GPU"}: <Prose text={each.failed} />.
            </p>
          ),
      )}
      {results?.buffers
        .filter(({ isWritable }) => isWritable)
        .map((buffer) => (
          <BufferTable key={buffer.name} buffer={buffer} onGpu={doneIn(compared)?.get(buffer.name)} />
        ))}
      {results?.textures.map((texture) => (
        <StorageTexture key={texture.name} texture={texture} />
      ))}
    </div>
  );
}

function Workgroups({ scene }: { scene: Scene }): JSX.Element {
  const dispatch = scene.dispatch.value ?? [1, 1, 1];
  return (
    <>
      Workgroups
      {["x", "y", "z"].map((name, axis) => (
        <input
          key={name}
          type="number"
          class="sl-input"
          aria-label={`Workgroups along ${name}`}
          required
          min={1}
          max={65535}
          value={dispatch[axis]}
          onInput={({ currentTarget: { validity, valueAsNumber } }) =>
            validity.valid && (scene.dispatch.value = dispatch.with(axis, valueAsNumber) as typeof dispatch)
          }
        />
      ))}
    </>
  );
}

function BufferControl({ scene, name }: { scene: Scene; name: string }): JSX.Element {
  const data = scene.buffers.value.get(name);
  const [problem, setProblem] = useState<string>();

  async function open([file]: File[]): Promise<void> {
    if (!file) return;
    if (file.size > MOST_FILE_BYTES)
      return setProblem(`${file.name} is over the limit of ${MOST_FILE_BYTES >> 20} MiB.`);
    setProblem(undefined);
    const isText = /\.(json|txt|csv)$/i.test(file.name);
    scene.setBuffer(name, isText ? { text: await file.text() } : { bytes: new Uint8Array(await file.arrayBuffer()) });
  }

  return (
    <div class="sl-aside sl-setting">
      <code>{name}</code>
      <input
        class="sl-input sl-numbers"
        aria-label={`Contents of ${name}`}
        spellcheck={false}
        placeholder={
          data && "bytes" in data
            ? `A file of ${plural(data.bytes.length, "byte")}`
            : "1, 2, 3 or zeros, ones, ramp, random(256)"
        }
        value={data && "text" in data ? data.text : ""}
        onInput={({ currentTarget: { value: text } }) => scene.setBuffer(name, text === "" ? undefined : { text })}
      />
      <FileButton label={`Open raw bytes, JSON or .npy for ${name}`} look="icon" onFiles={open} />
      {problem && <span role="alert">{problem}</span>}
    </div>
  );
}

function BufferTable({ buffer, onGpu }: { buffer: BufferContents; onGpu: Uint8Array | undefined }): JSX.Element {
  const { name, ty, head, columns, rows, stride, before, after, isMadeUp } = buffer;
  const cell = (field: Field, shift: number): JSX.Element => {
    const [old, now] = [numberAt(before, field, shift), numberAt(after, field, shift)];
    if (Object.is(old, now)) return <span class="sl-muted">{exact(now)}</span>;
    return <span title={`It was ${exact(old)}`}>{exact(now)}</span>;
  };
  const asJson = (): string =>
    JSON.stringify([...scalarsOf(buffer)].map(([, field, shift]) => numberAt(after, field, shift)));
  const disagreement = onGpu && disagreementOf(buffer, onGpu);
  return (
    <>
      <div class="sl-aside sl-actions">
        <strong>{name}</strong> <span class="sl-tag">{ty}</span>
        {isMadeUp && <span class="sl-muted">started from made-up numbers</span>}
        <span class="sl-spacer" />
        <Button
          label="JSON"
          title={`Download ${name}'s numbers`}
          icon="download"
          look="quiet"
          onClick={() => download(`${name}.json`, asJson())}
        />
        <Button
          label="Bytes"
          title={`Download ${name}'s bytes`}
          icon="download"
          look="quiet"
          onClick={() => download(`${name}.bin`, after)}
        />
      </div>
      {disagreement && (
        <div role="status">
          {disagreement.count === 0 ? (
            <p class="sl-notice">The GPU gives the same values.</p>
          ) : (
            <Rows
              caption={`The GPU differs in ${plural(disagreement.count, "value")}`}
              headings={["Place", "Interpreter", "GPU"]}
              rows={disagreement.first.map(([path, ours, theirs]) => [path, exact(ours), exact(theirs)])}
              total={disagreement.count}
            />
          )}
        </div>
      )}
      {head.length > 0 && (
        <Rows caption="" headings={[]} rows={head.map((field) => [field.name || name, cell(field, 0)])} />
      )}
      {rows > 0 && (
        <Rows
          caption={plural(rows, "element")}
          headings={["Index", ...columns.map((field) => field.name || "Value")]}
          rows={Array.from({ length: Math.min(rows, MOST_ROWS) }, (_, row) => [
            `[${row}]`,
            ...columns.map((field) => cell(field, row * stride)),
          ])}
          total={rows}
        />
      )}
    </>
  );
}

function StorageTexture({ texture }: { texture: TextureContents }): JSX.Element {
  const { name, width, height, scalar, texels } = texture;
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const bytes = Uint8ClampedArray.from(texels, (channel) => (scalar.startsWith("f") ? 255 * channel : channel));
    if (bytes.length > 0) paint(canvas.current, new ImageData(bytes, width));
  }, [texture]);
  const save = (): void =>
    canvas.current?.toBlob((png) => void png?.arrayBuffer().then((it) => download(`${name}.png`, new Uint8Array(it))));
  return (
    <>
      <div class="sl-aside sl-actions">
        <strong>{name}</strong>
        <span class="sl-muted">
          the {width} × {height} texels that were written
        </span>
        <span class="sl-spacer" />
        <Button label="PNG" title={`Download ${name}`} icon="download" look="quiet" onClick={save} />
      </div>
      <canvas ref={canvas} class="sl-storage-texture" role="img" aria-label={name} />
    </>
  );
}
