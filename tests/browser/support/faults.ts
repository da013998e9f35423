// Makes the compiler crash or hang in the middle of a pass, which no shader is known to do.

import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { SITE, type Site } from "./server";

/** The pass that fails for a shader that contains the word `CRASH` or `HANG`. */
export const FAULTY_PASS = "remove-dead-code";

// The compiler reads the clock around each pass, so a fault there happens with the wasm on the stack.
const FAULTY_CLOCK = `{
  let fault, isDue;
  addEventListener("message", ({ data }) => {
    [fault, isDue] = [data.request?.inputs[0].text?.match(/CRASH|HANG/)?.[0], false];
  });
  const [post, now] = [MessagePort.prototype.postMessage, performance.now.bind(performance)];
  MessagePort.prototype.postMessage = function (position) {
    isDue = position.pass === "${FAULTY_PASS}";
    post.call(this, position);
  };
  performance.now = () => {
    while (isDue && fault === "HANG");
    if (isDue && fault === "CRASH") throw new WebAssembly.RuntimeError("unreachable");
    return now();
  };
}`;

export function injectFaults(site: Site): Site {
  const worker = readdirSync(path.join(SITE, "assets")).find((name) => name.startsWith("worker-"));
  site.files[`assets/${worker}`] = FAULTY_CLOCK + readFileSync(path.join(SITE, `assets/${worker}`), "utf8");
  return site;
}
