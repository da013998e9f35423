// The host's code keeps working: the bind groups that fit a shader fit its output under every preset.
import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { bindingErrors, cli, ROOT } from "../support";
import type { Reflection } from "./reflected";

const PRESETS = ["none", "port", "opt", "fast", "min"];

const SHADERS = [
  "host/phony-binding.wgsl",
  "host/dead-uses.wgsl",
  "host/features.wgsl",
  "host/depth-sampler.wgsl",
  "host/sample-types.wgsl",
  "host/preset-moves-binding.frag",
  "host/linked.vert host/linked.frag",
  "host/narrowed.slir",
  "pair/scene.vert pair/scene.frag",
  "spirv/blocks.vert.spv",
  "spirv/specialized.comp.spv",
];

const compiled = (files: string, passes: string, to = "wgsl") =>
  cli(["compile", ...files.split(" ").map((file) => `tests/${file}`), "--passes", passes, "--to", to]);
const reflected = (files: string) => JSON.parse(compiled(files, "port", "reflection")) as Reflection;
const original = (file: string) => readFileSync(path.join(ROOT, "tests", file), "utf8");

describe.each(["auto", "explicit"] as const)("with an %s layout", (layout) => {
  test.each(SHADERS)("%s and its outputs take the same bind groups", async (files) => {
    const reflection = reflected(files);
    if (files.endsWith(".wgsl")) expect(await bindingErrors(original(files), reflection, layout)).toEqual([]);
    for (const passes of PRESETS)
      expect(await bindingErrors(compiled(files, passes), reflection, layout), passes).toEqual([]);
  });
});

test("a bind group is refused once a mention is gone", async () => {
  const file = "host/phony-binding.wgsl";
  const code = compiled(file, "opt").replace("_ = picture;", "");
  expect(await bindingErrors(code, reflected(file), "auto")).toHaveLength(1);
});

test("a shader is refused without the features that its reflection lists", async () => {
  const file = "host/features.wgsl";
  expect(await bindingErrors(compiled(file, "opt"), { ...reflected(file), features: [] }, "auto")).toHaveLength(1);
});
