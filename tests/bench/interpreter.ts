// The wasm's interpreter beside wgsl_reflect's, on the same compute shaders in one Node.js process.

import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { WgslExec, WgslParser } from "wgsl_reflect/wgsl_reflect.module.js";
import { Compilation, initSync } from "../../web/wasm/shaderlens";
import { ROOT } from "../browser/support";

const [GROUPS, LENGTH] = [16, 16 * 64];

/** Each works out `result` from `x` and the invocation's index `i`. */
const BODIES = {
  "one line": "let result = 2.0 * x + 1.0;",
  "a polynomial": "var result = 0.0; for (var k = 0; k < 32; k++) { result = 0.5 * result + x; }",
  "a branching walk": `var n = i + 1u; var result = 0.0;
    for (var k = 0; k < 24; k++) { if (n % 2u == 0u) { n = n / 2u; } else { n = n + 3u; result += 1.0; } }`,
};

function bestOf(runs: number, work: () => unknown): number {
  const times = Array.from({ length: runs }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return Math.min(...times);
}

test.each(Object.entries(BODIES))("%s", (name, body) => {
  initSync({ module: readFileSync(path.join(ROOT, "web/wasm/shaderlens_bg.wasm")) });
  // wgsl_reflect misreads a workgroup size that is a single number.
  const text = `@group(0) @binding(0) var<storage, read_write> data: array<f32>;
    @compute @workgroup_size(64, 1, 1) fn main(@builtin(global_invocation_id) id: vec3u) {
      let i = id.x; let x = data[i]; ${body} data[i] = result;
    }`;
  const ramp = () => Float32Array.from({ length: LENGTH }, (_, index) => index);
  const compilation = new Compilation({ inputs: [{ name: "a.wgsl", text }], options: { passes: "none" } });
  const ours = () =>
    compilation.dispatch(undefined, { buffers: { data: { text: `ramp(${LENGTH})` } }, dispatch: [GROUPS, 1, 1] });
  const exec = new WgslExec(new WgslParser().parse(text));
  const theirs = (data = ramp()) => (exec.dispatchWorkgroups("main", GROUPS, { 0: { 0: data } }), data);

  const attempt = ours();
  const found = "done" in attempt ? new Float32Array(attempt.done.buffers[0]!.after.slice().buffer) : [];
  expect(found[LENGTH - 1]).toBeCloseTo(theirs()[LENGTH - 1]!, 1);
  const [wasm, rival] = [bestOf(30, ours), bestOf(3, theirs)];
  console.log(
    `${name}: ${wasm.toFixed(2)} ms against ${rival.toFixed(2)} ms: ${(rival / wasm).toFixed(1)} times faster`,
  );
});
