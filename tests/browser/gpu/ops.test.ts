// The interpreter, and so constant folding, against Chromium: op by op, for the whole op table.
import { readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { catalog, initSync } from "../../../web/wasm/shaderlens";
import { cli, compile, drawWgsl, gpuFeatures, ROOT, runCompute, type Resource } from "../support";
import { mismatches, numbers, words } from "./data";
import { FLOAT_OPS, FRAGMENT_OPS, GLSL_IDIOMS, GLSL_OPS, INTEGER_OPS, SUBGROUP_OPS } from "./operands";

/** Above what WGSL allows a sine, and far below any mistake in a formula. */
const TOLERANCE = 1e-3;
/** Texture units weigh texels in steps of 1/256. */
const FILTER_TOLERANCE = 1e-2;
const INVOCATIONS = 64;
const WORDS = words(8 * INVOCATIONS);
const NUMBERS = numbers(12 * INVOCATIONS);

const body = (code: string, type: string) => (code.includes("return") ? code : `return ${type}(${code});`);

function interpret(source: string, ...flags: string[]): string {
  return cli(["run", "-", "--from", "wgsl", "--passes", "none", ...flags], source);
}

/** Operands that never reach their op would agree for nothing. */
function expectOp(source: string, op: string): void {
  const exercise = compile(source, { passes: "none", to: "ir" })
    .split(/^fn @exercise\(/m)[1]!
    .split(/^}/m)[0];
  expect(exercise).toMatch(new RegExp(`(= |^ +)${op}\\b`, "m"));
}

function computeShader(code: string, type: string, invocations: number): string {
  return `${/subgroup|quad/.test(code) ? "enable subgroups;" : ""}
    @group(0) @binding(0) var<storage> words: array<vec4u>;
    @group(0) @binding(1) var<storage> numbers: array<vec4f>;
    @group(0) @binding(2) var<storage, read_write> results: array<${type}, ${invocations}>;
    @group(0) @binding(3) var canvas: texture_storage_2d<r32float, read_write>;
    var<workgroup> cells: array<atomic<u32>, ${invocations}>;
    var<workgroup> tile: array<vec4u, ${invocations}>;
    fn exercise_helper(x: vec4u) -> vec4u { return x * x; }
    fn exercise(lane: u32, a: vec4f, b: vec4f, c: vec4f, unit: vec4f, positive: vec4f, m: mat4x4f,
                u: vec4u, v: vec4u, i: vec4i, j: vec4i, small: vec4u) -> ${type} {
      ${body(code, type)}
    }
    @compute @workgroup_size(${invocations}) fn main(@builtin(local_invocation_index) lane: u32) {
      let a = numbers[lane]; let b = numbers[lane + 64]; let c = numbers[lane + 128];
      let u = words[lane]; let v = words[lane + 64];
      let m = mat4x4f(a, b, c, a.wzxy);
      results[lane] = exercise(lane, a, b, c, c / 4.125, abs(b) + 0.25, m, u, v, vec4i(u), vec4i(v), v % 5);
    }`;
}

async function compareCompute(op: string, code: string, type: "vec4f" | "vec4u", invocations: number): Promise<void> {
  const source = computeShader(code, type, invocations);
  expectOp(source, op);
  const View = type === "vec4f" ? Float32Array : Uint32Array;
  const interpreted = new View(4 * invocations);
  const values = [`words=${WORDS.join()}`, `numbers=${NUMBERS.join()}`, "results=0"];
  const changes = interpret(source, ...values.flatMap((value) => ["--set", value])).matchAll(
    /^results\[(\d+)\]\.(.) = (.*)/gm,
  );
  for (const [, row, lane, value] of changes) interpreted[4 * Number(row) + "xyzw".indexOf(lane!)] = Number(value);
  const [, , results] = await runCompute(source, {
    resources: [
      { binding: 0, type: "read-only-storage", data: WORDS },
      { binding: 1, type: "read-only-storage", data: NUMBERS },
      { binding: 2, type: "storage", data: new View(4 * invocations) },
      {
        binding: 3,
        type: "storage-texture",
        access: "read-write",
        format: "r32float",
        size: [INVOCATIONS, 1],
        data: new Float32Array(INVOCATIONS),
      },
    ],
  });
  expect(mismatches(new View(results!.buffer as ArrayBuffer), interpreted, type === "vec4f" ? TOLERANCE : 0)).toEqual(
    [],
  );
}

function fragmentShader(code: string): string {
  return `
    @group(0) @binding(0) var image: texture_2d<f32>;
    @group(0) @binding(1) var layers: texture_2d_array<f32>;
    @group(0) @binding(2) var depth: texture_depth_2d;
    @group(0) @binding(3) var multisampled: texture_multisampled_2d<f32>;
    @group(0) @binding(4) var linear: sampler;
    @group(0) @binding(5) var less: sampler_comparison;
    fn exercise(pixel: vec2i, uv: vec2f, curved: vec4f, flat: vec4f) -> vec4f {
      ${body(code, "vec4f")}
    }
    @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
      let flat = at.x * vec4(1, -2, 0, 0.5) + at.y * vec4(3, 1, -1, 0);
      return exercise(vec2i(at.xy), at.xy * 0.171875 - 0.25, flat * at.x * at.y, flat);
    }`;
}

const interpretPicture = (source: string, size: string) =>
  interpret(source, "--size", size).trim().split(/\s+/).map(Number);

/** Textures that hold what the interpreter's do, as it tells itself. */
function textures(): Resource[] {
  const [side, count] = [64, 4];
  const dump = fragmentShader(`textureLoad(layers, pixel % ${side}, pixel.y / ${side}, 0)`);
  const texels = Uint8Array.from(interpretPicture(dump, `${side}x${side * count}`), (value) => Math.round(255 * value));
  const depths = Uint16Array.from({ length: side * side }, (_, at) => 257 * texels[4 * at]!);
  const sampler = {
    compare: "less",
    minFilter: "linear",
    magFilter: "linear",
    addressModeU: "repeat",
    addressModeV: "repeat",
  } as const;
  return [
    { binding: 0, type: "texture", size: [side, side], data: texels.slice(0, 4 * side * side) },
    { binding: 1, type: "texture", dimension: "2d-array", size: [side, side, count], data: texels },
    { binding: 2, type: "texture", format: "depth16unorm", sampleType: "depth", size: [side, side], data: depths },
    { binding: 3, type: "multisampled-texture" },
    { binding: 4, type: "sampler" },
    { binding: 5, type: "sampler", sampler },
  ];
}

test("every op in the table has operands", () => {
  initSync({ module: readFileSync(path.join(ROOT, "web/wasm/shaderlens_bg.wasm")) });
  // WGSL has no fence for Chromium to run; glslang is given those.
  const table = catalog().ops.filter(
    ({ name, registry, kind }) => registry === "core" && kind !== "fragment" && !name.endsWith("fence"),
  );
  const listed = { ...FLOAT_OPS, ...INTEGER_OPS, ...SUBGROUP_OPS, ...FRAGMENT_OPS, ...GLSL_OPS };
  expect(table.length).toBeGreaterThan(150);
  expect(table.map(({ name }) => name).filter((name) => !(name in listed))).toEqual([]);
});

test.each(Object.entries(FLOAT_OPS))("%s on floats", (op, code) => compareCompute(op, code, "vec4f", INVOCATIONS));

test.each(Object.entries(INTEGER_OPS))("%s on integers", (op, code) => compareCompute(op, code, "vec4u", INVOCATIONS));

test.for(Object.entries(SUBGROUP_OPS))("%s", async ([op, code], { skip }) => {
  skip(!(await gpuFeatures()).includes("subgroups"), "this browser has no subgroups");
  await compareCompute(op, code, "vec4u", 4);
});

describe("in a fragment shader", () => {
  let resources: Resource[];
  beforeAll(() => void (resources = textures()));

  test.each(Object.entries(FRAGMENT_OPS))("%s", async (op, code) => {
    const source = fragmentShader(code);
    expectOp(source, op);
    const drawn = await drawWgsl(source, { resources });
    expect(mismatches(drawn, interpretPicture(source, "8x8"), FILTER_TOLERANCE)).toEqual([]);
    // No shader in tests/compute can have these ops, so their way through the printer is tested here.
    expect(await drawWgsl(compile(source), { resources })).toEqual(drawn);
  });

  test.each(Object.entries({ ...GLSL_OPS, ...GLSL_IDIOMS }))("%s, from GLSL", async (name, code) => {
    // Without a version it has WebGL's rules and every function.
    const source = `precision highp float;
      layout(binding = 1) uniform highp sampler2DArray layers;
      out vec4 c;
      void main() { vec2 p = gl_FragCoord.xy; ${code} }`;
    const flags = { from: "glsl", origin: "top-left", passes: "none" };
    if (name in GLSL_OPS) expect(compile(source, { ...flags, to: "ir" })).toContain(name);
    const wgsl = compile(source, flags);
    const bindingOf = (variable: string) => Number(new RegExp(`@binding\\((\\d+)\\) var ${variable}:`).exec(wgsl)![1]);
    const bound = [
      { ...resources[1]!, binding: bindingOf("layers") },
      { ...resources[4]!, binding: bindingOf("layers_sampler") },
    ];
    const options = Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, value]);
    const expected = cli(["run", "-", "--size", "8x8", ...options], source)
      .trim()
      .split(/\s+/)
      .map(Number);
    expect(mismatches(await drawWgsl(wgsl, { resources: bound }), expected, FILTER_TOLERANCE)).toEqual([]);
  });
});
