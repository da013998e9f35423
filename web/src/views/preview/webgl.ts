// Draws GLSL ES 3.00 output. The layout comes from WebGL itself, since the reflection describes the WGSL.

import type { BindingInfo } from "../../client";
import { type Gpu, PICTURE_SIZE, type Pixels, type Program, varyingValue } from "./gpu";
import type { Scene } from "./scene";
import { type Texels, upsideDown } from "./textures";
import { setterOf, type Uniform, type Wiring } from "./uniforms";

type Gl = WebGL2RenderingContext;

const [WIDTH, HEIGHT] = PICTURE_SIZE;
const POLL_MS = 4;
const TARGET_SIZE = /^(iResolution|targetSize)$/;

export function openWebGl(): Gpu | undefined {
  const canvas = Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT });
  const gl = canvas.getContext("webgl2", { antialias: false, depth: false });
  if (!gl) return undefined;
  const lost = new Promise((resolve) => canvas.addEventListener("webglcontextlost", resolve));
  return { name: "WebGL2", format: "glsl", lost, link: (code, wiring) => link(gl, code, wiring) };
}

/** Waits without blocking the page, as a query for the result would. */
async function until(gl: Gl, isDone: () => boolean): Promise<void> {
  while (!gl.isContextLost() && !isDone()) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  if (gl.isContextLost()) throw new Error("The WebGL context was lost.");
}

const INPUT = /(?<=^|[;}\n])\s*((?:flat|smooth|centroid|\s)*)\bin\s+(?:\w+p\s+)?(\w+)\s+(\w+)\s*(?=;)/g;

function vertexShader(fragment: string, yUp: boolean): string {
  const inputs = [...fragment.matchAll(INPUT)];
  const declarations = inputs.map(([, qualifiers, type, name]) => `${qualifiers} out ${type} ${name};`);
  const assignments = inputs.map(
    ([, , type = "", name]) => `${name} = ${type}(${varyingValue(Number(/\d/.exec(type)?.[0] ?? 1), "uv_")});`,
  );
  return `#version 300 es
${declarations.join("\n")}
void main() {
  vec2 corner_ = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  gl_Position = vec4(corner_ * 2.0 - 1.0, 0, 1);
  vec2 uv_ = vec2(corner_.x, ${yUp ? "corner_.y" : "1.0 - corner_.y"});
  ${assignments.join("\n")}
}`;
}

async function link(gl: Gl, code: string, wiring: Wiring): Promise<Program> {
  if (!code.startsWith("#version 300 es"))
    throw new Error("This shader needs more than WebGL2 has, and this browser has no WebGPU.");
  const program = gl.createProgram();
  const stages = [
    [gl.VERTEX_SHADER, vertexShader(code, wiring.yUp)],
    [gl.FRAGMENT_SHADER, code],
  ] as const;
  for (const [stage, text] of stages) {
    const shader = gl.createShader(stage);
    if (!shader) continue;
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    gl.deleteShader(shader);
  }
  gl.linkProgram(program);
  const parallel = gl.getExtension("KHR_parallel_shader_compile");
  await until(gl, () => !parallel || gl.getProgramParameter(program, parallel.COMPLETION_STATUS_KHR) === true);
  if (gl.getProgramParameter(program, gl.LINK_STATUS)) return new WebGlProgram(gl, program, wiring);
  const logs = [
    ...(gl.getAttachedShaders(program) ?? []).map((shader) => gl.getShaderInfoLog(shader)),
    gl.getProgramInfoLog(program),
  ];
  gl.deleteProgram(program);
  throw new Error(logs.join("\n").trim());
}

/** An active uniform, as WebGL reports it. */
interface Slot {
  name: string;
  location: WebGLUniformLocation | null;
  block: number;
  offset: number;
  arrayStride: number;
  matrixStride: number;
}

function slotsOf(gl: Gl, program: WebGLProgram): Slot[] {
  return Array.from({ length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS) as number }, (_, index) => {
    const name = gl.getActiveUniform(program, index)?.name ?? "";
    const query = (what: GLenum): number => (gl.getActiveUniforms(program, [index], what) as number[])[0] ?? 0;
    return {
      name: name.replace(/\[0]$/, ""),
      location: gl.getUniformLocation(program, name),
      block: query(gl.UNIFORM_BLOCK_INDEX),
      offset: query(gl.UNIFORM_OFFSET),
      arrayStride: query(gl.UNIFORM_ARRAY_STRIDE),
      matrixStride: query(gl.UNIFORM_MATRIX_STRIDE),
    };
  });
}

class WebGlProgram implements Program {
  private readonly slots: Slot[];
  private readonly blocks: { buffer: WebGLBuffer; bytes: DataView }[];
  private readonly textures = new Map<string, { texture: WebGLTexture; texels: Texels }>();

  constructor(
    private readonly gl: Gl,
    private readonly program: WebGLProgram,
    private readonly wiring: Wiring,
  ) {
    this.slots = slotsOf(gl, program);
    this.blocks = Array.from(
      { length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORM_BLOCKS) as number },
      (_, block) => {
        gl.uniformBlockBinding(program, block, block);
        const size = gl.getActiveUniformBlockParameter(program, block, gl.UNIFORM_BLOCK_DATA_SIZE) as number;
        return { buffer: gl.createBuffer(), bytes: new DataView(new ArrayBuffer(size)) };
      },
    );
  }

  async draw(scene: Scene): Promise<Pixels> {
    const { gl } = this;
    gl.useProgram(this.program);
    this.slots.forEach((slot) => this.fill(slot, scene));
    this.blocks.forEach(({ buffer, bytes }, block) => {
      gl.bindBufferBase(gl.UNIFORM_BUFFER, block, buffer);
      gl.bufferData(gl.UNIFORM_BUFFER, bytes, gl.DYNAMIC_DRAW);
    });
    gl.clear(gl.COLOR_BUFFER_BIT);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    return this.read();
  }

  dispose(): void {
    this.gl.deleteProgram(this.program);
    for (const { buffer } of this.blocks) this.gl.deleteBuffer(buffer);
    for (const { texture } of this.textures.values()) this.gl.deleteTexture(texture);
  }

  private async read(): Promise<Pixels> {
    const { gl } = this;
    const [readback, rowBytes] = [gl.createBuffer(), WIDTH * 4];
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, readback);
    gl.bufferData(gl.PIXEL_PACK_BUFFER, rowBytes * HEIGHT, gl.STREAM_READ);
    gl.readPixels(0, 0, WIDTH, HEIGHT, gl.RGBA, gl.UNSIGNED_BYTE, 0);
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    await until(gl, () => !fence || gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.SIGNALED);
    gl.deleteSync(fence);
    const bottomUp = new Uint8ClampedArray(rowBytes * HEIGHT);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, readback);
    gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, bottomUp);
    gl.deleteBuffer(readback);
    return upsideDown(bottomUp, WIDTH);
  }

  private fill(slot: Slot, scene: Scene): void {
    const { uniforms, bindings, yUp } = this.wiring;
    // A block's members are reported with the block's name in front.
    const uniform =
      uniforms.find(({ name }) => slot.name === name) ?? uniforms.find(({ name }) => slot.name.endsWith(`.${name}`));
    const unit = bindings.findIndex(
      ({ name, texture }) => texture && (slot.name === name || slot.name.startsWith(`${name}_`)),
    );
    const texture = bindings[unit];
    if (uniform && slot.location) setLoose(this.gl, slot.location, uniform, scene.value(uniform, PICTURE_SIZE, yUp));
    else if (uniform) this.setInBlock(slot, uniform, scene.value(uniform, PICTURE_SIZE, yUp));
    else if (texture) this.bindTexture(slot, unit, texture, scene.texels(texture, yUp));
    // What the WGSL has no counterpart of: the size with which the GLSL of a top-down source flips y.
    else if (TARGET_SIZE.test(slot.name)) this.gl.uniform3f(slot.location, WIDTH, HEIGHT, 1);
  }

  private setInBlock({ block, offset, arrayStride, matrixStride }: Slot, uniform: Uniform, value: number[]): void {
    const { rows, columns } = uniform.member;
    value.forEach((number, lane) => {
      const [element, column] = [Math.floor(lane / (rows * columns)), Math.floor(lane / rows) % columns];
      this.blocks[block]?.bytes[setterOf(uniform)](
        offset + element * arrayStride + column * matrixStride + (lane % rows) * 4,
        number,
        true,
      );
    });
  }

  private bindTexture({ location }: Slot, unit: number, info: BindingInfo, texels: Texels): void {
    const { gl } = this;
    const targets: Record<string, GLenum> = {
      cube: gl.TEXTURE_CUBE_MAP,
      "3d": gl.TEXTURE_3D,
      "2d-array": gl.TEXTURE_2D_ARRAY,
    };
    const target = targets[info.texture?.viewDimension ?? ""] ?? gl.TEXTURE_2D;
    const known = this.textures.get(info.name);
    const texture = known?.texture ?? gl.createTexture();
    gl.uniform1i(location, unit);
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(target, texture);
    if (known?.texels !== texels) upload(gl, target, texels);
    this.textures.set(info.name, { texture, texels });
  }
}

function setLoose(
  gl: Gl,
  location: WebGLUniformLocation,
  { member: { scalar, rows, columns } }: Uniform,
  value: number[],
): void {
  if (columns > 1) {
    gl[`uniformMatrix${columns === rows ? rows : `${columns}x${rows}`}fv` as "uniformMatrix4fv"](
      location,
      false,
      value,
    );
  } else {
    gl[`uniform${rows}${scalar === "f32" ? "f" : scalar === "u32" ? "ui" : "i"}v` as "uniform4fv"](location, value);
  }
}

function upload(gl: Gl, target: GLenum, { width, height, layers, data }: Texels): void {
  const layerBytes = width * height * 4;
  const face = (at: GLenum, layer: number): void =>
    gl.texImage2D(at, 0, gl.RGBA8, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, data, layer * layerBytes);
  if (target === gl.TEXTURE_2D) face(target, 0);
  else if (target === gl.TEXTURE_CUBE_MAP)
    for (let layer = 0; layer < layers; layer++) face(gl.TEXTURE_CUBE_MAP_POSITIVE_X + layer, layer);
  else gl.texImage3D(target, 0, gl.RGBA8, width, height, layers, 0, gl.RGBA, gl.UNSIGNED_BYTE, data);
  gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
}
