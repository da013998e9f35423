// Running a compute shader on WebGPU, on the very bytes that the interpreter started from.

import type { BindingInfo, Results } from "../../client";
import { blankDescriptor, checked } from "../../player/webgpu";
import { bufferSize, type Wiring } from "../../player/wiring";

/** What each buffer that can be written holds afterwards, by name. */
export async function dispatchOnGpu(code: string, wiring: Wiring, results: Results): Promise<Map<string, Uint8Array>> {
  if (wiring.bindings.some(({ texture, sampler, externalTexture }) => texture ?? sampler ?? externalTexture))
    throw new Error("only a shader that reads no texture is run on the GPU");
  const adapter = await (navigator as Partial<Navigator>).gpu?.requestAdapter();
  if (!adapter) throw new Error("this browser has no WebGPU");
  const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] as GPUFeatureName[] });
  try {
    return await dispatch(device, code, wiring, results);
  } finally {
    device.destroy();
  }
}

async function dispatch(device: GPUDevice, code: string, wiring: Wiring, results: Results) {
  const { UNIFORM, STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const pipeline = await device.createComputePipelineAsync({
    layout: "auto",
    compute: {
      module: device.createShaderModule({ code }),
      entryPoint: wiring.entry.name,
      constants: wiring.constants,
    },
  });
  const copies: [name: string, from: GPUBuffer, to: GPUBuffer][] = [];

  function resource(info: BindingInfo): GPUBindingResource {
    if (!info.buffer) return device.createTexture(blankDescriptor(info)).createView();
    const contents = results.buffers.find(({ name }) => name === info.name);
    // The length of an open array follows from the size.
    const size = info.kind === "storage" && contents ? Math.ceil(contents.before.length / 4) * 4 : bufferSize(info);
    const buffer = device.createBuffer({ size, usage: UNIFORM | STORAGE | COPY_SRC, mappedAtCreation: true });
    new Uint8Array(buffer.getMappedRange()).set(contents?.before.subarray(0, size) ?? []);
    buffer.unmap();
    if (contents?.isWritable)
      copies.push([info.name, buffer, device.createBuffer({ size, usage: COPY_DST | MAP_READ })]);
    return { buffer };
  }

  await checked(device, () => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    for (const group of new Set(wiring.bindings.map((info) => info.group))) {
      const entries = wiring.bindings
        .filter((info) => info.group === group)
        .map((info) => ({ binding: info.binding, resource: resource(info) }));
      pass.setBindGroup(group, device.createBindGroup({ layout: pipeline.getBindGroupLayout(group), entries }));
    }
    pass.dispatchWorkgroups(...results.dispatch);
    pass.end();
    for (const [, from, to] of copies) encoder.copyBufferToBuffer(from, 0, to, 0, to.size);
    device.queue.submit([encoder.finish()]);
  });
  await Promise.all(copies.map(([, , to]) => to.mapAsync(GPUMapMode.READ)));
  return new Map(copies.map(([name, , to]) => [name, new Uint8Array(to.getMappedRange().slice(0))]));
}
