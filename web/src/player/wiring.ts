// What has to be bound to run a shader, with its uniforms as flat lists of numbers.

import type { BindingInfo, EntryPointInfo, MemberInfo, Reflection, VaryingInfo } from "../client";

export interface Uniform {
  /** As the source spells it: `tint`, `light.colour`, `lights[1].colour`. */
  name: string;
  /** The name of its buffer. */
  buffer: string;
  member: MemberInfo;
  /** Where each number goes, in bytes: element by element, then column by column. */
  offsets: number[];
}

/** Longer arrays are data rather than settings, and are left zero. */
const MOST_ELEMENTS = 64;

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

function laneOffsets({ scalar, rows, columns, matrixStride = 0, rowMajor }: MemberInfo): number[] {
  const width = scalar === "f16" ? 2 : 4;
  const [columnStep, rowStep] = rowMajor ? [width, matrixStride] : [matrixStride, width];
  return range(columns).flatMap((column) => range(rows).map((row) => column * columnStep + row * rowStep));
}

function flatten(buffer: string, member: MemberInfo, prefix: string, start: number): Uniform[] {
  let elements = [{ name: prefix + member.name, at: start + member.offset }];
  for (const { count = 1, stride } of member.array) {
    if (elements.length * count > MOST_ELEMENTS) return [];
    elements = elements.flatMap(({ name, at }) =>
      range(count).map((index) => ({ name: `${name}[${index}]`, at: at + index * stride })),
    );
  }
  if (!member.scalar)
    return elements.flatMap(({ name, at }) =>
      member.members.flatMap((inner) => flatten(buffer, inner, `${name}.`, at)),
    );
  const offsets = elements.flatMap(({ at }) => laneOffsets(member).map((lane) => at + lane));
  return [{ name: prefix + member.name, buffer, member, offsets }];
}

/** One entry point with everything that has to be bound to run it. */
export interface Wiring {
  entry: EntryPointInfo;
  /** The vertex shader that is drawn with a fragment shader. Without one, a triangle covers the picture. */
  vertex?: EntryPointInfo | undefined;
  /** All of the module's. */
  entries: EntryPointInfo[];
  bindings: BindingInfo[];
  uniforms: Uniform[];
  /** Overrides that have no default, by the key that a pipeline uses. */
  constants: Record<string, number>;
  /** Whether the source counts y from the bottom, which decides how images and coordinates are laid out. */
  yUp: boolean;
  drawsToTexture: boolean;
  host?: string | undefined;
}

export const locationsOf = (ports: VaryingInfo[]): VaryingInfo[] => ports.filter((port) => port.location !== undefined);

/** The first vertex shader that has an input and gives a fragment shader all of its own. */
export function vertexShaderFor(fragment: EntryPointInfo, entries: EntryPointInfo[]): EntryPointInfo | undefined {
  const gives = ({ outputs }: EntryPointInfo, input: VaryingInfo): boolean =>
    outputs.some(({ location, type }) => location === input.location && type === input.type);
  return entries.find(
    (entry) =>
      entry.stage === "vertex" &&
      entry.inputs.length > 0 &&
      locationsOf(fragment.inputs).every((input) => gives(entry, input)),
  );
}

/** For the entry point of that name; without one, for the first fragment shader, or else the first of any stage. */
export function wiringOf(
  reflection: Reflection | undefined,
  entryName?: string,
  usesVertex = true,
): Wiring | undefined {
  const entries = reflection?.entryPoints ?? [];
  const entry =
    entries.find(({ name }) => name === entryName) ?? entries.find(({ stage }) => stage === "fragment") ?? entries[0];
  if (!reflection || !entry) return undefined;
  const vertex = entry.stage === "fragment" && usesVertex ? vertexShaderFor(entry, entries) : undefined;
  const used = [...entry.bindings, ...(vertex?.bindings ?? [])];
  const bindings = reflection.bindings.filter(({ name }) => used.includes(name));
  const uniforms = bindings
    .filter(({ kind }) => kind === "uniform")
    .flatMap(({ name, buffer }) => buffer?.members.flatMap((member) => flatten(name, member, "", 0)) ?? []);
  const required = reflection.overrides.filter((override) => override.required);
  const constants = Object.fromEntries(required.map(({ id, name }) => [id ?? name, 1]));
  const { origin, drawsToTexture = false, host } = reflection;
  return { entry, vertex, entries, bindings, uniforms, constants, yUp: origin === "bottom-left", drawsToTexture, host };
}

/** The `DataView` method that stores a uniform's numbers. */
export function setterOf({ member: { scalar } }: Uniform): "setFloat16" | "setFloat32" | "setInt32" | "setUint32" {
  if (scalar === "f16") return "setFloat16";
  if (scalar === "f32") return "setFloat32";
  return scalar === "i32" ? "setInt32" : "setUint32";
}

/** Uniform buffers are sized in steps of 16 bytes. */
export function bufferSize({ buffer }: BindingInfo): number {
  return Math.ceil(Math.max(1, buffer?.minBindingSize ?? 0) / 16) * 16;
}
