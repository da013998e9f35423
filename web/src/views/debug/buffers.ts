// Reading a compute shader's buffers as numbers.

import type { BufferContents, Field } from "../../client";

export function numberAt(bytes: Uint8Array, { scalar, offset }: Field, shift = 0): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const getters = { f16: "getFloat16", f32: "getFloat32", f64: "getFloat64", i32: "getInt32" } as const;
  return view[scalar === "u32" || scalar === "bool" ? "getUint32" : getters[scalar]](offset + shift, true);
}

/** Every scalar of a buffer: its path, and where it is. */
export function* scalarsOf({ head, columns, rows, stride }: BufferContents): Generator<[string, Field, number]> {
  for (const field of head) yield [field.name, field, 0];
  for (let row = 0; row < rows; row++)
    for (const field of columns) yield [`[${row}]${field.name && "."}${field.name}`, field, row * stride];
}

export interface Disagreement {
  count: number;
  /** Each with its path, the interpreter's value and the GPU's. */
  first: [string, number, number][];
}

const MOST_LISTED = 20;

export function disagreementOf(buffer: BufferContents, onGpu: Uint8Array): Disagreement {
  const found: Disagreement = { count: 0, first: [] };
  for (const [path, field, shift] of scalarsOf(buffer)) {
    const [ours, theirs] = [numberAt(buffer.after, field, shift), numberAt(onGpu, field, shift)];
    if (ours === theirs || Object.is(ours, theirs)) continue;
    if (found.count++ < MOST_LISTED) found.first.push([path, ours, theirs]);
  }
  return found;
}
