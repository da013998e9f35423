// `import { core, parts } from "virtual:compiler"` gives the addresses of the wasm and of its parts.

import { readFileSync } from "node:fs";
import path from "node:path";
import type { Plugin } from "vite";

import { openingFunctions } from "./opening.ts";
import { PARTS } from "./parts.ts";
import { split } from "./split.ts";

const NAME = "virtual:compiler";
const WHOLE = path.join(import.meta.dirname, "../wasm/shaderlens_bg.wasm");
const NAMED = path.join(import.meta.dirname, "../wasm/named/shaderlens_bg.wasm");

export const splitCompiler: Plugin = {
  name: "split-compiler",
  resolveId: (id) => (id === NAME ? `\0${NAME}` : null),
  async load(id) {
    if (id !== `\0${NAME}`) return null;
    const { command, mode } = this.environment.config;
    if (command === "serve" || mode === "package")
      return `export { default as core } from ${JSON.stringify(`${WHOLE}?url`)};\nexport const parts = [];`;

    const address = (name: string, source: Uint8Array): string =>
      `import.meta.ROLLUP_FILE_URL_${this.emitFile({ type: "asset", name: `${name}.wasm`, source })}`;
    const whole = readFileSync(WHOLE);
    const { core, parts } = split(whole, readFileSync(NAMED), await openingFunctions(whole));
    const names = ["common", ...Object.keys(PARTS)];
    const addresses = parts.map((part, index) => address(`part-${names[index]}`, part));
    return `export const core = ${address("core", core)};\nexport const parts = [${addresses.join(", ")}];`;
  },
};
