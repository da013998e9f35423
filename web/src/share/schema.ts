// The shape of a stored view, for reading one that may be damaged or written by hand.

import * as v from "valibot";

import { FORMATS } from "../names";
import { TEXTURE_NAMES } from "../views/preview/textures";

export const oneOf = <T extends string>(names: Record<T, string>): v.GenericSchema<unknown, T> =>
  v.picklist(Object.keys(names) as T[]);
export const index = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(2 ** 31));

const stepName = v.union([index, v.string()]);
const finite = v.pipe(v.number(), v.finite());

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
});

/** The fields of a `View`. */
export const VIEW = {
  step: v.optional(stepName),
  base: v.optional(stepName),
  functionName: v.optional(v.string()),
  graphFunction: v.optional(v.string()),
  selection: v.optional(selection),
  format: v.optional(oneOf(FORMATS)),
  preview: v.optional(preview),
};
