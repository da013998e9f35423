// A vertex and a fragment shader with a depth test, in WebGL and, bound through the reflection alone, in WebGPU.
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { cli, drawGlsl, drawWgsl, ROOT, shareThatDiffers, type GlslDrawing } from "../support";
import { picture } from "./data";
import { resourcesFor, type Reflection } from "./reflected";

const FILES = ["scene.vert", "scene.frag"].map((name) => path.join(ROOT, "tests/pair", name));
const [VERTEX, FRAGMENT] = FILES.map((file) => readFileSync(file, "utf8")) as [string, string];

// prettier-ignore
const MESH: Record<string, number[][]> = {
  // Two triangles that pass through each other, one wound each way, and one that crosses the near plane.
  position: [
    [-1.5, -1.2, -1.5], [2.5, -1, -4], [0, 1.7, -2],
    [1.4, -1.1, -1.4], [-2.6, -0.7, -4.5], [-0.3, 1.9, -2.2],
    [-0.6, 0.2, -0.7], [0.1, 0.3, -1.6], [-0.5, 1, -1.3],
  ],
  texcoord: [[0, 0], [1, 0], [0.5, 1], [1, 0], [0, 0.2], [0.3, 1], [0, 0], [1, 0], [0, 1]],
};

// prettier-ignore
const DRAWING: GlslDrawing = {
  size: [64, 48],
  mesh: MESH,
  textures: { paint: picture(0) },
  uniforms: {
    // OpenGL's perspective, from 1 to 5.
    projection: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1.5, -1, 0, 0, -2.5, 0],
    turn: [0.96, 0.28, -0.28, 0.96],
    weights: [1, 0.5, 0.75],
    mirrored: 1,
    tint: [1, 0.8, 0.6],
  },
};

async function shareLostInPort(flags: string[]): Promise<number> {
  const code = cli(["compile", ...FILES, ...flags]);
  const reflection = JSON.parse(cli(["compile", ...FILES, ...flags, "--to", "reflection"])) as Reflection;
  const inputs = reflection.entryPoints.find(({ stage }) => stage === "vertex")!.inputs;
  const mesh = inputs.flatMap(({ name, location, format }) =>
    location === undefined ? [] : [{ location, format: format as GPUVertexFormat, values: MESH[name]! }],
  );
  const resources = resourcesFor(reflection, DRAWING);
  const ported = await drawWgsl(code, { vertex: code, size: DRAWING.size, mesh, resources });
  return shareThatDiffers(await drawGlsl(FRAGMENT, { ...DRAWING, vertex: VERTEX }), ported, 3 / 255);
}

test.each(["none", "port", "opt", "fast", "min"])("the pair draws the same under %s", async (passes) => {
  expect(await shareLostInPort(["--passes", passes])).toBeLessThan(0.01);
});

test.each(["--depth-range=zero-to-one", "--origin=top-left"])("the picture depends on %s", async (flag) => {
  expect(await shareLostInPort([flag])).toBeGreaterThan(0.1);
});
