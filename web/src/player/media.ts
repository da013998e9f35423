// The texels of everything that no pass draws: pictures, the keyboard and stand-ins.

import type { BindingInfo, Feed, Filter, Wrap } from "../client";
import type { TextureShape } from "./gpu";
import { keyboardTexels, type Moment } from "./moment";
import { musicAt, type Picture, pictureKey, type Texels, texelsOf } from "./textures";

export const pictureIn = ({ pictures }: Pick<Moment, "pictures">, key: string): Picture => pictures.get(key) ?? "waves";

export class Media {
  private readonly made = new Map<string, { from: unknown; texels: Texels }>();

  /** The same object for as long as it shows the same, so that it is uploaded once. */
  texels(name: string, view: string, feed: Feed | undefined, yUp: boolean, moment: Moment): Texels {
    if (feed?.kind === "keyboard") return this.kept("keyboard", moment.keys, () => keyboardTexels(moment.keys));
    const key = pictureKey(name, feed);
    if (feed?.kind === "music" && !moment.pictures.has(key))
      return this.kept("music", moment.time, () => musicAt(moment.time));
    const [picture, isFlipped] = [pictureIn(moment, key), feed?.vflip ?? yUp];
    return this.kept(`${key} ${view} ${isFlipped}`, picture, () => texelsOf(picture, view, isFlipped));
  }

  private kept(key: string, from: unknown, make: () => Texels): Texels {
    const known = this.made.get(key);
    const texels = known && known.from === from ? known.texels : make();
    this.made.set(key, { from, texels });
    return texels;
  }
}

export const viewOf = ({ texture }: BindingInfo): GPUTextureViewDimension =>
  (texture?.viewDimension ?? "2d") as GPUTextureViewDimension;

/** A lone shader's textures are sampled as Shadertoy samples its own. Filters for video clamp, and have no mips. */
export function samplingOf(feed: Feed | undefined, host: string | undefined): { filter: Filter; wrap: Wrap } {
  if (feed) return { filter: feed.filter, wrap: feed.wrap };
  return host === "isf" || host === "retroarch"
    ? { filter: "linear", wrap: "clamp" }
    : { filter: "mipmap", wrap: "repeat" };
}

export function shapeOf(info: BindingInfo, feed: Feed | undefined, { width, height, layers }: Texels): TextureShape {
  const [view, sampleType] = [viewOf(info), info.texture?.sampleType];
  const isInteger = sampleType === "sint" || sampleType === "uint";
  const format = isInteger ? sampleType : feed?.srgb ? "srgb" : "bytes";
  return { width, height, layers, view, format, hasMips: !isInteger && view !== "1d" && view !== "3d" };
}
