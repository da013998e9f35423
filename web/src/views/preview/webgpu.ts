// Draws WGSL output, bound through its reflection alone.

import type { BindingInfo } from "../../client";
import { type Gpu, PICTURE_SIZE, type Pixels, type Program, varyingValue } from "./gpu";
import type { Scene } from "./scene";
import { takesPicture, type Texels } from "./textures";
import { bufferSize, setterOf, type Wiring } from "./uniforms";

const [WIDTH, HEIGHT] = PICTURE_SIZE;

export async function openWebGpu(): Promise<Gpu | undefined> {
  const adapter = await (navigator as Partial<Navigator>).gpu?.requestAdapter();
  if (!adapter) return undefined;
  const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] as GPUFeatureName[] });
  return { name: "WebGPU", format: "wgsl", lost: device.lost, link: (code, wiring) => link(device, code, wiring) };
}

/** One triangle over the whole target, with a value for each of the fragment shader's inputs. */
export function vertexShader({ entry, yUp }: Wiring): string {
  const inputs = entry.inputs.filter(({ location }) => location !== undefined);
  const members = inputs.map(
    ({ location, interpolation = "perspective", sampling = "center", type }, index) =>
      `  @location(${location}) @interpolate(${interpolation}, ${sampling}) input${index}: ${type},\n`,
  );
  const values = inputs.map(({ type }) => {
    const lanes = Number(/^vec(\d)/.exec(type)?.[1] ?? 1);
    return `, ${type}(${lanes > 1 ? `vec${lanes}f` : "f32"}(${varyingValue(lanes, "uv")}))`;
  });
  return `struct Corner {
  @builtin(position) position: vec4f,
${members.join("")}}

@vertex fn corner(@builtin(vertex_index) index: u32) -> Corner {
  let at = vec2f(vec2u(index & 1, index >> 1)) * 2;
  let uv = vec2f(at.x, ${yUp ? "at.y" : "1 - at.y"});
  return Corner(vec4f(at * 2 - 1, 0, 1)${values.join("")});
}`;
}

export function samplerDescriptor({ sampler }: BindingInfo): GPUSamplerDescriptor {
  const repeat = { addressModeU: "repeat", addressModeV: "repeat", addressModeW: "repeat" } as const;
  if (sampler?.type === "comparison") return { compare: "less" };
  const filter = sampler?.type === "non-filtering" ? "nearest" : "linear";
  return { minFilter: filter, magFilter: filter, ...repeat };
}

const SAMPLED_FORMATS: Record<string, GPUTextureFormat> = {
  sint: "rgba8sint",
  uint: "rgba8uint",
  depth: "depth32float",
};

/** A texture that suits a binding, and the view to take of it. */
export function textureDescriptors(
  { texture, storageTexture }: BindingInfo,
  texels: Texels,
): [GPUTextureDescriptor, GPUTextureViewDescriptor] {
  const view = ((texture ?? storageTexture)?.viewDimension ?? "2d") as GPUTextureViewDimension;
  // GPUTextureUsage is not defined in browsers that can only export a page.
  const [COPY_DST, TEXTURE_BINDING, STORAGE_BINDING, RENDER_ATTACHMENT] = [2, 4, 8, 16];
  const descriptor: GPUTextureDescriptor = {
    size: [texels.width, texels.height, texels.layers],
    dimension: view === "1d" || view === "3d" ? view : "2d",
    format:
      (storageTexture?.format as GPUTextureFormat | undefined) ??
      SAMPLED_FORMATS[texture?.sampleType ?? ""] ??
      "rgba8unorm",
    sampleCount: texture?.multisampled ? 4 : 1,
    usage: storageTexture ? STORAGE_BINDING : TEXTURE_BINDING | (texture?.multisampled ? RENDER_ATTACHMENT : COPY_DST),
  };
  return [descriptor, { dimension: view }];
}

export function writesDepth({ entry }: Wiring): boolean {
  return entry.outputs.some(({ builtin }) => builtin === "frag_depth");
}

async function link(device: GPUDevice, code: string, wiring: Wiring): Promise<Program> {
  device.pushErrorScope("validation");
  const [module, vertex] = [
    device.createShaderModule({ code }),
    device.createShaderModule({ code: vertexShader(wiring) }),
  ];
  const invalid = await device.popErrorScope();
  if (invalid) throw new Error(invalid.message);
  const pipeline = await device.createRenderPipelineAsync({
    layout: "auto",
    vertex: { module: vertex },
    fragment: {
      module,
      entryPoint: wiring.entry.name,
      constants: wiring.constants,
      targets: [{ format: "rgba8unorm" }],
    },
    ...(writesDepth(wiring) && {
      depthStencil: { format: "depth24plus", depthWriteEnabled: true, depthCompare: "always" },
    }),
  });
  return new WebGpuProgram(device, pipeline, wiring);
}

class WebGpuProgram implements Program {
  private readonly owned = new Map<string, GPUBuffer | GPUTexture>();
  private readonly uploaded = new Map<string, Texels>();

  constructor(
    private readonly device: GPUDevice,
    private readonly pipeline: GPURenderPipeline,
    private readonly wiring: Wiring,
  ) {}

  async draw(scene: Scene): Promise<Pixels> {
    const { device } = this;
    device.pushErrorScope("validation");
    const target = this.attachment("rgba8unorm");
    const readback = device.createBuffer({
      size: WIDTH * HEIGHT * 4,
      usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
    });
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: target.createView(), loadOp: "clear", storeOp: "store" }],
      ...(writesDepth(this.wiring) && {
        depthStencilAttachment: {
          view: this.attachment("depth24plus").createView(),
          depthClearValue: 1,
          depthLoadOp: "clear",
          depthStoreOp: "discard",
        },
      }),
    });
    pass.setPipeline(this.pipeline);
    for (const group of new Set(this.wiring.bindings.map((binding) => binding.group)))
      pass.setBindGroup(group, this.bindGroup(group, scene));
    pass.draw(3);
    pass.end();
    encoder.copyTextureToBuffer({ texture: target }, { buffer: readback, bytesPerRow: WIDTH * 4 }, PICTURE_SIZE);
    device.queue.submit([encoder.finish()]);
    const [invalid] = await Promise.all([device.popErrorScope(), readback.mapAsync(GPUMapMode.READ)]);
    const pixels = new Uint8ClampedArray(readback.getMappedRange().slice(0));
    readback.destroy();
    if (invalid) throw new Error(invalid.message);
    return pixels;
  }

  dispose(): void {
    for (const resource of this.owned.values()) resource.destroy();
  }

  private own<T extends GPUBuffer | GPUTexture>(key: string, create: () => T): T {
    if (!this.owned.has(key)) this.owned.set(key, create());
    return this.owned.get(key) as T;
  }

  private attachment(format: GPUTextureFormat): GPUTexture {
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    return this.own(`(${format})`, () => this.device.createTexture({ size: PICTURE_SIZE, format, usage }));
  }

  private bindGroup(group: number, scene: Scene): GPUBindGroup {
    const entries = this.wiring.bindings
      .filter((info) => info.group === group)
      .map((info): GPUBindGroupEntry => {
        if (info.buffer) return { binding: info.binding, resource: { buffer: this.buffer(info, scene) } };
        return {
          binding: info.binding,
          resource: info.sampler ? this.device.createSampler(samplerDescriptor(info)) : this.view(info, scene),
        };
      });
    return this.device.createBindGroup({ layout: this.pipeline.getBindGroupLayout(group), entries });
  }

  private buffer(info: BindingInfo, scene: Scene): GPUBuffer {
    const size = bufferSize(info);
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
    const buffer = this.own(info.name, () => this.device.createBuffer({ size, usage }));
    if (info.kind !== "uniform") return buffer;
    const bytes = new DataView(new ArrayBuffer(size));
    for (const uniform of this.wiring.uniforms.filter((each) => each.buffer === info.name)) {
      const value = scene.value(uniform, PICTURE_SIZE, this.wiring.yUp);
      uniform.offsets.forEach((offset, lane) => bytes[setterOf(uniform)](offset, value[lane] ?? 0, true));
    }
    this.device.queue.writeBuffer(buffer, 0, bytes.buffer);
    return buffer;
  }

  private view(info: BindingInfo, scene: Scene): GPUTextureView {
    const texels = scene.texels(info, this.wiring.yUp);
    const [descriptor, view] = textureDescriptors(info, texels);
    if (this.uploaded.get(info.name) !== texels) {
      this.owned.get(info.name)?.destroy();
      const texture = this.device.createTexture(descriptor);
      const layout = { bytesPerRow: texels.width * 4, rowsPerImage: texels.height };
      if (takesPicture(info)) this.device.queue.writeTexture({ texture }, texels.data, layout, descriptor.size);
      this.owned.set(info.name, texture);
      this.uploaded.set(info.name, texels);
    }
    return (this.owned.get(info.name) as GPUTexture).createView(view);
  }
}
