// The compiled wasm that every worker of the page gets: the core, with the parts that have been needed so far.

import { core, parts } from "virtual:compiler";

import { withPart } from "./bodies";
import { download } from "./fetch-wasm";

interface Compiler {
  bytes: Uint8Array;
  module: WebAssembly.Module;
}

/** What nearly every shader needs but the playground's opening example. A whole wasm has no parts. */
const COMMON_PART = 0;

let startsSmall = false;
let current: Promise<Compiler> | undefined;
const added = new Map<number, Promise<void>>();

const bytesAt = async (url: string): Promise<Uint8Array<ArrayBuffer>> =>
  new Uint8Array(await (await download(url)).arrayBuffer());

const compile = async (bytes: Uint8Array<ArrayBuffer>): Promise<Compiler> => ({
  bytes,
  module: await WebAssembly.compile(bytes),
});

async function first(): Promise<Compiler> {
  const common = startsSmall ? undefined : parts[COMMON_PART];
  const [bytes, bodies] = await Promise.all([bytesAt(core), common === undefined ? undefined : bytesAt(common)]);
  return compile(bodies ? withPart(bytes, bodies) : bytes);
}

/** A failed download is tried again. */
function latest(): Promise<Compiler> {
  return (current ??= first().catch((error: unknown) => {
    current = undefined;
    throw error;
  }));
}

/** Leaves the common part out of the first download. The function that this gives fetches it. */
export function startSmall(): () => void {
  startsSmall = true;
  // If that fails, the first job that needs the part tries again, and says so.
  return () => void (parts.length > 0 && addPart(COMMON_PART).catch(() => undefined));
}

export async function sharedWasm(): Promise<WebAssembly.Module> {
  return (await latest()).module;
}

/** Workers that start after this have the part. A failure leaves the compiler as it was. */
export function addPart(part: number): Promise<void> {
  const add = async (): Promise<void> => {
    const bodies = await bytesAt(parts[part] ?? "");
    const before = latest();
    const after = before.then(({ bytes }) => compile(withPart(bytes, bodies)));
    current = after.catch(() => before);
    await after;
  };
  const adding =
    added.get(part) ??
    add().catch((error: unknown) => {
      added.delete(part);
      throw error;
    });
  added.set(part, adding);
  return adding;
}
