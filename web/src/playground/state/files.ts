// Files that the user opens or drops, and the project that they make.

import type { InputFile } from "../../client";
import { type Project, withFiles } from "./project";

const MOST_BYTES = 64 * 1024 * 1024;
const MOST_FILES = 1000;

/** A file with its path within what was dropped. */
export type Picked = [path: string, file: File];

function refuseTooMany(count: number): void {
  if (count > MOST_FILES) throw new Error(`At most ${MOST_FILES} files can be opened at once.`);
}

export function picked(files: Iterable<File>): Picked[] {
  return [...files].map((file) => [file.name, file]);
}

/** The files of a drop, with those inside its folders. Call it before the event ends. */
export async function dropped({ items, files }: DataTransfer): Promise<Picked[]> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return picked(files);
  const found: Picked[] = [];
  for (const entry of entries) {
    refuseTooMany(entries.length);
    if (entry.name.startsWith(".")) continue;
    if (entry.isDirectory) entries.push(...(await entriesIn(entry as FileSystemDirectoryEntry)));
    else
      found.push([
        entry.fullPath.slice(1),
        await new Promise((...done) => (entry as FileSystemFileEntry).file(...done)),
      ]);
  }
  return found;
}

async function entriesIn(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const [reader, entries] = [folder.createReader(), [] as FileSystemEntry[]];
  for (;;) {
    const more = await new Promise<FileSystemEntry[]>((...done) => reader.readEntries(...done));
    if (more.length === 0) return entries;
    refuseTooMany(entries.push(...more));
  }
}

/** Text has no NUL byte; SPIR-V, archives and tensors all have. */
export async function readFiles(files: Picked[]): Promise<InputFile[]> {
  refuseTooMany(files.length);
  if (files.reduce((sum, [, { size }]) => sum + size, 0) > MOST_BYTES) {
    throw new Error(`That is over the limit of ${MOST_BYTES >> 20} MiB, so it was not opened.`);
  }
  const read = async ([name, file]: Picked): Promise<InputFile> => {
    const bytes = new Uint8Array(await file.arrayBuffer());
    return bytes.includes(0) ? { name, bytes } : { name, text: new TextDecoder().decode(bytes) };
  };
  return Promise.all(files.map(read));
}

const named = (pattern: RegExp) => (file: InputFile) => pattern.test(file.name);
const isTensor = named(/\.dat$/i);

/** Which of several files to compile: a graph, a vertex and fragment pair, or the first that no other includes. */
function inputsAmong(files: InputFile[]): InputFile[] {
  const graph = files.find(named(/\.nnef$/i));
  if (graph) return [graph];
  const vertex = files.find(named(/\.(vert|vs|vsh|glslv)(\.glsl)?$/i));
  const fragment = files.find(named(/\.(frag|fs|fsh|glslf)(\.glsl)?$/i));
  if (vertex && fragment) return [vertex, fragment];
  const includes = files.flatMap(({ text = "" }) => [...text.matchAll(/#[ \t]*include[ \t]*["<](.+?)[">]/g)]);
  const included = new Set(includes.map(([, path = ""]) => path.split(/[\\/]/).at(-1)));
  const candidates = files.filter((file) => !isTensor(file) && !included.has(file.name.split("/").at(-1)));
  const hasEntry = ({ text }: InputFile): boolean =>
    text === undefined || /\bmain(Image)?\s*\(|@(vertex|fragment|compute)/.test(text);
  return [candidates.find(hasEntry) ?? candidates[0] ?? files[0] ?? []].flat();
}

/** Tensors alone are for the graph that is open. */
export function areTensors(files: InputFile[]): boolean {
  return files.every(isTensor);
}

export function projectOfFiles(files: InputFile[], passes: string | undefined): Project {
  const inputs = inputsAmong(files);
  const project = { title: inputs.map(({ name }) => name).join(" and "), request: { inputs, options: { passes } } };
  return withFiles(
    project,
    files.filter((file) => !inputs.includes(file)),
  );
}
