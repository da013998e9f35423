// Textures on WebGL2.

import { isFloat, levelCount, type Texture, type TextureShape } from "./gpu";

export type Gl = WebGL2RenderingContext;

const POLL_MS = 4;

/** Waits without blocking the page, as a query for the result would. */
export async function until(gl: Gl, isDone: () => boolean): Promise<void> {
  while (!gl.isContextLost() && !isDone()) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  if (gl.isContextLost()) throw new Error("The WebGL context was lost.");
}

function storageOf(gl: Gl, { format }: TextureShape): GLenum {
  const float = gl.getExtension("OES_texture_float_linear") ? gl.RGBA32F : gl.RGBA16F;
  return { bytes: gl.RGBA8, srgb: gl.SRGB8_ALPHA8, sint: gl.RGBA8I, uint: gl.RGBA8UI, half: gl.RGBA16F, float }[format];
}

export class WebGlTexture implements Texture {
  private readonly texture: WebGLTexture;
  private readonly kind: GLenum;
  private readonly framebuffer: WebGLFramebuffer;

  constructor(
    private readonly gl: Gl,
    readonly shape: TextureShape,
  ) {
    const { width, height, layers, view } = shape;
    if (isFloat(shape) && !gl.getExtension("EXT_color_buffer_float"))
      throw new Error("This browser cannot draw to float textures.");
    const kinds: Record<string, GLenum> = {
      cube: gl.TEXTURE_CUBE_MAP,
      "3d": gl.TEXTURE_3D,
      "2d-array": gl.TEXTURE_2D_ARRAY,
    };
    [this.texture, this.kind, this.framebuffer] = [
      gl.createTexture(),
      kinds[view] ?? gl.TEXTURE_2D,
      gl.createFramebuffer(),
    ];
    this.bind();
    if (this.isLayered) gl.texStorage3D(this.kind, levelCount(shape), storageOf(gl, shape), width, height, layers);
    else gl.texStorage2D(this.kind, levelCount(shape), storageOf(gl, shape), width, height);
  }

  bind(): void {
    this.gl.bindTexture(this.kind, this.texture);
  }

  /** Makes one layer the framebuffer. */
  attach(layer: number): void {
    const { gl } = this;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, this.face(layer), this.texture, 0);
  }

  upload(bytes: Uint8ClampedArray<ArrayBuffer>): void {
    const { gl } = this;
    const { width, height, layers, format } = this.shape;
    const channels = format === "sint" || format === "uint" ? gl.RGBA_INTEGER : gl.RGBA;
    const [type, data] = format === "sint" ? [gl.BYTE, new Int8Array(bytes.buffer)] : [gl.UNSIGNED_BYTE, bytes];
    this.bind();
    if (this.isLayered) return gl.texSubImage3D(this.kind, 0, 0, 0, 0, width, height, layers, channels, type, data);
    for (let layer = 0; layer < layers; layer++)
      gl.texSubImage2D(this.face(layer), 0, 0, 0, width, height, channels, type, data, layer * width * height * 4);
  }

  makeMips(): void {
    if (!this.shape.hasMips) return;
    const { gl, shape } = this;
    this.bind();
    // WebGL makes no levels for sRGB, so that has its first alone.
    if (shape.format === "srgb") gl.texParameteri(this.kind, gl.TEXTURE_MAX_LEVEL, 0);
    else gl.generateMipmap(this.kind);
  }

  async read(layer: number): Promise<Uint8ClampedArray<ArrayBuffer> | Float32Array<ArrayBuffer>> {
    const { gl, shape } = this;
    const length = 4 * shape.width * shape.height;
    const [texels, readback] = [
      isFloat(shape) ? new Float32Array(length) : new Uint8ClampedArray(length),
      gl.createBuffer(),
    ];
    this.attach(layer);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, readback);
    gl.bufferData(gl.PIXEL_PACK_BUFFER, texels.byteLength, gl.STREAM_READ);
    gl.readPixels(0, 0, shape.width, shape.height, gl.RGBA, isFloat(shape) ? gl.FLOAT : gl.UNSIGNED_BYTE, 0);
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    await until(gl, () => !fence || gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.SIGNALED);
    gl.deleteSync(fence);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, readback);
    gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, texels);
    gl.deleteBuffer(readback);
    return texels;
  }

  dispose(): void {
    this.gl.deleteFramebuffer(this.framebuffer);
    this.gl.deleteTexture(this.texture);
  }

  private get isLayered(): boolean {
    return this.shape.view === "3d" || this.shape.view === "2d-array";
  }

  private face(layer: number): GLenum {
    return this.shape.view === "cube" ? this.gl.TEXTURE_CUBE_MAP_POSITIVE_X + layer : this.gl.TEXTURE_2D;
  }
}
