// The preview's own moment, for the interpreter.

import type { BindingInfo, Feed, Inputs, RemoteCompilation } from "../../client";
import type { Size } from "../../player/gpu";
import { samplingOf, viewOf } from "../../player/media";
import type { Moment } from "../../player/moment";
import { isDrawn, surroundingsOf } from "../../player/passes";
import { takesPicture, type Texels } from "../../player/textures";
import { roleOf, valueOf } from "../../player/values";
import type { Uniform, Wiring } from "../../player/wiring";
import type { Lens } from "../lens";
import { LONE_PASS } from "../project";
import type { Contents } from "./playback";
import { PICTURE_SIZE } from "./scene";
import { wiringFor } from "./wiring";

/** A quarter of the preview each way, for what has to be quick. */
export const SMALL_SIZE: Size = [128, 72];
/** A whole face would take the interpreter too long. */
const CUBE_FACE_SIZE: Size = [128, 128];

export interface Setting {
  inputs: Inputs & { size: Size };
  wiring: Wiring | undefined;
  moment: Moment;
  /** Whether it reads buffers, whose texels are the pixels of the preview, so that no other size will do. */
  readsBuffers: boolean;
  /** Whether those hold zeros, for want of a GPU or of leave to use it. */
  lacksBuffers: boolean;
}

const linear = (encoded: number): number => (encoded <= 0.04045 ? encoded / 12.92 : ((encoded + 0.055) / 1.055) ** 2.4);

function contentsOf({ data, ...size }: Texels, { texture }: BindingInfo, feed: Feed | undefined): Contents {
  const channel = (byte: number, at: number): number => {
    if (texture?.sampleType.endsWith("int")) return texture.sampleType === "sint" ? (byte << 24) >> 24 : byte;
    return feed?.srgb && at % 4 < 3 ? linear(byte / 255) : byte / 255;
  };
  return { ...size, texels: new Uint8Array(Float32Array.from(data, channel).buffer) };
}

/** With `onlyKnown`, uniforms that neither the source nor the user gives a value are left for the interpreter to make up. */
export async function settingOf(lens: Lens, of: RemoteCompilation, wanted: Size, onlyKnown = false): Promise<Setting> {
  const { scene } = lens;
  const [wiring, pass] = [wiringFor(scene, await of.call("reflection", [0])), of.request.pass ?? LONE_PASS];
  if (!wiring)
    return { inputs: { size: wanted }, wiring, moment: lens.moment(), readsBuffers: false, lacksBuffers: false };

  const bound = wiring.bindings.filter(takesPicture);
  const drawn = pass.feeds.filter((feed) => isDrawn(feed) && bound.some(({ name }) => name === feed.texture));
  const readsBuffers = drawn.length > 0;
  const buffers = readsBuffers ? await lens.playback.buffers(pass.name, drawn) : undefined;
  const moment = buffers?.moment ?? lens.moment();
  const placement = { pass, passes: lens.project.passes.peek(), picture: readsBuffers ? PICTURE_SIZE : wanted };
  const around = surroundingsOf(placement, wiring, scene.media, moment);
  if (pass.role === "cubemap") around.size = CUBE_FACE_SIZE;

  const textures = bound.map((info) => {
    const feed = pass.feeds.find(({ texture }) => texture === info.name);
    const zeros = { width: 1, height: 1, layers: 6, texels: new Uint8Array(16 * 6) };
    const contents =
      feed && isDrawn(feed)
        ? (buffers?.contents[drawn.indexOf(feed)] ?? zeros)
        : contentsOf(scene.media.texels(info.name, viewOf(info), feed, wiring.yUp, moment), info, feed);
    return [info.name, { ...contents, ...samplingOf(feed, wiring.host) }] as const;
  });
  const isKnown = (uniform: Uniform): boolean =>
    roleOf(uniform, wiring) !== undefined || uniform.member.default !== undefined || moment.values.has(uniform.name);
  const uniforms = onlyKnown ? wiring.uniforms.filter(isKnown) : wiring.uniforms;
  const inputs = {
    size: around.size,
    entry: wiring.entry.name,
    set: Object.fromEntries(uniforms.map((uniform) => [uniform.name, valueOf(uniform, moment, around).join()])),
    textures: Object.fromEntries(textures),
    buffers: Object.fromEntries(scene.buffers.peek()),
    dispatch: scene.dispatch.peek(),
  };
  return { inputs, wiring, moment, readsBuffers, lacksBuffers: readsBuffers && !buffers };
}

/** What the interpreter's picture does not have in common with the preview's. */
export function caveatOf({ wiring, lacksBuffers }: Setting): string | undefined {
  if (lacksBuffers) return "Its buffers hold zeros here, because the preview is not running on a GPU.";
  return wiring?.vertex && !wiring.host
    ? "The interpreter runs the fragment shader alone, on made-up varyings and not on the mesh."
    : undefined;
}
