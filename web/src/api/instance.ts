// The one wasm instance of this thread.

import * as bindings from "../../wasm/shaderlens.js";
import { isRefusal, panicMessage } from "../client/crash.js";
import { fetchWasm } from "../client/fetch-wasm.js";

let loading: Promise<unknown> | undefined;

async function moduleAt(url: URL | string): Promise<WebAssembly.Module> {
  if (!String(url).startsWith("file:")) return fetchWasm(url);
  // Not an import, which a bundler would try to resolve.
  return WebAssembly.compile(await process.getBuiltinModule("node:fs/promises").readFile(new URL(url)));
}

async function load(wasm: URL | string | BufferSource | WebAssembly.Module): Promise<void> {
  const isAddress = typeof wasm === "string" || wasm instanceof URL;
  await bindings.default({ module_or_path: isAddress ? await moduleAt(wasm) : wasm });
}

/**
 * Loads the compiler. Every other function does that itself, so call this only to load it early, or, before any of
 * them, from another place.
 */
export async function init(wasm?: URL | string | BufferSource | WebAssembly.Module): Promise<void> {
  await (loading ??= load(wasm ?? new URL("../../wasm/shaderlens_bg.wasm", import.meta.url)).catch((error: unknown) => {
    loading = undefined;
    throw error;
  }));
}

/** A panic, or an overflow of the engine's stack. */
export const isCrash = (error: unknown): boolean =>
  error instanceof WebAssembly.RuntimeError || error instanceof RangeError;

/** Runs `work` on the loaded compiler. After a crash, the next call finds a new instance. */
export async function withCompiler<T>(work: () => T): Promise<T> {
  await init();
  try {
    return work();
  } catch (error) {
    if (isRefusal(error)) throw new TypeError(error.message, { cause: error });
    if (!isCrash(error)) throw error;
    const message = panicMessage(error, bindings.lastPanic);
    bindings.__wbg_reset_state();
    throw new Error(`internal error in shaderlens: ${message}`, { cause: error });
  }
}
