// Turns the values of a probe into pixels.

import type { Probe } from "../../client";

type Colour = readonly [red: number, green: number, blue: number];

/** Rises evenly in lightness, so it reads without colour vision. */
export const RAMP: readonly Colour[] = [
  [16, 18, 56],
  [44, 78, 140],
  [32, 144, 140],
  [122, 206, 88],
  [252, 240, 140],
];
export const NOT_A_NUMBER: Colour = [255, 0, 255];
export const INFINITE: Colour = [255, 64, 32];

export const cssColour = (colour: Colour): string => `rgb(${colour.join(" ")})`;

export interface Shading {
  /** The lanes shown: one on the ramp, or up to three as red, green and blue. */
  lanes: number[];
}

/** The shown lanes at a pixel; `undefined` where the instruction did not run. */
export function lanesAt(probe: Probe, pixel: number, { lanes }: Shading): number[] | undefined {
  if (!probe.reached[pixel]) return undefined;
  return lanes.map((lane) => probe.values[pixel * probe.lanes + lane] ?? 0);
}

export function onRamp(share: number): Colour {
  const at = share * (RAMP.length - 1);
  const [low = INFINITE, high = low] = RAMP.slice(Math.floor(at));
  const mix = (channel: 0 | 1 | 2): number => low[channel] + (high[channel] - low[channel]) * (at % 1);
  return [mix(0), mix(1), mix(2)];
}

export interface Painting {
  image: ImageData;
  /** Of the finite values in the shown lanes, if there are any. */
  range: [least: number, most: number] | undefined;
}

/** The range is stretched over the colours, except that a vector within 0 to 1 is taken for a colour already. */
export function paintProbe(probe: Probe, shading: Shading): Painting {
  const pixels = probe.visits.map((_, pixel) => lanesAt(probe, pixel, shading));
  const finite = pixels.flatMap((values) => values?.filter(Number.isFinite) ?? []);
  const [least, most] = [
    finite.reduce((a, b) => Math.min(a, b), Infinity),
    finite.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
  const isScalar = shading.lanes.length === 1;
  const [from, to] = !isScalar && least >= 0 && most <= 1 ? [0, 1] : [least, most];
  const share = (value: number): number => (to > from ? (value - from) / (to - from) : 0.5);

  function colourOf(values: number[]): Colour {
    if (values.some(Number.isNaN)) return NOT_A_NUMBER;
    if (!values.every(Number.isFinite)) return INFINITE;
    const [red = 0, green = 0, blue = 0] = values.map(share);
    return isScalar ? onRamp(red) : [red * 255, green * 255, blue * 255];
  }

  const image = new ImageData(probe.width, probe.height);
  pixels.forEach((values, pixel) => values && image.data.set([...colourOf(values), 255], pixel * 4));
  return { image, range: finite.length > 0 ? [least, most] : undefined };
}
