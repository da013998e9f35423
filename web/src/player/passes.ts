// What follows from the way that a project's passes are wired.

import type { Feed, ProjectPass, Side } from "../client";
import type { Size } from "./gpu";
import { type Media, viewOf } from "./media";
import type { Moment } from "./moment";
import type { Surroundings } from "./values";
import type { Wiring } from "./wiring";

type Wired = Pick<ProjectPass, "feeds" | "target">;

export const isDrawn = ({ kind }: Feed): boolean => kind === "buffer" || kind === "cube-buffer";

/** Whether a frame depends on the frames before it. */
export const hasState = (passes: readonly Wired[]): boolean => passes.some(({ target }) => target?.persistent);

export function sizeOfTarget({ target }: Wired, picture: Size): Size {
  const texels = (side: Side, whole: number): number =>
    Math.max(1, "share" in side ? Math.floor(whole * side.share) : side.texels);
  return target ? [texels(target.size[0], picture[0]), texels(target.size[1], picture[1])] : picture;
}

/** One pass among all, for a picture of some size. */
export interface Placement {
  pass: Wired;
  passes: readonly Wired[];
  picture: Size;
}

export function surroundingsOf(
  { pass, passes, picture }: Placement,
  wiring: Wiring,
  media: Media,
  moment: Moment,
): Surroundings {
  function sizeOf(name: string): [number, number, number] {
    const feed = pass.feeds.find(({ texture }) => texture === name);
    const source = feed && isDrawn(feed) && passes.find(({ target }) => target?.name === feed.source);
    if (source) return [...sizeOfTarget(source, picture), 1];
    const info = wiring.bindings.find((binding) => binding.name === name);
    const view = info ? viewOf(info) : "2d";
    const { width, height, layers } = media.texels(name, view, feed, wiring.yUp, moment);
    return [width, height, view === "3d" ? layers : 1];
  }
  return { wiring, size: sizeOfTarget(pass, picture), face: 0, sizeOf };
}
