// Vulkan's GLSL and SPIR-V, as WGSL in Chromium.
import { readdirSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { cli, ROOT, runCompute, wgslErrors, type Resource } from "../support";
import { words } from "./data";

const FILES = readdirSync(path.join(ROOT, "tests/spirv")).filter((file) => file !== "README.md");

describe.each(["none", "port", "opt", "min"])("under %s", (passes) => {
  const wgsl = (file: string) => cli(["compile", `tests/${file}`, "--passes", passes]);
  const lastBuffer = async (file: string, resources: Resource[], constants?: Record<string, number>) => {
    const contents = await runCompute(wgsl(file), { resources, constants });
    return [...new Int32Array(contents.at(-1)!.buffer)];
  };

  test.each(FILES)("%s is valid WGSL", async (file) => {
    expect(await wgslErrors(wgsl(`spirv/${file}`))).toEqual([]);
  });

  test("a binary computes what its source does", async () => {
    const resources: Resource[] = [
      { binding: 0, type: "read-only-storage", data: words(8) },
      { binding: 1, type: "storage", data: new Uint32Array(128) },
    ];
    const expected = await lastBuffer("spirv/integers.comp", resources);
    expect(expected.filter((_, at) => at % 16 === 12)).toEqual([36, 33, 33, 3, 99, 36, 33, 33]);
    expect(await lastBuffer("spirv/integers.comp.spv", resources)).toEqual(expected);
    expect(await lastBuffer("spirv/integers.optimized.spv", resources)).toEqual(expected);
  });

  test.each(["specialized.comp", "specialized.comp.spv"])("a pipeline sets the constants of %s", async (file) => {
    const resources: Resource[] = [{ binding: 0, type: "storage", data: new Uint32Array(2) }];
    expect(await lastBuffer(`spirv/${file}`, resources)).toEqual([7, 20]);
    expect(await lastBuffer(`spirv/${file}`, resources, { 1: 5, 2: 0 })).toEqual([-5, 20]);
  });

  test("an invocation can return before a barrier", async () => {
    const resources: Resource[] = [{ binding: 0, type: "storage", data: new Uint32Array(4) }];
    expect(await lastBuffer("barriers/early-exit.comp", resources)).toEqual([206, 306, 406, 3]);
  });
});
