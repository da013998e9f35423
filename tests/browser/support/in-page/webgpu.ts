interface Texture {
  size: number[];
  /** `rgba8unorm` if absent. */
  format?: GPUTextureFormat;
  /** The view's dimension; `2d` if absent. */
  dimension?: GPUTextureViewDimension;
  /** The first level, tightly packed. */
  data: ArrayBufferView;
}

/** What is bound at one place. The shader need not use it. */
export type Resource = { group?: number; binding: number } & (
  | { type: GPUBufferBindingType; data: ArrayBufferView }
  | ({ type: "texture"; sampleType?: GPUTextureSampleType } & Texture)
  /** An empty texture with four samples a texel. */
  | { type: "multisampled-texture" }
  | ({ type: "storage-texture"; access?: GPUStorageTextureAccess } & Texture)
  /** Linear filtering and repeating, unless `sampler` says otherwise. */
  | { type: "sampler"; sampler?: GPUSamplerDescriptor }
);

export interface ComputeJob {
  resources: Resource[];
  entry?: string;
  workgroups?: [number, number?, number?];
  constants?: Record<string, number>;
}

export interface WgslDrawing {
  /** Width and height; 8 by 8 if absent. */
  size?: [number, number];
  resources?: Resource[];
  entry?: string;
  constants?: Record<string, number>;
  /** A module with one vertex entry point. Without `mesh`, location 0 gets a triangle that covers the picture. */
  vertex?: string;
  /** Triangles to draw with a depth test. */
  mesh?: Attribute[];
}

interface Attribute {
  location: number;
  format: GPUVertexFormat;
  /** Its floats at each vertex. */
  values: number[][];
}

/** A resource on the device, and how to read it back. */
interface Bound {
  layout: Omit<GPUBindGroupLayoutEntry, "binding" | "visibility">;
  resource: GPUBindingResource;
  read?: () => Promise<Uint8Array>;
}

const COVERING_TRIANGLE: Attribute = {
  location: 0,
  format: "float32x2",
  values: [
    [-1, -1],
    [3, -1],
    [-1, 3],
  ],
};
const DEFAULT_VERTEX =
  "@vertex fn main(@location(0) corner: vec2f) -> @builtin(position) vec4f { return vec4f(corner, 0, 1); }";
const ROW_ALIGNMENT = 256;

const adapter = (await navigator.gpu.requestAdapter())!;
const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] as GPUFeatureName[] });

async function validated<T>(work: () => T): Promise<T> {
  device.pushErrorScope("validation");
  const result = work();
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  return result;
}

function submit(record: (encoder: GPUCommandEncoder) => void): void {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

async function download(size: number, copy: (encoder: GPUCommandEncoder, to: GPUBuffer) => void): Promise<Uint8Array> {
  const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  await validated(() => submit((encoder) => copy(encoder, staging)));
  await staging.mapAsync(GPUMapMode.READ);
  return new Uint8Array(staging.getMappedRange().slice(0));
}

async function readTexture(texture: GPUTexture, rowBytes: number): Promise<Uint8Array> {
  const { width, height, depthOrArrayLayers } = texture;
  const bytesPerRow = Math.ceil(rowBytes / ROW_ALIGNMENT) * ROW_ALIGNMENT;
  const rows = height * depthOrArrayLayers;
  const padded = await download(bytesPerRow * rows, (encoder, buffer) =>
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow, rowsPerImage: height }, [
      width,
      height,
      depthOrArrayLayers,
    ]),
  );
  return Uint8Array.from(
    { length: rowBytes * rows },
    (_, at) => padded[Math.floor(at / rowBytes) * bytesPerRow + (at % rowBytes)]!,
  );
}

function upload(data: ArrayBufferView, usage: number): GPUBuffer {
  const buffer = device.createBuffer({
    size: data.byteLength,
    usage: usage | GPUBufferUsage.COPY_DST | GPUBufferUsage.COPY_SRC,
  });
  device.queue.writeBuffer(buffer, 0, data.buffer, data.byteOffset, data.byteLength);
  return buffer;
}

function bindTexture(
  { size, format = "rgba8unorm", dimension = "2d", data }: Texture,
  usage: number,
): Omit<Bound, "layout"> {
  const texture = device.createTexture({
    size,
    format,
    dimension: dimension === "1d" || dimension === "3d" ? dimension : "2d",
    usage: usage | GPUTextureUsage.COPY_DST | GPUTextureUsage.COPY_SRC,
  });
  const bytesPerRow = data.byteLength / texture.height / texture.depthOrArrayLayers;
  device.queue.writeTexture(
    { texture },
    data.buffer,
    { offset: data.byteOffset, bytesPerRow, rowsPerImage: texture.height },
    size,
  );
  return { resource: texture.createView({ dimension }), read: () => readTexture(texture, bytesPerRow) };
}

function bind(wanted: Resource): Bound {
  switch (wanted.type) {
    case "sampler": {
      const linear = {
        minFilter: "linear",
        magFilter: "linear",
        addressModeU: "repeat",
        addressModeV: "repeat",
      } as const;
      const layout = { sampler: { type: wanted.sampler?.compare ? "comparison" : "filtering" } } as const;
      return {
        layout,
        resource: device.createSampler(wanted.sampler ?? linear),
      };
    }
    case "texture": {
      const texture = { sampleType: wanted.sampleType, viewDimension: wanted.dimension };
      return { layout: { texture }, ...bindTexture(wanted, GPUTextureUsage.TEXTURE_BINDING) };
    }
    case "multisampled-texture": {
      const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.RENDER_ATTACHMENT;
      const resource = device.createTexture({ size: [1, 1], format: "rgba8unorm", sampleCount: 4, usage }).createView();
      return { layout: { texture: { sampleType: "unfilterable-float", multisampled: true } }, resource };
    }
    case "storage-texture": {
      const storageTexture = {
        access: wanted.access,
        format: wanted.format ?? "rgba8unorm",
        viewDimension: wanted.dimension,
      };
      return { layout: { storageTexture }, ...bindTexture(wanted, GPUTextureUsage.STORAGE_BINDING) };
    }
    default: {
      const buffer = upload(wanted.data, GPUBufferUsage.UNIFORM | GPUBufferUsage.STORAGE);
      const read = () =>
        download(buffer.size, (encoder, to) => encoder.copyBufferToBuffer(buffer, 0, to, 0, buffer.size));
      return { layout: { buffer: { type: wanted.type } }, resource: { buffer }, read };
    }
  }
}

function bindAll(resources: Resource[], visibilityOf: (resource: Resource) => number) {
  const all = resources.map((wanted) => ({
    group: wanted.group ?? 0,
    binding: wanted.binding,
    visibility: visibilityOf(wanted),
    ...bind(wanted),
  }));
  const groups = Array.from({ length: Math.max(-1, ...all.map(({ group }) => group)) + 1 }, (_, index) => {
    const entries = all.filter(({ group }) => group === index);
    const layout = device.createBindGroupLayout({
      entries: entries.map(({ binding, visibility, layout }) => ({ binding, visibility, ...layout })),
    });
    return { layout, group: device.createBindGroup({ layout, entries }) };
  });
  return {
    layout: device.createPipelineLayout({ bindGroupLayouts: groups.map(({ layout }) => layout) }),
    setOn: (pass: GPUBindingCommandsMixin) => groups.forEach(({ group }, index) => pass.setBindGroup(index, group)),
    all,
  };
}

export function gpuFeatures(): string[] {
  return [...adapter.features];
}

/** What the browser's WGSL compiler has against a module: nothing, if it is valid. */
export async function wgslErrors(code: string): Promise<string[]> {
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  await device.popErrorScope();
  const { messages } = await module.getCompilationInfo();
  return messages
    .filter(({ type }) => type === "error")
    .map(({ lineNum, linePos, message }) => `${lineNum}:${linePos} ${message}`);
}

/** Dispatches a compute shader. Returns the bytes that each resource holds afterwards, in the order given. */
export async function runCompute(
  code: string,
  { resources, entry, constants, workgroups = [1] }: ComputeJob,
): Promise<Uint8Array[]> {
  const bound = await validated(() => {
    const { layout, setOn, all } = bindAll(resources, () => GPUShaderStage.COMPUTE);
    const compute = { module: device.createShaderModule({ code }), entryPoint: entry, constants };
    const pipeline = device.createComputePipeline({ layout, compute });
    submit((encoder) => {
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      setOn(pass);
      pass.dispatchWorkgroups(...workgroups);
      pass.end();
    });
    return all;
  });
  const contents: Uint8Array[] = [];
  for (const { read } of bound) contents.push((await read?.()) ?? new Uint8Array());
  return contents;
}

function drawingVisibility({ type }: Resource): number {
  // Vertex shaders may not see what can be written.
  return GPUShaderStage.FRAGMENT | (type === "storage" || type === "storage-texture" ? 0 : GPUShaderStage.VERTEX);
}

function vertexLayout({ location, format, values }: Attribute): GPUVertexBufferLayout {
  return { arrayStride: 4 * values[0]!.length, attributes: [{ shaderLocation: location, offset: 0, format }] };
}

/** Draws a fragment shader. Returns RGBA floats, top row first. */
export async function drawWgsl(code: string, drawing: WgslDrawing = {}): Promise<Float32Array> {
  const { size = [8, 8], resources = [], entry, constants, vertex = DEFAULT_VERTEX, mesh } = drawing;
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const target = device.createTexture({ size, format: "rgba32float", usage });
  const depth = mesh && device.createTexture({ size, format: "depth32float", usage });
  const attributes = mesh ?? [COVERING_TRIANGLE];
  await validated(() => {
    const { layout, setOn } = bindAll(resources, drawingVisibility);
    const pipeline = device.createRenderPipeline({
      layout,
      vertex: { module: device.createShaderModule({ code: vertex }), buffers: attributes.map(vertexLayout) },
      fragment: {
        module: device.createShaderModule({ code }),
        entryPoint: entry,
        constants,
        targets: [{ format: target.format }],
      },
      depthStencil: depth && { format: depth.format, depthCompare: "less", depthWriteEnabled: true },
    });
    submit((encoder) => {
      const pass = encoder.beginRenderPass({
        colorAttachments: [{ view: target.createView(), loadOp: "clear", storeOp: "store" }],
        depthStencilAttachment: depth && {
          view: depth.createView(),
          depthClearValue: 1,
          depthLoadOp: "clear",
          depthStoreOp: "store",
        },
      });
      pass.setPipeline(pipeline);
      setOn(pass);
      attributes.forEach(({ values }, slot) =>
        pass.setVertexBuffer(slot, upload(new Float32Array(values.flat()), GPUBufferUsage.VERTEX)),
      );
      pass.draw(attributes[0]!.values.length);
      pass.end();
    });
  });
  return new Float32Array((await readTexture(target, size[0] * 16)).buffer);
}
