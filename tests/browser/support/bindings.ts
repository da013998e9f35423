// The bare bindings, in a worker of Chromium.

import path from "node:path";
import type { Worker } from "playwright-core";
import type * as Bindings from "../../../web/wasm/shaderlens";
import { openPage } from "./browser";
import { ROOT } from "./cli";
import { serve } from "./server";

declare global {
  /** In a worker from `openBindings`. */
  var shaderlens: typeof Bindings & { memory: WebAssembly.Memory };
}

const WORKER = `import * as bindings from "./shaderlens.js";
self.shaderlens = { ...bindings, memory: (await bindings.default({ module_or_path: "shaderlens_bg.wasm" })).memory };
postMessage("ready");`;

export async function openBindings(): Promise<Worker> {
  const site = await serve(path.join(ROOT, "web/wasm"));
  Object.assign(site.files, { "": "<!doctype html>", "worker.js": WORKER });
  const page = await openPage(site.url);
  const [worker] = await Promise.all([
    page.waitForEvent("worker"),
    page.evaluate(async () => {
      const started = new Worker("worker.js", { type: "module" });
      Reflect.set(self, "keptAlive", started);
      await new Promise((resolve) => (started.onmessage = resolve));
    }),
  ]);
  return worker;
}
