export interface GlslDrawing {
  /** Width and height; 8 by 8 if absent. */
  size?: [number, number];
  /** A vertex shader. Without `mesh`, its first attribute, if any, gets a triangle that covers the picture. */
  vertex?: string;
  /** Triangles to draw with a depth test: for each attribute by name, its value at each vertex. */
  mesh?: Record<string, number[][]>;
  /** Loose uniforms by name, arrays and matrices flattened. Those not given stay zero. */
  uniforms?: Record<string, number | number[]>;
  /** The bytes of uniform blocks, by block name. */
  blocks?: Record<string, ArrayBufferView>;
  /** RGBA8 pictures for `sampler2D` uniforms, by name: linear filtering, repeating. */
  textures?: Record<string, { size: [number, number]; data: Uint8Array }>;
}

type Gl = WebGL2RenderingContext;

const COVERING_TRIANGLE = [
  [-1, -1],
  [3, -1],
  [-1, 3],
];

function defaultVertex(fragment: string): string {
  const declaration = /^\s*#version 300 es/.test(fragment) ? "#version 300 es\nin" : "attribute";
  return `${declaration} vec2 corner; void main() { gl_Position = vec4(corner, 0.0, 1.0); }`;
}

function link(gl: Gl, vertex: string, fragment: string): WebGLProgram {
  const program = gl.createProgram();
  for (const [stage, source] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, fragment],
  ] as const) {
    const shader = gl.createShader(stage)!;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(`${gl.getShaderInfoLog(shader)}\n${source}`);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program) ?? "cannot link");
  return program;
}

/** The name of the method that sets a uniform of the given type. */
function setterOf(gl: Gl, type: number): string {
  const constants = gl as unknown as Record<string, number>;
  const suffixes = { FLOAT: "fv", INT: "iv", BOOL: "iv", UNSIGNED_INT: "uiv" };
  for (const [scalar, suffix] of Object.entries(suffixes)) {
    const lanes = ["", "_VEC2", "_VEC3", "_VEC4"].findIndex((shape) => constants[scalar + shape] === type) + 1;
    if (lanes) return `uniform${lanes}${suffix}`;
  }
  const shapes = ["2", "3", "4", "2x3", "2x4", "3x2", "3x4", "4x2", "4x3"];
  return `uniformMatrix${shapes.find((shape) => constants[`FLOAT_MAT${shape}`] === type)}fv`;
}

function setUniforms(gl: Gl, program: WebGLProgram, uniforms: GlslDrawing["uniforms"] = {}): void {
  for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); index++) {
    const { name, type } = gl.getActiveUniform(program, index)!;
    const value = uniforms[name.replace(/\[0\]$/, "")];
    if (value === undefined) continue;
    const setter = setterOf(gl, type);
    const transpose = setter.includes("Matrix") ? [false] : [];
    const methods = gl as unknown as Record<string, (...args: unknown[]) => void>;
    methods[setter]!(gl.getUniformLocation(program, name), ...transpose, [value].flat());
  }
}

function bindResources(gl: Gl, program: WebGLProgram, { blocks = {}, textures = {} }: GlslDrawing): void {
  Object.entries(blocks).forEach(([name, data], binding) => {
    const index = gl.getUniformBlockIndex(program, name);
    if (index === gl.INVALID_INDEX) return;
    gl.uniformBlockBinding(program, index, binding);
    gl.bindBufferBase(gl.UNIFORM_BUFFER, binding, gl.createBuffer());
    gl.bufferData(gl.UNIFORM_BUFFER, data, gl.STATIC_DRAW);
  });
  Object.entries(textures).forEach(([name, { size, data }], unit) => {
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, ...size, 0, gl.RGBA, gl.UNSIGNED_BYTE, data);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.uniform1i(gl.getUniformLocation(program, name), unit);
  });
}

/** Returns the number of vertices. */
function bindVertices(gl: Gl, program: WebGLProgram, { mesh }: GlslDrawing): number {
  let count = COVERING_TRIANGLE.length;
  for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_ATTRIBUTES); index++) {
    const { name } = gl.getActiveAttrib(program, index)!;
    const location = gl.getAttribLocation(program, name);
    if (location < 0) continue;
    const values = mesh?.[name] ?? COVERING_TRIANGLE;
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(values.flat()), gl.STATIC_DRAW);
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, values[0]!.length, gl.FLOAT, false, 0, 0);
    count = values.length;
  }
  return count;
}

function attach(gl: Gl, attachment: number, format: number): void {
  const target = gl.createRenderbuffer();
  gl.bindRenderbuffer(gl.RENDERBUFFER, target);
  gl.renderbufferStorage(gl.RENDERBUFFER, format, gl.drawingBufferWidth, gl.drawingBufferHeight);
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, target);
}

/** Draws a GLSL ES 1.00 or 3.00 fragment shader. Returns RGBA floats, top row first. */
export function drawGlsl(fragment: string, drawing: GlslDrawing = {}): Float32Array {
  const [width, height] = drawing.size ?? [8, 8];
  const gl = new OffscreenCanvas(width, height).getContext("webgl2")!;
  try {
    gl.getExtension("EXT_color_buffer_float");
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    attach(gl, gl.COLOR_ATTACHMENT0, gl.RGBA32F);
    if (drawing.mesh) {
      attach(gl, gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT32F);
      gl.enable(gl.DEPTH_TEST);
    }
    const program = link(gl, drawing.vertex ?? defaultVertex(fragment), fragment);
    gl.useProgram(program);
    setUniforms(gl, program, drawing.uniforms);
    bindResources(gl, program, drawing);
    gl.drawArrays(gl.TRIANGLES, 0, bindVertices(gl, program, drawing));
    const bottomUp = new Float32Array(width * height * 4);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, bottomUp);
    const error = gl.getError();
    if (error) throw new Error(`WebGL error 0x${error.toString(16)}`);
    const row = width * 4;
    return bottomUp.map((_, at) => bottomUp[(height - 1 - Math.floor(at / row)) * row + (at % row)]!);
  } finally {
    gl.getExtension("WEBGL_lose_context")?.loseContext();
  }
}
