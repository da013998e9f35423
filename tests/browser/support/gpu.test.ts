// The other tests compare two results from these helpers, which proves nothing if both are blank.
import { expect, test } from "vitest";
import { drawGlsl, drawWgsl, runCompute, shareThatDiffers, wgslErrors, wrapShadertoy } from ".";

test("a compute shader reads and writes its resources", async () => {
  const code = `
    @group(0) @binding(0) var<uniform> scale: u32;
    @group(1) @binding(2) var<storage, read_write> data: array<u32>;
    @group(1) @binding(3) var picture: texture_storage_2d<r32uint, write>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
      data[id.x] *= scale;
      textureStore(picture, vec2(0, id.x), vec4(id.x + 7));
    }`;
  const [, data, picture] = await runCompute(code, {
    workgroups: [2],
    resources: [
      { binding: 0, type: "uniform", data: Uint32Array.of(3) },
      { group: 1, binding: 2, type: "storage", data: Uint32Array.of(5, 6) },
      { group: 1, binding: 3, type: "storage-texture", format: "r32uint", size: [1, 2], data: new Uint32Array(2) },
    ],
  });
  expect([...new Uint32Array(data!.buffer)]).toEqual([15, 18]);
  expect([...new Uint32Array(picture!.buffer)]).toEqual([7, 8]);
});

test("both APIs give the top row first", async () => {
  const toy = "void mainImage(out vec4 c, vec2 p) { c = vec4(p, iTime, texture(iChannel0, p).g); }";
  const textures = { iChannel0: { size: [1, 1] as [number, number], data: Uint8Array.of(0, 255, 0, 0) } };
  const webgl = await drawGlsl(wrapShadertoy(toy), { size: [1, 2], uniforms: { iTime: 3 }, textures });
  const webgpu = await drawWgsl(
    "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f { return vec4f(p.xy, 3, 1); }",
    { size: [1, 2] },
  );
  expect([...webgl]).toEqual([0.5, 1.5, 3, 1, 0.5, 0.5, 3, 1]);
  expect([...webgpu]).toEqual([0.5, 0.5, 3, 1, 0.5, 1.5, 3, 1]);
  expect(shareThatDiffers(webgl, webgpu)).toBe(1);
});

test("invalid shaders are errors", async () => {
  expect(await wgslErrors("fn f() { missing(); }")).toEqual([expect.stringContaining("1:10")]);
  await expect(drawWgsl("nonsense")).rejects.toThrow(/nonsense/);
  await expect(drawGlsl("nonsense")).rejects.toThrow(/syntax error/);
});
