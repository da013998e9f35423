// Handing files to the user.

import type { Format, Message, Output, RemoteCompilation, Stage } from "../client";
import type { Lens } from "./lens";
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

/** A GLSL file holds one entry point, so a module gives one for each. */
async function glslFiles(lens: Lens, whole: RemoteCompilation, step: number): Promise<Output[]> {
  const { entryPoints, steps } = whole.summary;
  // The target's passes run whatever the step is.
  const name =
    nameOfStep(
      steps,
      Math.min(
        step,
        steps.findLastIndex(({ phase }) => phase !== "target"),
      ),
    ) ?? 0;
  const files: Output[] = [];
  for (const { name: entry, stage } of entryPoints) {
    const single = await lens.variant(whole, { entry, to: "glsl" });
    try {
      const output = await single.call("output", [stepNamed(single.summary.steps, name), "glsl"]);
      const isAlone = entryPoints.every((other) => other.name === entry || other.stage !== stage);
      const ending = `${isAlone ? "" : `.${entry}`}.${GLSL_EXTENSIONS[stage]}`;
      files.push({ ...output, fileName: output.fileName.replace(/\.glsl$/, () => ending) });
    } finally {
      single.dispose();
    }
  }
  return files;
}

/** Downloads a step in a format, and returns what there is to say about that, such as why it was refused. */
export async function downloadOutput(
  lens: Lens,
  of: RemoteCompilation,
  step: number,
  format: Format,
): Promise<Message[]> {
  const isSplit = format === "glsl" && of.summary.entryPoints.length > 1 && of.request.options?.entry === undefined;
  const files = isSplit ? await glslFiles(lens, of, step) : [await of.call("output", [step, format])];
  for (const [index, { fileName, text, bytes }] of files.entries()) {
    if (index > 0) await new Promise((resolve) => setTimeout(resolve, DOWNLOAD_INTERVAL_MS));
    const content = bytes ?? text;
    if (content !== undefined) download(fileName, content);
  }
  return files.flatMap(({ diagnostics }) => diagnostics);
}
