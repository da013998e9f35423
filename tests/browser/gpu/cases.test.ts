// Each shader in tests/cases shows one kind of fault that shader compilers have had. Its first line gives its colour.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { compile, drawGlsl, drawWgsl, ROOT, type GlslDrawing } from "../support";
import { mismatches, picture } from "./data";
import { resourcesFor, type Reflection } from "./reflected";

const FOLDER = path.join(ROOT, "tests/cases");
const SIDE = 4;
const DRAWING: GlslDrawing = {
  size: [SIDE, SIDE],
  uniforms: { iResolution: [SIDE, SIDE, 1], iTime: 7.25 },
  textures: { iChannel0: picture(0) },
};

describe.each(readdirSync(FOLDER))("%s", (file) => {
  const source = readFileSync(path.join(FOLDER, file), "utf8");
  const colour = /^\/\/ expect: (.*)/.exec(source)![1]!.split(" ").map(Number);
  const expected = Array.from({ length: SIDE * SIDE }, () => colour).flat();

  describe.each(["none", "port", "opt"])("under %s", (passes) => {
    test("has its colour in WGSL", async () => {
      const reflection = JSON.parse(compile(source, { passes, to: "reflection" })) as Reflection;
      const resources = resourcesFor(reflection, DRAWING);
      const drawn = await drawWgsl(compile(source, { passes }), { size: DRAWING.size, resources });
      expect(mismatches(expected, drawn, 1e-3)).toEqual([]);
    });

    test("has its colour in GLSL", async () => {
      const drawn = await drawGlsl(compile(source, { passes, to: "glsl" }), DRAWING);
      expect(mismatches(expected, drawn, 1e-3)).toEqual([]);
    });
  });
});
