// Draws WGSL output, bound through its reflection alone.

import type { BindingInfo, VaryingInfo } from "../client";
import { type Draw, type Gpu, type Program, type Sampled, type Shader, varyingValue } from "./gpu";
import { dataFor, type Mesh } from "./meshes";
import { Blitter, formatOn, WebGpuTexture } from "./webgpu-textures";
import { bufferSize, locationsOf, setterOf, type Wiring } from "./wiring";

export async function openWebGpu(canvas?: HTMLCanvasElement): Promise<Gpu | undefined> {
  const adapter = await (navigator as Partial<Navigator>).gpu?.requestAdapter();
  if (!adapter) return undefined;
  const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] as GPUFeatureName[] });
  const [blitter, context] = [new Blitter(device), canvas?.getContext("webgpu")];
  context?.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
  return {
    name: "WebGPU",
    format: "wgsl",
    lost: device.lost,
    createTexture: (shape) => new WebGpuTexture(device, blitter, shape),
    link: (shader, target) => link(device, shader, formatOn(device, target)),
    checked: (work) => checked(device, work),
    drawsBottomUp: ({ yUp, drawsToTexture }) => yUp && drawsToTexture,
    present(texture, isBottomUp) {
      const screen = context?.getCurrentTexture();
      if (screen) blitter.copy((texture as WebGpuTexture).level(0, 0), screen.createView(), screen.format, isBottomUp);
    },
  };
}

export async function checked(device: GPUDevice, work: () => void): Promise<void> {
  device.pushErrorScope("validation");
  let verdict: Promise<GPUError | null>;
  try {
    work();
  } finally {
    verdict = device.popErrorScope();
  }
  const invalid = await verdict;
  if (invalid) throw new Error(invalid.message);
}

/** One triangle over the whole target, with a value for each of the fragment shader's inputs. */
function coveringShader({ entry, yUp, drawsToTexture }: Wiring): string {
  const inputs = locationsOf(entry.inputs);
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
  let uv = vec2f(at.x, ${yUp && !drawsToTexture ? "at.y" : "1 - at.y"});
  return Corner(vec4f(at * 2 - 1, 0, 1)${values.join("")});
}`;
}

function hasDepth({ entry, vertex }: Wiring): boolean {
  return vertex !== undefined || entry.outputs.some(({ builtin }) => builtin === "frag_depth");
}

function vertexLayout({ location = 0, format = "" }: VaryingInfo): GPUVertexBufferLayout {
  const scalar = format.startsWith("sint") ? "sint" : format.startsWith("uint") ? "uint" : "float";
  return { arrayStride: 16, attributes: [{ shaderLocation: location, offset: 0, format: `${scalar}32x4` }] };
}

async function link(device: GPUDevice, { code, wiring }: Shader, format: GPUTextureFormat): Promise<Program> {
  const { entry, vertex, constants } = wiring;
  let module!: GPUShaderModule;
  await checked(device, () => (module = device.createShaderModule({ code })));
  const pipeline = await device.createRenderPipelineAsync({
    layout: "auto",
    vertex: vertex
      ? { module, entryPoint: vertex.name, constants, buffers: locationsOf(vertex.inputs).map(vertexLayout) }
      : { module: device.createShaderModule({ code: coveringShader(wiring) }) },
    fragment: { module, entryPoint: entry.name, constants, targets: [{ format }] },
    ...(hasDepth(wiring) && {
      depthStencil: { format: "depth24plus", depthWriteEnabled: true, depthCompare: vertex ? "less-equal" : "always" },
    }),
  });
  return new WebGpuProgram(device, pipeline, wiring);
}

function samplerDescriptor({ sampler }: BindingInfo, sampled: Sampled | undefined): GPUSamplerDescriptor {
  if (sampler?.type === "comparison") return { compare: "less" };
  const filter = sampler?.type === "non-filtering" || sampled?.filter === "nearest" ? "nearest" : "linear";
  const mode = sampled?.wrap === "clamp" ? "clamp-to-edge" : "repeat";
  return {
    minFilter: filter,
    magFilter: filter,
    mipmapFilter: filter,
    addressModeU: mode,
    addressModeV: mode,
    addressModeW: mode,
  };
}

/** An empty texture for a binding that takes no picture. */
export function blankDescriptor({ texture, storageTexture }: BindingInfo): GPUTextureDescriptor {
  const view = (texture ?? storageTexture)?.viewDimension;
  const formats: Record<string, GPUTextureFormat> = { sint: "rgba8sint", uint: "rgba8uint", depth: "depth32float" };
  const sampledUsage =
    GPUTextureUsage.TEXTURE_BINDING | (texture?.multisampled ? GPUTextureUsage.RENDER_ATTACHMENT : 0);
  return {
    size: [256, view === "1d" ? 1 : 256, view?.startsWith("cube") ? 6 : 1],
    dimension: view === "1d" || view === "3d" ? view : "2d",
    format:
      (storageTexture?.format as GPUTextureFormat | undefined) ?? formats[texture?.sampleType ?? ""] ?? "rgba8unorm",
    sampleCount: texture?.multisampled ? 4 : 1,
    usage: storageTexture ? GPUTextureUsage.STORAGE_BINDING : sampledUsage,
  };
}

class WebGpuProgram implements Program {
  private readonly owned = new Map<string, GPUBuffer | GPUTexture>();
  private mesh: Mesh | undefined;

  constructor(
    private readonly device: GPUDevice,
    private readonly pipeline: GPURenderPipeline,
    private readonly wiring: Wiring,
  ) {}

  draw(draw: Draw): void {
    const { device, wiring } = this;
    const target = draw.target as WebGpuTexture;
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      colorAttachments: [
        { view: target.level(0, draw.layer), loadOp: draw.clears ? "clear" : "load", storeOp: "store" },
      ],
      ...(hasDepth(wiring) && { depthStencilAttachment: this.depthAttachment(target) }),
    });
    pass.setPipeline(this.pipeline);
    for (const group of new Set(wiring.bindings.map((binding) => binding.group))) {
      const entries = wiring.bindings
        .filter((info) => info.group === group)
        .map((info) => ({ binding: info.binding, resource: this.resource(info, draw) }));
      pass.setBindGroup(group, device.createBindGroup({ layout: this.pipeline.getBindGroupLayout(group), entries }));
    }
    const attributes = locationsOf(wiring.vertex?.inputs ?? []);
    attributes.forEach((input, slot) => pass.setVertexBuffer(slot, this.vertexBuffer(input, draw.mesh)));
    this.mesh = draw.mesh;
    pass.draw(wiring.vertex ? draw.mesh.count : 3);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  dispose(): void {
    for (const resource of this.owned.values()) resource.destroy();
  }

  private own<T extends GPUBuffer | GPUTexture>(key: string, isStale: (old: T) => boolean, create: () => T): T {
    const old = this.owned.get(key) as T | undefined;
    if (old && !isStale(old)) return old;
    old?.destroy();
    const made = create();
    this.owned.set(key, made);
    return made;
  }

  private filled(data: Float32Array<ArrayBuffer>, size: number, usage: number): GPUBuffer {
    const buffer = this.device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
    this.device.queue.writeBuffer(buffer, 0, data);
    return buffer;
  }

  private vertexBuffer(input: VaryingInfo, mesh: Mesh): GPUBuffer {
    return this.own(
      `(${input.location})`,
      () => mesh !== this.mesh,
      () => this.filled(dataFor(input, mesh), 16 * mesh.count, GPUBufferUsage.VERTEX),
    );
  }

  private depthAttachment({ shape: { width, height } }: WebGpuTexture): GPURenderPassDepthStencilAttachment {
    const usage = GPUTextureUsage.RENDER_ATTACHMENT;
    const depth = this.own<GPUTexture>(
      "(depth)",
      (old) => old.width !== width || old.height !== height,
      () => this.device.createTexture({ size: [width, height], format: "depth24plus", usage }),
    );
    return { view: depth.createView(), depthClearValue: 1, depthLoadOp: "clear", depthStoreOp: "discard" };
  }

  private resource(info: BindingInfo, draw: Draw): GPUBindingResource {
    const { entry, vertex } = this.wiring;
    if (info.buffer) return { buffer: this.buffer(info, draw) };
    if (info.sampler) {
      const use = [...entry.samples, ...(vertex?.samples ?? [])].find(({ sampler }) => sampler === info.name);
      return this.device.createSampler(samplerDescriptor(info, draw.textures.get(use?.texture ?? "")));
    }
    const sampled = draw.textures.get(info.name);
    if (sampled) return (sampled.texture as WebGpuTexture).view(sampled.filter === "mipmap");
    const blank = this.own(
      info.name,
      () => false,
      () => this.device.createTexture(blankDescriptor(info)),
    );
    return blank.createView({
      dimension: (info.texture ?? info.storageTexture)?.viewDimension as GPUTextureViewDimension,
    });
  }

  private buffer(info: BindingInfo, draw: Draw): GPUBuffer {
    const size = bufferSize(info);
    // A storage buffer has a default if it holds a network's weights.
    const content = (): number[] => (info.kind === "storage" && info.buffer?.members[0]?.default) || [];
    const buffer = this.own(
      info.name,
      () => false,
      () => this.filled(new Float32Array(content()), size, GPUBufferUsage.UNIFORM | GPUBufferUsage.STORAGE),
    );
    if (info.kind !== "uniform") return buffer;
    const bytes = new DataView(new ArrayBuffer(size));
    for (const uniform of this.wiring.uniforms.filter((each) => each.buffer === info.name)) {
      const value = draw.valueOf(uniform);
      uniform.offsets.forEach((offset, lane) => bytes[setterOf(uniform)](offset, value[lane] ?? 0, true));
    }
    this.device.queue.writeBuffer(buffer, 0, bytes.buffer);
    return buffer;
  }
}
