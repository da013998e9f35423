// What the files that the user opens become: a project, and pictures for its textures.

import { effect } from "@preact/signals";

import type { Client, InputFile } from "../../client";
import { pictureKey } from "../../player/textures";
import type { Lens } from "../../views";
import { readImage } from "../../views/preview/image";
import { replaceableTextures } from "../../views/preview/Settings";
import { wiringFor } from "../../views/preview/wiring";
import { mayBeExport } from "../../views/project";
import type { Picked } from "./files";
import { type Project, withFiles } from "./project";
import { projectOfTabs } from "./tabs";

export const isImage = ([name]: Picked): boolean => /\.(png|jpe?g|gif|webp|avif|bmp)$/i.test(name);

/** What lies beside shaders in a folder, and is never one. */
export const isClutter = ([name]: Picked): boolean =>
  /(^|\/)(readme|licen[cs]e|copying|changelog)[^/]*$|\.(md|html?|css|pdf|mp[34]|webm|ogg|zip)$/i.test(name);

const named = (pattern: RegExp) => (file: InputFile) => pattern.test(file.name);
const isTensor = named(/\.(dat|data)$/i);

/** Tensors alone are for the graph that is open. */
export const areTensors = (files: InputFile[]): boolean => files.every(isTensor);

/** Which of several files to compile: a graph, a vertex and fragment pair, or the first that no other includes. */
function inputsAmong(files: InputFile[]): InputFile[] {
  const graph = files.find(named(/\.(nnef|onnx)$/i));
  if (graph) return [graph];
  const vertex = files.find(named(/\.(vert|vs|vsh|glslv)(\.glsl)?$|(^|[/_.-])(vert(ex)?|vs)[^/]*\.glsl$/i));
  const fragment = files.find(named(/\.(frag|fs|fsh|glslf)(\.glsl)?$|(^|[/_.-])(frag(ment)?|fs)[^/]*\.glsl$/i));
  if (vertex && fragment && vertex !== fragment) return [vertex, fragment];
  const includes = files.flatMap(({ text = "" }) => [...text.matchAll(/#[ \t]*include[ \t]*["<](.+?)[">]/g)]);
  const included = new Set(includes.map(([, path = ""]) => path.split(/[\\/]/).at(-1)));
  const candidates = files.filter((file) => !isTensor(file) && !included.has(file.name.split("/").at(-1)));
  const hasEntry = ({ name, text }: InputFile): boolean =>
    text === undefined ||
    (!/\.[mc]?[jt]sx?$/i.test(name) && /\bmain(Image)?\s*\(|@(vertex|fragment|compute)/.test(text));
  return [candidates.find(hasEntry) ?? candidates[0] ?? files[0] ?? []].flat();
}

export interface Opened {
  project: Project;
  /** What had to be assumed. */
  warnings: string[];
}

/** Only a list of Shadertoy's exports gives more than one. It rejects, with the cause, for a damaged export. */
export async function projectsOf(client: Client, files: InputFile[], preset: string | undefined): Promise<Opened[]> {
  const exported = files.find(({ text = "" }) => mayBeExport(text));
  const texts = files.filter(({ text }) => text !== undefined);
  const read = exported || texts.length > 1 ? await client.readProjects(exported ? [exported] : texts) : [];
  // The passes of an ISF filter follow from its header, which the user can edit.
  if (read[0]?.passes.some(({ role, set }) => role && !set)) {
    return read.map((found) => {
      const isUsed = ({ name, text }: InputFile): boolean =>
        text === found.common || text === exported?.text || found.files.some(([used]) => used === name);
      const others = files.filter((file) => !isUsed(file));
      return { project: withFiles(projectOfTabs(found, preset), others), warnings: found.warnings };
    });
  }
  const inputs = inputsAmong(files);
  const project = {
    title: inputs.map(({ name }) => name).join(" and "),
    request: { inputs, options: { passes: preset } },
  };
  const others = files.filter((file) => !inputs.includes(file));
  return [{ project: withFiles(project, others), warnings: [] }];
}

const baseName = (path: string): string => path.split("/").at(-1) ?? "";

/** Gives each image to the texture that it is named after, or else to the next. It rejects if one is left over. */
export async function giveImages(lens: Lens, images: Picked[]): Promise<void> {
  let stopWaiting: (() => void) | undefined;
  await new Promise((resolve) => {
    stopWaiting = effect(() => void (lens.status.value.kind === "compiling" || resolve(undefined)));
  });
  stopWaiting?.();
  const result = lens.result.peek();
  const wiring = wiringFor(lens.scene, await result?.call("reflection", [0]));
  const own = wiring ? replaceableTextures(wiring, result?.request.pass?.feeds ?? []) : [];
  const free = own.map(([{ name }, feed]) => pictureKey(name, feed));
  const sources = lens.project.passes.peek().flatMap(({ feeds }) => feeds.map(({ source }) => source));
  const stem = (path: string): string => baseName(path).replace(/\.\w+$/, "");
  const keyOf = (path: string): string | undefined => [...free, ...sources].find((key) => stem(key) === stem(path));
  const unnamed = free.filter((key) => !images.some(([path]) => keyOf(path) === key));
  for (const [path, file] of images) {
    const key = keyOf(path) ?? unnamed.shift();
    if (key === undefined) throw new Error(`The shader has no texture left for ${baseName(path)}.`);
    const image = await readImage(file).catch(() => undefined);
    if (!image) throw new Error(`${baseName(path)} is not an image that this browser reads.`);
    lens.scene.setPicture(key, image);
  }
}
