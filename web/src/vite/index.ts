// shaderlens/vite: importing a shader gives its compiled text.

import { existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import type { Plugin } from "vite";

import { compile, type Diagnostic, type Format, type Options, ShaderError } from "../api/index.js";
import { withSlashes } from "../command/system.js";

export interface PluginOptions extends Omit<Options, "files" | "readFile" | "sourceMap" | "to"> {
  /** Any format that is text. */
  to?: Exclude<Format, "spirv" | "nnef" | "nnef-tract" | "onnx">;
  /** The paths that are shaders. */
  include?: RegExp;
  /** Where an `#include` or an `import` is looked for, after the folder of its own file. Relative to Vite's root. */
  includeDirs?: string[];
}

const SHADER_PATH = /\.(wgsl|wesl|glsl|vert|frag|comp|spv)$/i;

/** A diagnostic as Vite shows it in the terminal and the overlay. */
function logOf({ message, notes, file = "", range }: Diagnostic, read: Map<string, Buffer | undefined>) {
  const text = [message, ...notes].join("\n");
  const source = read.get(file);
  if (!range || !source) return { message: range ? `${file}:${range.line}:${range.column}: ${text}` : text };
  const line = source.toString().split(/\r?\n/)[range.line - 1] ?? "";
  const gutter = `${range.line} | `;
  const indent = " ".repeat(gutter.length) + line.slice(0, range.column - 1).replace(/[^\t]/g, " ");
  const loc = { file, line: range.line, column: range.column };
  return { message: text, id: file, loc, frame: `${gutter}${line}\n${indent}^` };
}

/** Compiles with `port` for the dev server and with `min` for a build, unless `passes` says otherwise. */
export default function shaderlens({
  include = SHADER_PATH,
  includeDirs = [],
  ...options
}: PluginOptions = {}): Plugin {
  /** For each shader, the paths that it names, whether or not they exist. */
  const dependencies = new Map<string, Map<string, unknown>>();

  return {
    name: "shaderlens",
    enforce: "pre",

    async load(id) {
      // `?raw` and `?url` stay Vite's.
      if (id.startsWith("\0") || id.includes("?") || id.search(include) < 0) return null;
      const { root, command } = this.environment.config;
      /** Every path that was looked at. */
      const read = new Map<string, Buffer | undefined>([[id, readFileSync(id)]]);
      dependencies.set(id, read);
      const readFile = (file: string): Buffer | undefined => {
        // The compiler also tries a name from the working directory, which means nothing to a Vite project.
        if (!path.isAbsolute(file)) return undefined;
        const bytes = existsSync(file) && statSync(file).isFile() ? readFileSync(file) : undefined;
        if (bytes) this.addWatchFile(file);
        read.set(file, bytes);
        return bytes;
      };

      const passes = options.passes ?? (command === "build" ? "min" : "port");
      const folders = includeDirs.map((folder) => withSlashes(path.resolve(root, folder)));
      try {
        const input = { name: id, bytes: read.get(id) };
        const { text, warnings } = await compile(input, { ...options, passes, readFile, includeDirs: folders });
        for (const warning of warnings) this.warn({ id, ...logOf(warning, read) });
        return { code: `export default ${JSON.stringify(text)};`, map: { mappings: "" } };
      } catch (error) {
        const first = error instanceof ShaderError && error.diagnostics.find(({ severity }) => severity === "error");
        if (!first) throw error;
        return this.error({ id, ...logOf(first, read) });
      }
    },

    // Vite forgets the watched files of a load that failed, and mending one of them has to be noticed.
    hotUpdate({ file, modules }) {
      const shaders = [...dependencies].filter(([, paths]) => paths.has(file));
      const stale = shaders.flatMap(([id]) => [...(this.environment.moduleGraph.getModulesByFile(id) ?? [])]);
      return [...new Set([...modules, ...stale])];
    },
  };
}
