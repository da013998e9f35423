// Draws GLSL ES 3.00 output. The layout comes from WebGL itself, since the reflection describes the WGSL.

import { type Draw, type Gpu, type Program, type Sampled, type Shader, varyingValue } from "./gpu";
import { dataFor, type Mesh } from "./meshes";
import { type Gl, until, WebGlTexture } from "./webgl-textures";
import { locationsOf, setterOf, type Uniform, type Wiring } from "./wiring";

const TARGET_SIZE = /^(iResolution|targetSize)$/;

export function openWebGl(canvas = document.createElement("canvas")): Gpu | undefined {
  const gl = canvas.getContext("webgl2", { antialias: false, depth: false, alpha: false });
  if (!gl) return undefined;
  return {
    name: "WebGL2",
    format: "glsl",
    lost: new Promise((resolve) => canvas.addEventListener("webglcontextlost", resolve)),
    createTexture: (shape) => new WebGlTexture(gl, shape),
    link: (shader) => link(gl, shader),
    checked: (work) => new Promise((resolve) => resolve(work())),
    drawsBottomUp: ({ yUp, drawsToTexture }) => yUp || !drawsToTexture,
    present(texture, isBottomUp) {
      const [bottom, top] = isBottomUp ? [0, canvas.height] : [canvas.height, 0];
      const { width, height } = texture.shape;
      (texture as WebGlTexture).attach(0);
      gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, null);
      gl.blitFramebuffer(0, 0, width, height, 0, bottom, canvas.width, top, gl.COLOR_BUFFER_BIT, gl.NEAREST);
    },
  };
}

const INPUT = /(?<=^|[;}\n])\s*((?:flat|smooth|centroid|\s)*)\bin\s+(?:\w+p\s+)?(\w+)\s+(\w+)\s*(?=;)/g;

function coveringShader(fragment: string, { yUp, drawsToTexture }: Wiring): string {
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
  vec2 uv_ = vec2(corner_.x, ${yUp || drawsToTexture ? "corner_.y" : "1.0 - corner_.y"});
  ${assignments.join("\n")}
}`;
}

async function link(gl: Gl, { code, vertexCode, wiring }: Shader): Promise<Program> {
  if (!code.startsWith("#version 300 es"))
    throw new Error("This shader needs more than WebGL2 has, and this browser has no WebGPU.");
  const program = gl.createProgram();
  const stages = [
    [gl.VERTEX_SHADER, vertexCode ?? coveringShader(code, wiring)],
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
  private readonly samplers = new Map<number, WebGLSampler>();
  private readonly vertices: WebGLVertexArrayObject;
  private readonly depth: WebGLRenderbuffer;
  private attributes: WebGLBuffer[] = [];
  private mesh: Mesh | undefined;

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
    [this.vertices, this.depth] = [gl.createVertexArray(), gl.createRenderbuffer()];
  }

  draw(draw: Draw): void {
    const { gl, wiring } = this;
    const { width, height } = draw.target.shape;
    gl.useProgram(this.program);
    this.slots.forEach((slot) => this.fill(slot, draw));
    this.blocks.forEach(({ buffer, bytes }, block) => {
      gl.bindBufferBase(gl.UNIFORM_BUFFER, block, buffer);
      gl.bufferData(gl.UNIFORM_BUFFER, bytes, gl.DYNAMIC_DRAW);
    });
    gl.bindVertexArray(this.vertices);
    if (draw.mesh !== this.mesh) this.feed(draw.mesh);
    (draw.target as WebGlTexture).attach(draw.layer);
    gl.viewport(0, 0, width, height);
    if (wiring.vertex) {
      gl.bindRenderbuffer(gl.RENDERBUFFER, this.depth);
      gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT24, width, height);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, this.depth);
      gl.enable(gl.DEPTH_TEST);
      gl.depthFunc(gl.LEQUAL);
    }
    gl.clear(gl.DEPTH_BUFFER_BIT | (draw.clears ? gl.COLOR_BUFFER_BIT : 0));
    gl.drawArrays(gl.TRIANGLES, 0, wiring.vertex ? draw.mesh.count : 3);
    gl.disable(gl.DEPTH_TEST);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, null);
  }

  dispose(): void {
    const { gl } = this;
    gl.deleteProgram(this.program);
    gl.deleteVertexArray(this.vertices);
    gl.deleteRenderbuffer(this.depth);
    for (const buffer of [...this.attributes, ...this.blocks.map((block) => block.buffer)]) gl.deleteBuffer(buffer);
    for (const sampler of this.samplers.values()) gl.deleteSampler(sampler);
  }

  private feed(mesh: Mesh): void {
    const { gl } = this;
    this.mesh = mesh;
    for (const buffer of this.attributes) gl.deleteBuffer(buffer);
    this.attributes = locationsOf(this.wiring.vertex?.inputs ?? []).map((input) => {
      const [buffer, { location = 0, format = "" }] = [gl.createBuffer(), input];
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, dataFor(input, mesh), gl.STATIC_DRAW);
      gl.enableVertexAttribArray(location);
      if (format.startsWith("float")) gl.vertexAttribPointer(location, 4, gl.FLOAT, false, 0, 0);
      else gl.vertexAttribIPointer(location, 4, format.startsWith("uint") ? gl.UNSIGNED_INT : gl.INT, 0, 0);
      return buffer;
    });
  }

  private fill(slot: Slot, draw: Draw): void {
    const { uniforms } = this.wiring;
    // A block's members are reported with the block's name in front.
    const uniform =
      uniforms.find(({ name }) => slot.name === name) ?? uniforms.find(({ name }) => slot.name.endsWith(`.${name}`));
    // A texture that has a sampler of its own in the source is named after both.
    const names = [...draw.textures.keys()];
    const texture = names.find((name) => slot.name === name) ?? names.find((name) => slot.name.startsWith(`${name}_`));
    const sampled = draw.textures.get(texture ?? "");
    if (uniform && slot.location) setLoose(this.gl, slot.location, uniform, draw.valueOf(uniform));
    else if (uniform) this.setInBlock(slot, uniform, draw.valueOf(uniform));
    else if (sampled) this.bindTexture(slot, names.indexOf(texture ?? ""), sampled);
    // What the WGSL has no counterpart of: the size with which the GLSL of a top-down source flips y.
    else if (TARGET_SIZE.test(slot.name))
      this.gl.uniform3f(slot.location, draw.target.shape.width, draw.target.shape.height, 1);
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

  private bindTexture({ location }: Slot, unit: number, { texture, filter, wrap }: Sampled): void {
    const { gl } = this;
    const sampler = this.samplers.get(unit) ?? gl.createSampler();
    this.samplers.set(unit, sampler);
    const isNearest = filter === "nearest" || texture.shape.format.endsWith("int");
    const near = isNearest ? gl.NEAREST : gl.LINEAR;
    const far = filter === "mipmap" && texture.shape.hasMips ? gl.LINEAR_MIPMAP_LINEAR : near;
    gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, near);
    gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, far);
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R])
      gl.samplerParameteri(sampler, axis, wrap === "clamp" ? gl.CLAMP_TO_EDGE : gl.REPEAT);
    gl.uniform1i(location, unit);
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindSampler(unit, sampler);
    (texture as WebGlTexture).bind();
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
