// A network that Khronos's package wrote and ran, as WGSL in WebGPU.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cli, drawWgsl, ROOT, type GlslDrawing } from "../support";
import { mismatches } from "./data";
import { resourcesFor, type Reflection } from "./reflected";

const [WIDTH, HEIGHT, TIME] = [16, 12, 0.75];
const DRAWING: GlslDrawing = { size: [WIDTH, HEIGHT], uniforms: { iResolution: [WIDTH, HEIGHT, 1], iTime: TIME } };

let folder: string;
let expected: number[];

beforeAll(() => {
  const python = process.env.SHADERLENS_PYTHON;
  if (!python) throw new Error("set SHADERLENS_PYTHON to a Python with tests/requirements.txt, as scripts/test does");
  folder = mkdtempSync(path.join(tmpdir(), "shaderlens-"));
  const args = [path.join(ROOT, "tests/nnef/sine_network.py"), ...[WIDTH, HEIGHT, TIME].map(String), folder];
  const outputs = JSON.parse(execFileSync(python, args, { encoding: "utf8" })) as number[];
  expected = outputs.flatMap((red) => [red, 0, 0, 1]);
});

afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ["sine", "port"],
  ["sine.nnef.tgz", "opt"],
  ["sine.nnef.tar", "fast"],
])("%s under %s matches Khronos's runtime", async (name, passes) => {
  const output = (format: string) => cli(["compile", path.join(folder, name), "--passes", passes, "--to", format]);
  const resources = resourcesFor(JSON.parse(output("reflection")) as Reflection, DRAWING);
  const drawn = await drawWgsl(output("wgsl"), { size: DRAWING.size, resources });
  // WGSL allows a sine an error of 2^-11, and three layers add theirs up.
  expect(mismatches(expected, drawn, 2e-3)).toEqual([]);
});
