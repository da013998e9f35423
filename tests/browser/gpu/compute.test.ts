// The shaders in tests/compute, as written and as compiled, on the same buffers.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { compile, gpuFeatures, ROOT, runCompute, type ComputeJob, type Resource } from "../support";
import { bytes, mismatches, numbers, words } from "./data";
import type { Reflection } from "./reflected";

interface Case extends Omit<ComputeJob, "workgroups"> {
  /** As the reflection should give it. */
  workgroupSize: (number | string)[];
  /** The positions among the resources of those that hold computed floats. All others must match bit for bit. */
  floats?: number[];
  feature?: GPUFeatureName;
}

const FOLDER = path.join(ROOT, "tests/compute");
const INVOCATIONS = 64;

const input = (data: ArrayBufferView, binding = 0, group = 0): Resource => ({
  group,
  binding,
  type: "read-only-storage",
  data,
});
const output = (size: number, binding = 1, group = 0): Resource => ({
  group,
  binding,
  type: "storage",
  data: new Uint8Array(size),
});
/** The bytes for this many `vec4` in each invocation. */
const rows = (count: number) => 16 * count * INVOCATIONS;
const WORDS = input(words(2 * INVOCATIONS));
const NUMBERS = numbers(8 * INVOCATIONS);

const CASES: Record<string, Case> = {
  "composites.wgsl": {
    workgroupSize: [4, 4, 2],
    resources: [
      input(NUMBERS),
      { group: 1, binding: 3, type: "uniform", data: numbers(64, 5) },
      output(16 + rows(8), 5, 1),
    ],
    floats: [2],
  },
  "control-flow.wgsl": { workgroupSize: [32, 1, 1], resources: [WORDS, output(rows(2))] },
  "floats.wgsl": {
    workgroupSize: [8, 4, 1],
    resources: [input(NUMBERS), output(rows(20)), output(20 * INVOCATIONS, 2)],
    floats: [1],
  },
  "half-floats.wgsl": {
    feature: "shader-f16",
    workgroupSize: [32, 1, 1],
    resources: [input(NUMBERS), output(rows(3)), output(8 * INVOCATIONS, 2)],
    floats: [1],
  },
  "integers.wgsl": { workgroupSize: [32, 1, 1], resources: [WORDS, output(rows(12))] },
  "subgroups.wgsl": { feature: "subgroups", workgroupSize: [32, 1, 1], resources: [WORDS, output(rows(8))] },
  "textures.wgsl": {
    workgroupSize: [8, 4, 1],
    resources: [
      { binding: 0, type: "texture", size: [4, 4], data: bytes(64) },
      { binding: 1, type: "texture", dimension: "2d-array", size: [4, 4, 2], data: bytes(128, 4) },
      { binding: 2, type: "texture", dimension: "3d", size: [4, 2, 3], data: bytes(96, 5) },
      { binding: 3, type: "texture", dimension: "cube", size: [2, 2, 6], data: bytes(96, 6) },
      {
        binding: 4,
        type: "texture",
        dimension: "1d",
        format: "rgba8uint",
        sampleType: "uint",
        size: [8],
        data: bytes(32, 7),
      },
      { binding: 5, type: "texture", format: "depth16unorm", sampleType: "depth", size: [4, 4], data: bytes(32, 8) },
      { binding: 6, type: "sampler" },
      { binding: 7, type: "sampler", sampler: { compare: "less" } },
      {
        group: 1,
        binding: 0,
        type: "storage-texture",
        access: "read-write",
        format: "r32float",
        size: [16, 4],
        data: new Float32Array(64),
      },
      input(NUMBERS, 1, 1),
      output(rows(11), 2, 1),
    ],
    floats: [10],
  },
  "workgroups.wgsl": {
    workgroupSize: ["WIDTH", 2, 1],
    constants: { 7: 5 },
    resources: [WORDS, output(rows(1)), { binding: 2, type: "storage", data: words(6) }],
  },
};

test("every shader has a case", () => {
  expect(Object.keys(CASES)).toEqual(readdirSync(FOLDER).sort());
});

describe.each(Object.entries(CASES))("%s", (file, { workgroupSize, floats = [], feature, ...job }) => {
  const source = readFileSync(path.join(FOLDER, file), "utf8");
  const run = (code: string) => runCompute(code, { ...job, workgroups: [2] });
  let original: Uint8Array[] | undefined;

  beforeAll(async () => {
    if (!feature || (await gpuFeatures()).includes(feature)) original = await run(source);
  });

  describe.each(["none", "port", "opt", "fast", "min"])("under %s", (passes) => {
    test("keeps its bindings and workgroup size", () => {
      const { bindings, entryPoints } = JSON.parse(compile(source, { passes, to: "reflection" })) as Reflection;
      expect(bindings.map(({ group, binding, kind, buffer }) => [group, binding, buffer?.type ?? kind])).toEqual(
        job.resources.map(({ group = 0, binding, type }) => [group, binding, type]),
      );
      expect(entryPoints).toMatchObject([{ name: "main", stage: "compute", workgroupSize }]);
    });

    test("computes the same", async ({ skip }) => {
      if (!original) return skip(`this browser has no ${feature}`);
      const compiled = await run(compile(source, { passes }));
      original.forEach((expected, at) => {
        const View = floats.includes(at) ? Float32Array : Uint32Array;
        const tolerance = floats.includes(at) ? (passes === "fast" ? 1e-3 : 1e-5) : 0;
        expect(
          mismatches(
            new View(expected.buffer as ArrayBuffer),
            new View(compiled[at]!.buffer as ArrayBuffer),
            tolerance,
          ),
          `resource ${at}`,
        ).toEqual([]);
      });
    });
  });
});
