// Builds pipelines and bind groups as a host would that has nothing but a shader's reflection.
import type { BindingInfo, EntryPointInfo, Reflection } from "../../../../web/wasm/shaderlens";

/** WebGPU derives the layout from the code, or it is made from the reflection. */
export type Layout = "auto" | "explicit";

const VISIBILITY = { vertex: 1, fragment: 2, compute: 4 };

const devices = new Map<string, GPUDevice>();

/** A device with these features and no others. */
async function deviceWith(features: string[]): Promise<GPUDevice> {
  const known = devices.get(features.join());
  if (known) return known;
  const adapter = (await navigator.gpu.requestAdapter())!;
  const { maxStorageBuffersPerShaderStage, maxColorAttachmentBytesPerSample } = adapter.limits;
  const device = await adapter.requestDevice({
    requiredFeatures: features as GPUFeatureName[],
    requiredLimits: { maxStorageBuffersPerShaderStage, maxColorAttachmentBytesPerSample },
  });
  devices.set(features.join(), device);
  return device;
}

/** The formats that the fewest sample types take, so that a layout which is too strict refuses them. */
const FORMATS: Record<string, GPUTextureFormat> = {
  float: "rgba8unorm",
  "unfilterable-float": "r32float",
  depth: "depth32float",
  sint: "rgba8sint",
  uint: "rgba8uint",
};

function resource(device: GPUDevice, { buffer, sampler, texture, storageTexture }: BindingInfo): GPUBindingResource {
  if (buffer) {
    const usage = buffer.type === "uniform" ? GPUBufferUsage.UNIFORM : GPUBufferUsage.STORAGE;
    return { buffer: device.createBuffer({ size: buffer.minBindingSize, usage }) };
  }
  if (sampler?.type === "comparison") return device.createSampler({ compare: "less" });
  if (sampler) return device.createSampler({ magFilter: sampler.type === "filtering" ? "linear" : "nearest" });
  const view = ((texture ?? storageTexture)?.viewDimension ?? "2d") as GPUTextureViewDimension;
  const attachment = texture?.multisampled ? GPUTextureUsage.RENDER_ATTACHMENT : 0;
  const created = device.createTexture({
    size: [1, 1, view.startsWith("cube") ? 6 : 1],
    dimension: view === "1d" || view === "3d" ? view : "2d",
    format: (storageTexture?.format as GPUTextureFormat | undefined) ?? FORMATS[texture?.sampleType ?? "float"]!,
    sampleCount: texture?.multisampled ? 4 : 1,
    usage: storageTexture ? GPUTextureUsage.STORAGE_BINDING : GPUTextureUsage.TEXTURE_BINDING | attachment,
  });
  return created.createView({ dimension: view });
}

/** A vertex shader that gives a fragment shader its inputs. */
function vertexShaderFor({ inputs }: EntryPointInfo): string {
  const varyings = inputs.filter(({ location }) => location !== undefined);
  const members = varyings.map(
    ({ location, interpolation, sampling, type }) =>
      `@location(${location}) @interpolate(${interpolation}, ${sampling}) at${location}: ${type},`,
  );
  return `${varyings.some(({ type }) => type.includes("f16")) ? "enable f16;" : ""}
    struct Corner { @builtin(position) position: vec4f, ${members.join(" ")} }
    @vertex fn corner() -> Corner { return Corner(); }`;
}

function targetsOf({ outputs }: EntryPointInfo): (GPUColorTargetState | null)[] {
  const targets: (GPUColorTargetState | undefined)[] = [];
  for (const { location, type } of outputs) {
    const lanes = type.startsWith("vec4") ? "rgba" : "r";
    const kind = type.includes("u32") ? "uint" : type.includes("i32") ? "sint" : "unorm";
    if (location !== undefined) targets[location] = { format: `${lanes}8${kind}` };
  }
  return Array.from(targets, (target) => target ?? null);
}

function pipeline(
  device: GPUDevice,
  entry: EntryPointInfo,
  stage: GPUProgrammableStage,
  layout: GPUPipelineLayout | "auto",
): GPUPipelineBase {
  if (entry.stage === "compute") return device.createComputePipeline({ layout, compute: stage });
  const depthStencil = { format: "depth32float", depthWriteEnabled: true, depthCompare: "less" } as const;
  if (entry.stage === "fragment") {
    const vertex = { module: device.createShaderModule({ code: vertexShaderFor(entry) }) };
    const fragment = { ...stage, targets: targetsOf(entry) };
    return device.createRenderPipeline({ layout, vertex, fragment, depthStencil });
  }
  const attributes = entry.inputs.flatMap(({ location, format }) =>
    location === undefined ? [] : [{ shaderLocation: location, format: format as GPUVertexFormat, offset: 0 }],
  );
  const buffers = [{ arrayStride: 16, attributes }];
  return device.createRenderPipeline({ layout, vertex: { ...stage, buffers }, depthStencil });
}

function explicitLayout(device: GPUDevice, entry: EntryPointInfo, bindings: BindingInfo[]): GPUPipelineLayout {
  const count = Math.max(0, ...bindings.map(({ group }) => group + 1));
  const bindGroupLayouts = Array.from({ length: count }, (_, group) => {
    const own = bindings.filter((info) => info.group === group);
    const entries = own.map((info) => ({ ...info, visibility: VISIBILITY[entry.stage] }) as GPUBindGroupLayoutEntry);
    return device.createBindGroupLayout({ entries });
  });
  return device.createPipelineLayout({ bindGroupLayouts });
}

/** What WebGPU objects to, when each entry point gets the bindings and overrides that the reflection lists for it. */
export async function bindingErrors(code: string, reflection: Reflection, layout: Layout): Promise<string[]> {
  const device = await deviceWith(reflection.features);
  const unknown = reflection.languageFeatures.filter((name) => !navigator.gpu.wgslLanguageFeatures.has(name));
  const errors = unknown.map((name) => `WGSL has no ${name}`);
  for (const entry of reflection.entryPoints) {
    device.pushErrorScope("validation");
    const bindings = reflection.bindings.filter(({ name }) => entry.bindings.includes(name));
    const overrides = reflection.overrides.filter(({ name }) => entry.overrides.includes(name));
    const constants = Object.fromEntries(overrides.map((it) => [it.id ?? it.name, it.default ?? 1]));
    const stage = { module: device.createShaderModule({ code }), entryPoint: entry.name, constants };
    const made = pipeline(device, entry, stage, layout === "auto" ? layout : explicitLayout(device, entry, bindings));
    for (const group of new Set(bindings.map((info) => info.group))) {
      const own = bindings.filter((info) => info.group === group);
      const entries = own.map((info) => ({ binding: info.binding, resource: resource(device, info) }));
      device.createBindGroup({ layout: made.getBindGroupLayout(group), entries });
    }
    const error = await device.popErrorScope();
    if (error) errors.push(`${entry.name}: ${error.message}`);
  }
  return errors;
}
