// The shape of a stored view, for reading one that may be damaged or written by hand.

import * as v from "valibot";

import { FORMATS } from "../names";
import { MESH_NAMES } from "../player/meshes";
import { TEXTURE_NAMES } from "../player/textures";
import { fromBase64 } from "./snapshot";

export const oneOf = <T extends string>(names: Record<T, string>): v.GenericSchema<unknown, T> =>
  v.picklist(Object.keys(names) as T[]);
export const index = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(2 ** 31));

const stepName = v.union([index, v.string()]);
export const finite = v.pipe(v.number(), v.finite());

const triple = v.tuple([index, index, index]);
export const bytes = v.pipe(v.string(), v.transform(fromBase64));

const selection = v.variant("kind", [
  v.object({ kind: v.literal("source"), file: index, from: index, to: index }),
  v.object({
    kind: v.literal("instruction"),
    step: stepName,
    instruction: v.pipe(v.string(), v.regex(/^f\d{1,9}_\d{1,9}$/)),
  }),
]);

const preview = v.object({
  time: v.optional(finite),
  paused: v.optional(v.boolean()),
  mouse: v.optional(v.array(finite)),
  entry: v.optional(v.string()),
  uniforms: v.optional(v.record(v.string(), v.array(finite))),
  textures: v.optional(v.record(v.string(), oneOf(TEXTURE_NAMES))),
  mesh: v.optional(oneOf({ ...MESH_NAMES, none: "" })),
  orbit: v.optional(v.tuple([finite, finite])),
  viewed: v.optional(v.string()),
  buffers: v.optional(v.record(v.string(), v.union([v.object({ text: v.string() }), v.object({ bytes })]))),
  dispatch: v.optional(triple),
});

const storedDebugger = v.object({
  invocation: triple,
  trial: v.optional(index),
  stop: v.optional(index),
  breakpoints: v.optional(v.array(v.tuple([index, index]))),
});

/** The fields of a `View`. */
export const VIEW = {
  step: v.optional(stepName),
  base: v.optional(stepName),
  functionName: v.optional(v.string()),
  graphFunction: v.optional(v.string()),
  selection: v.optional(selection),
  format: v.optional(oneOf(FORMATS)),
  pass: v.optional(v.string()),
  debugger: v.optional(storedDebugger),
  preview: v.optional(preview),
};
