// Reading the files that the user opens or drops.

import type { InputFile } from "../../client";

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
