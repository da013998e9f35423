// Finds the functions that the playground runs before it shows its first result, by running them.

import { readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

import { Cursor, leb128, readBodies, withBodies } from "../src/client/bodies.ts";
import type * as Bindings from "../wasm/shaderlens.js";

const here = (file: string): string => path.join(import.meta.dirname, file);

/** Rust's stack comes first in memory and grows down, so a small shader leaves these bytes alone. */
const FLAGS_ADDRESS = 1024;
const [I32_CONST, I32_STORE8] = [0x41, 0x3a];

/** The body, which now first sets its flag. */
function flagging(body: Uint8Array, index: number): Uint8Array {
  const cursor = new Cursor(body);
  // Each run of locals is a count and a type.
  for (let numbers = 2 * cursor.number(); numbers > 0; numbers--) cursor.number();
  const store = Uint8Array.from([I32_CONST, 0, I32_CONST, 1, I32_STORE8, 0, ...leb128(FLAGS_ADDRESS + index)]);
  return Buffer.concat([body.subarray(0, cursor.position), store, body.subarray(cursor.position)]);
}

function openExample(bindings: typeof Bindings): void {
  const input = { name: "shader", text: readFileSync(here("../examples/sunset.glsl"), "utf8") };
  bindings.catalog();
  bindings.detectLanguage(input);
  const request = { inputs: [input], files: [], options: { trace: true, to: "wgsl" as const, passes: "opt" } };
  const compilation = new bindings.Compilation(request, () => undefined);
  for (const step of compilation.summary().steps.keys()) {
    compilation.listing(step);
    compilation.diff(Math.max(0, step - 1), step);
    compilation.remarks(step);
    compilation.costs(step);
    compilation.output(step, "wgsl");
    compilation.reflection(step);
  }
  compilation.free();
}

export async function openingFunctions(whole: Uint8Array): Promise<Set<number>> {
  const bodies = readBodies(whole);
  const bindings = (await import(pathToFileURL(here("../wasm/shaderlens.js")).href)) as typeof Bindings;
  const { memory } = bindings.initSync({ module: withBodies(whole, bodies.map(flagging)) });
  openExample(bindings);
  const flags = new Uint8Array(memory.buffer, FLAGS_ADDRESS, bodies.length);
  return new Set([...flags.keys()].filter((index) => flags[index]));
}
