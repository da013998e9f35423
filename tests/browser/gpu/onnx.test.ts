// Networks that PyTorch exported, and a large one, as WGSL in WebGPU against ONNX Runtime.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cli, drawWgsl, ROOT, type GlslDrawing } from "../support";
import { mismatches } from "./data";
import { resourcesFor, type Reflection } from "./reflected";

const SIZE: [number, number] = [8, 6];
const DRAWING: GlslDrawing = { size: SIZE, uniforms: { iResolution: [...SIZE, 1], iTime: 7.25 } };

let folder: string;
let results: Record<string, { pixels: number[] }>;

beforeAll(() => {
  const python = process.env.SHADERLENS_PYTHON;
  if (!python) throw new Error("set SHADERLENS_PYTHON to a Python with tests/requirements.txt, as scripts/test does");
  const run = (script: string, ...args: string[]): string =>
    execFileSync(python, [path.join(ROOT, "tests/onnx", script), ...args], { encoding: "utf8" });
  folder = mkdtempSync(path.join(tmpdir(), "shaderlens-"));
  run("make_networks.py", folder);
  cpSync(path.join(ROOT, "tests/onnx/networks"), folder, { recursive: true });
  results = JSON.parse(run("runtime.py", ...SIZE.map(String), folder)) as typeof results;
});

afterAll(() => rmSync(folder, { recursive: true }));

test.each(["sine", "encoded", "gelu", "large"])("the network %s matches ONNX Runtime", async (name) => {
  const [model, shader] = [path.join(folder, `${name}.onnx`), path.join(folder, `${name}.wgsl`)];
  cli(["compile", model, "-o", shader]);
  const reflection = JSON.parse(cli(["compile", model, "--to", "reflection"])) as Reflection;
  const resources = resourcesFor(reflection, DRAWING).map((resource) =>
    resource.type === "read-only-storage"
      ? { ...resource, data: new Uint8Array(readFileSync(path.join(folder, `${name}.weights.bin`))) }
      : resource,
  );
  const text = readFileSync(shader, "utf8");
  expect(text.length).toBeLessThan(name === "large" ? 20_000 : Infinity);
  // WGSL allows a sine an error of 2^-11, and the layers add theirs up.
  expect(mismatches(results[name]!.pixels, await drawWgsl(text, { size: SIZE, resources }), 5e-3)).toEqual([]);
});
