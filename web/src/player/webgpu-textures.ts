// Textures on WebGPU, which has no call that makes mip levels.

import { levelCount, type Texture, type TextureShape } from "./gpu";

export function formatOn({ features }: GPUDevice, format: TextureShape["format"]): GPUTextureFormat {
  const formats: Record<typeof format, GPUTextureFormat> = {
    bytes: "rgba8unorm",
    srgb: "rgba8unorm-srgb",
    sint: "rgba8sint",
    uint: "rgba8uint",
    half: "rgba16float",
    float: features.has("float32-filterable") ? "rgba32float" : "rgba16float",
  };
  return formats[format];
}

const BLIT = `override flips = false;
@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;

struct Corner {
  @builtin(position) position: vec4f,
  @location(0) uv: vec2f,
}

@vertex fn corner(@builtin(vertex_index) index: u32) -> Corner {
  let at = vec2f(vec2u(index & 1, index >> 1)) * 2;
  return Corner(vec4f(at * 2 - 1, 0, 1), vec2f(at.x, select(1 - at.y, at.y, flips)));
}

@fragment fn copy(corner: Corner) -> @location(0) vec4f {
  return textureSampleLevel(image, linear, corner.uv, 0);
}`;

/** Stretches one texture over another. */
export class Blitter {
  private readonly pipelines = new Map<string, GPURenderPipeline>();

  constructor(private readonly device: GPUDevice) {}

  copy(from: GPUTextureView, to: GPUTextureView, format: GPUTextureFormat, flips = false): void {
    const { device } = this;
    const pipeline = this.pipeline(format, flips);
    const sampler = device.createSampler({ minFilter: "linear", magFilter: "linear" });
    const entries = [from, sampler].map((resource, binding) => ({ binding, resource }));
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view: to, loadOp: "clear", storeOp: "store" }] });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  private pipeline(format: GPUTextureFormat, flips: boolean): GPURenderPipeline {
    const key = `${format} ${flips}`;
    let pipeline = this.pipelines.get(key);
    if (!pipeline) {
      const module = this.device.createShaderModule({ code: BLIT });
      pipeline = this.device.createRenderPipeline({
        layout: "auto",
        vertex: { module, constants: { flips: Number(flips) } },
        fragment: { module, targets: [{ format }] },
      });
      this.pipelines.set(key, pipeline);
    }
    return pipeline;
  }
}

/** WebGPU copies rows in steps of this many bytes. */
const ROW_ALIGNMENT = 256;

export class WebGpuTexture implements Texture {
  private readonly texture: GPUTexture;

  constructor(
    private readonly device: GPUDevice,
    private readonly blitter: Blitter,
    readonly shape: TextureShape,
  ) {
    const { width, height, layers, view } = shape;
    const { TEXTURE_BINDING, COPY_DST, COPY_SRC, RENDER_ATTACHMENT } = GPUTextureUsage;
    const dimension = view === "1d" || view === "3d" ? view : "2d";
    this.texture = device.createTexture({
      size: [width, height, layers],
      dimension,
      format: formatOn(device, shape.format),
      mipLevelCount: levelCount(shape),
      usage: TEXTURE_BINDING | COPY_DST | COPY_SRC | (dimension === "2d" ? RENDER_ATTACHMENT : 0),
    });
  }

  view(withMips: boolean): GPUTextureView {
    return this.texture.createView({ dimension: this.shape.view, ...(!withMips && { mipLevelCount: 1 }) });
  }

  level(baseMipLevel: number, baseArrayLayer: number): GPUTextureView {
    return this.texture.createView({
      dimension: "2d",
      baseMipLevel,
      mipLevelCount: 1,
      baseArrayLayer,
      arrayLayerCount: 1,
    });
  }

  upload(bytes: Uint8ClampedArray<ArrayBuffer>): void {
    const { width, height, layers } = this.shape;
    const layout = { bytesPerRow: 4 * width, rowsPerImage: height };
    this.device.queue.writeTexture({ texture: this.texture }, bytes, layout, [width, height, layers]);
  }

  makeMips(): void {
    for (let level = 1; level < this.texture.mipLevelCount; level++) {
      for (let layer = 0; layer < this.shape.layers; layer++)
        this.blitter.copy(this.level(level - 1, layer), this.level(level, layer), this.texture.format);
    }
  }

  async read(layer: number): Promise<Uint8ClampedArray<ArrayBuffer> | Float32Array<ArrayBuffer>> {
    const { device, texture } = this;
    const { width, height, format } = texture;
    const channelBytes = format === "rgba32float" ? 4 : format === "rgba16float" ? 2 : 1;
    const rowBytes = 4 * channelBytes * width;
    const bytesPerRow = Math.ceil(rowBytes / ROW_ALIGNMENT) * ROW_ALIGNMENT;
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const buffer = device.createBuffer({ size: bytesPerRow * height, usage });
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture, origin: [0, 0, layer] }, { buffer, bytesPerRow }, [width, height]);
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(GPUMapMode.READ);
    const [padded, bytes] = [new Uint8Array(buffer.getMappedRange()), new Uint8ClampedArray(rowBytes * height)];
    for (let row = 0; row < height; row++)
      bytes.set(padded.subarray(row * bytesPerRow, row * bytesPerRow + rowBytes), row * rowBytes);
    buffer.destroy();
    if (channelBytes === 1) return bytes;
    return channelBytes === 4 ? new Float32Array(bytes.buffer) : new Float32Array(new Float16Array(bytes.buffer));
  }

  dispose(): void {
    this.texture.destroy();
  }
}
