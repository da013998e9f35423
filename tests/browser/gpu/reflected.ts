// Binds a shader as a host would that knows nothing of it but its reflection.
import type { BindingInfo, MemberInfo, Reflection } from "../../../web/wasm/shaderlens";
import type { GlslDrawing, Resource } from "../support";

export type { Reflection };

/** Writes scalars in the order in which GLSL lists them: element by element, column by column. */
function write(view: DataView, member: MemberInfo, values: number[]): void {
  const { offset, array, scalar, rows, columns, matrixStride = 0, rowMajor } = member;
  values.forEach((value, at) => {
    const [row, column, element] = [at % rows, Math.floor(at / rows) % columns, Math.floor(at / (rows * columns))];
    const within = rowMajor ? row * matrixStride + 4 * column : column * matrixStride + 4 * row;
    const place = offset + element * (array.at(-1)?.stride ?? 0) + within;
    if (scalar === "f32") view.setFloat32(place, value, true);
    else view.setInt32(place, value, true);
  });
}

function resource({ name, group, binding, buffer, sampler }: BindingInfo, drawing: GlslDrawing): Resource {
  if (sampler) return { group, binding, type: "sampler" };
  if (!buffer) return { group, binding, type: "texture", ...drawing.textures![name]! };
  const data = new DataView(new ArrayBuffer(buffer.minBindingSize));
  for (const member of buffer.members) {
    const value = member.role === "target-size" ? drawing.size : undefined;
    write(data, member, [drawing.uniforms?.[member.name] ?? value ?? []].flat());
  }
  return { group, binding, type: buffer.type as GPUBufferBindingType, data: new Uint8Array(data.buffer) };
}

/** The WebGPU resources that hold the uniforms and textures of a WebGL drawing. */
export function resourcesFor(reflection: Reflection, drawing: GlslDrawing): Resource[] {
  return reflection.bindings.map((binding) => resource(binding, drawing));
}
