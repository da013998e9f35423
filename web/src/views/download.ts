// Handing files to the user.

import type { Format, Message, Output, ProjectPass, RemoteCompilation, Stage } from "../client";
import type { Lens } from "./lens";
import { requestFor } from "./project";
import { nameOfStep, stepNamed } from "./steps";

/** Long enough for the browser to have started the download. */
const URL_LIFETIME_MS = 10_000;

export function download(fileName: string, content: string | Uint8Array): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), URL_LIFETIME_MS);
}

const GLSL_EXTENSIONS: Record<Stage, string> = { vertex: "vert", fragment: "frag", compute: "comp" };
/** Browsers drop downloads that a page starts in a burst. */
const DOWNLOAD_INTERVAL_MS = 150;

/** A GLSL file holds one entry point. Without a step, it is of the final result. */
export async function glslOfEntry(
  lens: Lens,
  whole: RemoteCompilation,
  step: number | undefined,
  entry: string,
): Promise<Output> {
  const { steps } = whole.summary;
  // The target's passes run whatever the step is.
  const lastOfPreset = steps.findLastIndex(({ phase }) => phase !== "target");
  const single = await lens.variant(whole, { entry, to: "glsl" });
  try {
    if (step === undefined) return await single.call("output", [undefined, "glsl"]);
    const named = stepNamed(single.summary.steps, nameOfStep(steps, Math.min(step, lastOfPreset)) ?? 0);
    // Before that step the module still has its other entry points.
    const selecting = single.summary.steps.findIndex(({ pass }) => pass === "select-entry");
    return await single.call("output", [named === undefined ? undefined : Math.max(named, selecting), "glsl"]);
  } finally {
    single.dispose();
  }
}

async function filesOf(lens: Lens, of: RemoteCompilation, step: number | undefined, format: Format): Promise<Output[]> {
  const { entryPoints } = of.summary;
  if (format !== "glsl" || entryPoints.length < 2 || of.request.options?.entry !== undefined)
    return [await of.call("output", [step, format])];
  const files: Output[] = [];
  for (const { name: entry, stage } of entryPoints) {
    const output = await glslOfEntry(lens, of, step, entry);
    const isAlone = entryPoints.every((other) => other.name === entry || other.stage !== stage);
    const ending = `${isAlone ? "" : `.${entry}`}.${GLSL_EXTENSIONS[stage]}`;
    files.push({ ...output, fileName: output.fileName.replace(/\.glsl$/, () => ending) });
  }
  return files;
}

type Saved = Pick<Output, "fileName" | "text"> & { bytes?: Uint8Array | undefined };

async function downloadEach(files: Saved[]): Promise<void> {
  for (const [index, { fileName, text, bytes }] of files.entries()) {
    if (index > 0) await new Promise((resolve) => setTimeout(resolve, DOWNLOAD_INTERVAL_MS));
    const content = bytes ?? text;
    if (content !== undefined) download(fileName, content);
  }
}

/** The name of a compilation's first input, without its folder and its extensions. */
export function stemOf({ request }: RemoteCompilation): string {
  return /([^/.]+)[^/]*$/.exec(request.inputs[0]?.name ?? "")?.[1] ?? "shader";
}

const SHADER_FORMATS: Format[] = ["wgsl", "glsl", "spirv", "hlsl", "msl"];

/** Downloads a step in a format, and returns what there is to say about that, such as why it was refused. */
export async function downloadOutput(
  lens: Lens,
  of: RemoteCompilation,
  step: number,
  format: Format,
): Promise<Message[]> {
  const files = await filesOf(lens, of, step, format);
  const bytes = SHADER_FORMATS.includes(format) ? await of.call("weights", []) : undefined;
  await downloadEach([...files, ...(bytes ? [{ fileName: `${stemOf(of)}.weights.bin`, bytes }] : [])]);
  return files.flatMap(({ diagnostics }) => diagnostics);
}

/** Downloads the final result of each pass, and the file that wires them. Nothing is downloaded unless all have one. */
export async function downloadProject(lens: Lens, of: RemoteCompilation, title: string, format: Format): Promise<void> {
  const [files, passes]: [Saved[], ProjectPass[]] = [[], []];
  for (const pass of lens.project.passes.peek()) {
    const { inputs } = requestFor(lens.whole?.request ?? of.request, pass);
    const compilation = await lens.variant({ request: { ...of.request, inputs, pass } }, { trace: false, to: format });
    try {
      const outputs = await filesOf(lens, compilation, undefined, format);
      const error = [compilation.summary, ...outputs]
        .flatMap(({ diagnostics }) => diagnostics)
        .find(({ severity }) => severity === "error");
      if (error) throw new Error(`In the pass \`${pass.name}\`: ${error.message}`);
      const named = outputs.map((output) => ({ ...output, fileName: output.fileName.replace(/^[^.]*/, pass.name) }));
      files.push(...named);
      passes.push({ ...pass, files: named.map(({ fileName }) => fileName) });
    } finally {
      compilation.dispose();
    }
  }
  await downloadEach([
    ...files,
    { fileName: "project.json", text: JSON.stringify({ version: 1, title, passes }, null, 2) },
  ]);
}
