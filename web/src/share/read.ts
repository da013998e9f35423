// Reading links and drafts, which may be damaged, made up or from another release.

import * as v from "valibot";

import type { FeedKind } from "../client";
import {
  CHANNELS,
  DEPTH_RANGES,
  DIALECTS,
  FILTERS,
  LANGUAGES,
  MEDIA_KINDS,
  ORIGINS,
  ROLES,
  STAGES,
  WRAPS,
} from "../names";
import { MOST_LINK_LENGTH, MOST_UNPACKED_BYTES } from "./link";
import { bytes, finite, index, oneOf, VIEW } from "./schema";
import { fromBase64, IR_PANELS, PICTURE_PANELS, type Snapshot, VERSION } from "./snapshot";

/** JSON has `null` where an array had `undefined`. */
const maybe = <T extends v.GenericSchema>(schema: T) =>
  v.pipe(
    v.nullish(schema),
    v.transform((value) => value ?? undefined),
  );
const text = v.optional(v.string());
const table = v.optional(v.record(v.string(), v.string()));
const channel = maybe(oneOf(CHANNELS));

const file = v.union([v.object({ name: v.string(), text: v.string() }), v.object({ name: v.string(), bytes })]);

const options = v.object({
  from: v.optional(oneOf(LANGUAGES)),
  dialect: v.optional(oneOf(DIALECTS)),
  stage: v.optional(oneOf(STAGES)),
  origin: v.optional(oneOf(ORIGINS)),
  depthRange: v.optional(oneOf(DEPTH_RANGES)),
  channels: v.optional(v.tuple([channel, channel, channel, channel])),
  size: v.optional(v.tuple([index, index])),
  role: v.optional(oneOf(ROLES)),
  function: text,
  entry: text,
  passes: text,
  prelude: text,
  rules: text,
  defines: table,
  set: table,
});

const MOST_TARGET_SIDE = 8192;
const side = v.union([
  v.object({ share: v.pipe(finite, v.minValue(0), v.maxValue(4)) }),
  v.object({ texels: v.pipe(index, v.maxValue(MOST_TARGET_SIDE)) }),
]);

const feed = v.object({
  texture: v.string(),
  kind: oneOf({ ...MEDIA_KINDS, buffer: "", "cube-buffer": "" } as Record<FeedKind, string>),
  source: v.string(),
  filter: oneOf(FILTERS),
  wrap: oneOf(WRAPS),
  vflip: v.boolean(),
  srgb: v.boolean(),
});

const pass = v.object({
  name: v.string(),
  role: v.optional(oneOf(ROLES)),
  files: v.array(v.string()),
  feeds: v.array(feed),
  target: v.optional(
    v.object({ name: v.string(), size: v.tuple([side, side]), float: v.boolean(), persistent: v.boolean() }),
  ),
});

/** As many as Shadertoy has tabs. */
const MOST_PASSES = 7;

export const SNAPSHOT: v.GenericSchema<unknown, Snapshot> = v.object({
  request: v.object({
    inputs: v.pipe(v.array(file), v.minLength(1)),
    files: v.optional(v.array(file)),
    options: v.optional(options),
  }),
  projectPasses: v.optional(v.pipe(v.array(pass), v.minLength(1), v.maxLength(MOST_PASSES))),
  title: text,
  skipped: v.optional(v.array(v.object({ at: index, pass: v.string() }))),
  ...VIEW,
  panel: v.optional(v.picklist(IR_PANELS)),
  picture: v.optional(v.picklist(PICTURE_PANELS)),
});

class TooBig extends Error {
  constructor() {
    super("This link is past the size limit, so it was not opened.");
  }
}

async function unpack(packed: Uint8Array<ArrayBuffer>): Promise<string> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      if ((size += chunk.length) > MOST_UNPACKED_BYTES) throw new TooBig();
      next.enqueue(chunk);
    },
  });
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
  // A response hides why its stream failed.
  return new Response(stream).text().catch((error: unknown) => {
    throw size > MOST_UNPACKED_BYTES ? new TooBig() : error;
  });
}

/** The snapshot in a URL fragment. Throws a message for the user. */
export async function readLink(fragment: string): Promise<Snapshot> {
  if (fragment.length > MOST_LINK_LENGTH) throw new TooBig();
  const [, version, packed = ""] = /^#v(\d+)\.(.*)$/.exec(fragment) ?? [];
  if (Number(version) > VERSION) throw new Error("This link was made by a newer release. Reload the page to get it.");
  try {
    return v.parse(SNAPSHOT, JSON.parse(await unpack(fromBase64(packed))));
  } catch (cause) {
    if (cause instanceof TooBig) throw cause;
    throw new Error("This link is damaged, so it was not opened. It may have been cut short when it was copied.", {
      cause,
    });
  }
}
