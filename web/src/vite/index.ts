// shaderlens/vite: importing a shader gives its compiled text.

import type { Plugin } from "vite";

import { compile, type Diagnostic, type Format, type Options, ShaderError } from "../api/index.js";
import { readShader, type ShaderFiles } from "./files.js";

export interface PluginOptions extends Omit<Options, "files" | "to"> {
  /** Any format that is text. */
  to?: Exclude<Format, "spirv" | "nnef" | "nnef-tract" | "onnx">;
  /** The paths that are shaders. */
  include?: RegExp;
  /** Where an `#include` is looked for, after the folder of its own file. Relative to Vite's root. */
  includeDirs?: string[];
}

const SHADER_PATH = /\.(wgsl|glsl|vert|frag|comp|spv)$/i;

/** A diagnostic as Vite shows it in the terminal and the overlay. */
function logOf({ message, notes, file, range }: Diagnostic, { texts, paths }: ShaderFiles) {
  const text = [message, ...notes].join("\n");
  const path = paths.get(file ?? "");
  if (!range || !path) return { message: range ? `${file}:${range.line}:${range.column}: ${text}` : text };
  const line = texts.get(file ?? "")?.split(/\r?\n/)[range.line - 1] ?? "";
  const gutter = `${range.line} | `;
  const indent = " ".repeat(gutter.length) + line.slice(0, range.column - 1).replace(/[^\t]/g, " ");
  const loc = { file: path, line: range.line, column: range.column };
  return { message: text, id: path, loc, frame: `${gutter}${line}\n${indent}^` };
}

/** Compiles with `port` for the dev server and with `min` for a build, unless `passes` says otherwise. */
export default function shaderlens({
  include = SHADER_PATH,
  includeDirs = [],
  ...options
}: PluginOptions = {}): Plugin {
  /** For each shader, the paths that it names, whether or not they exist. */
  const dependencies = new Map<string, Set<string>>();

  return {
    name: "shaderlens",
    enforce: "pre",

    async load(id) {
      // `?raw` and `?url` stay Vite's.
      if (id.startsWith("\0") || id.includes("?") || id.search(include) < 0) return null;
      const { root, command } = this.environment.config;
      const shader = await readShader(id, root, includeDirs);
      dependencies.set(id, shader.tried);
      for (const path of shader.paths.values()) if (path !== id) this.addWatchFile(path);

      const passes = options.passes ?? (command === "build" ? "min" : "port");
      try {
        const { text, warnings } = await compile(shader.input, { ...options, passes, files: shader.files });
        for (const warning of warnings) this.warn({ id, ...logOf(warning, shader) });
        return { code: `export default ${JSON.stringify(text)};`, map: { mappings: "" } };
      } catch (error) {
        const first = error instanceof ShaderError && error.diagnostics.find(({ severity }) => severity === "error");
        if (!first) throw error;
        return this.error({ id, ...logOf(first, shader) });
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
