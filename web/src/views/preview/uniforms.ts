// A shader's uniforms as flat lists of numbers, and the values that the preview gives them.

import type { BindingInfo, EntryPointInfo, MemberInfo, Reflection } from "../../client";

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
  /** All of the module's. */
  entries: EntryPointInfo[];
  bindings: BindingInfo[];
  uniforms: Uniform[];
  /** Overrides that have no default, by the key that a pipeline uses. */
  constants: Record<string, number>;
  /** Whether the source counts y from the bottom, which decides how images and coordinates are laid out. */
  yUp: boolean;
}

/** For the entry point of that name; without one, for the first fragment shader, or else the first of any stage. */
export function wiringOf(reflection: Reflection | undefined, entryName: string | undefined): Wiring | undefined {
  const entries = reflection?.entryPoints ?? [];
  const entry =
    entries.find(({ name }) => name === entryName) ?? entries.find(({ stage }) => stage === "fragment") ?? entries[0];
  if (!reflection || !entry) return undefined;
  const bindings = reflection.bindings.filter(({ name }) => entry.bindings.includes(name));
  const uniforms = bindings
    .filter(({ kind }) => kind === "uniform")
    .flatMap(({ name, buffer }) => buffer?.members.flatMap((member) => flatten(name, member, "", 0)) ?? []);
  const required = reflection.overrides.filter((override) => override.required);
  const constants = Object.fromEntries(required.map(({ id, name }) => [id ?? name, 1]));
  return { entry, entries, bindings, uniforms, constants, yUp: reflection.origin === "bottom-left" };
}

/** What the preview drives, rather than offering a control for. */
export type Role = "time" | "resolution" | "mouse" | "frame";

const ROLES: [Role, RegExp][] = [
  ["time", /^(i|u_?)?(global|channel)?_?time$/i],
  ["resolution", /^(i|u_?)?resolution$/i],
  ["mouse", /^(i|u_?)?mouse$/i],
  ["frame", /^(i|u_?)?frame$/i],
];

export function roleOf({ member }: Uniform): Role | undefined {
  if (member.role === "target-size") return "resolution";
  return ROLES.find(([, pattern]) => pattern.test(member.name))?.[0];
}

export function hasRole({ uniforms }: Wiring, ...roles: Role[]): boolean {
  return uniforms.some((uniform) => roles.some((role) => roleOf(uniform) === role));
}

export const FRAMES_PER_SECOND = 60;

const SHADERTOY_CONSTANTS = new Map([
  ["iTimeDelta", [1 / FRAMES_PER_SECOND]],
  ["iFrameRate", [FRAMES_PER_SECOND]],
  ["iSampleRate", [44100]],
  ["iDate", [2000, 0, 1, 0]],
  ["iChannelResolution", [256, 256, 1]],
]);

export function isAdjustable(uniform: Uniform): boolean {
  return !roleOf(uniform) && !SHADERTOY_CONSTANTS.has(uniform.name);
}

/** A value that is likely to show something: the source's own, an identity matrix, or a half. */
export function initialValue({ name, member, offsets }: Uniform): number[] {
  const given = member.default ?? SHADERTOY_CONSTANTS.get(name);
  return offsets.map((_, lane) => {
    if (given) return given[lane % given.length] ?? 0;
    const within = lane % (member.rows * member.columns);
    if (member.columns > 1) return Number(within % member.rows === Math.floor(within / member.rows));
    if (member.scalar === "bool") return 0;
    return member.scalar?.startsWith("f") && within < 3 ? 0.5 : 1;
  });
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
