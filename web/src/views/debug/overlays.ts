// What is painted over the preview.

import type { Finding, Profile } from "../../client";
import { NOT_A_NUMBER, onRamp } from "../value/colours";

const OPACITY = 200;

/** `undefined` for a vertex or compute shader, which has no picture. */
export function findingOverlay({ extent: [width, height], affected }: Finding): ImageData | undefined {
  if (height === 1) return undefined;
  const image = new ImageData(width, height);
  affected.forEach((isAffected, pixel) => isAffected && image.data.set([...NOT_A_NUMBER, OPACITY], 4 * pixel));
  return image;
}

export function costRange({ pixels }: Profile): [least: number, most: number] {
  return [pixels.reduce((a, b) => Math.min(a, b), Infinity), pixels.reduce((a, b) => Math.max(a, b), 0)];
}

export function heatMap(profile: Profile): ImageData {
  const [image, [least, most]] = [new ImageData(...profile.extent), costRange(profile)];
  const share = (cost: number): number => (most > least ? (cost - least) / (most - least) : 0);
  profile.pixels.forEach((cost, pixel) => image.data.set([...onRamp(share(cost)), OPACITY], 4 * pixel));
  return image;
}
