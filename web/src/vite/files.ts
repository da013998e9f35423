// Reading a shader and the files that it names from disk, which the compiler in wasm cannot reach.

import { readFile } from "node:fs/promises";
import path from "node:path";

import type { InputFile } from "../api/index.js";

export interface ShaderFiles {
  input: InputFile;
  files: InputFile[];
  /** By the name that the compiler knows a file by. */
  paths: Map<string, string>;
  texts: Map<string, string>;
  /** Every path that was looked at. */
  tried: Set<string>;
}

/** It also finds those that the preprocessor will skip, so a missing file is left for the compiler to report. */
const INCLUDE = /^[ \t\uFEFF]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]/gm;
/** Links that lead in a circle would give one file ever more names. */
const MOST_FILES = 1000;

const withSlashes = (name: string): string => name.replaceAll("\\", "/");

export async function readShader(id: string, root: string, includeDirs: string[]): Promise<ShaderFiles> {
  const bytes = await readFile(id);
  const shader: ShaderFiles = {
    input: { name: id, bytes },
    files: [],
    paths: new Map([[id, id]]),
    texts: new Map(bytes.includes(0) ? [] : [[id, bytes.toString()]]),
    tried: new Set(),
  };

  // The map grows while it is walked.
  for (const [from, text] of shader.texts) {
    const folder = path.dirname(shader.paths.get(from) ?? id);
    for (const [, written = ""] of text.matchAll(INCLUDE)) {
      const wanted = withSlashes(written);
      // The compiler looks beside the including file, and then for the name as it is written.
      const candidates = [
        { name: path.posix.join(path.posix.dirname(from), wanted), folder },
        ...includeDirs.map((each) => ({ name: path.posix.normalize(wanted), folder: path.resolve(root, each) })),
      ];
      for (const { name, folder } of candidates) {
        if (shader.paths.has(name) || shader.files.length >= MOST_FILES) break;
        const place = withSlashes(path.resolve(folder, wanted));
        shader.tried.add(place);
        const included = await readFile(place, "utf8").catch(() => undefined);
        if (included === undefined) continue;
        shader.files.push({ name, text: included });
        shader.paths.set(name, place);
        shader.texts.set(name, included);
        break;
      }
    }
  }
  return shader;
}
