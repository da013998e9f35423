// The pictures that can be bound to a shader's textures.

import type { BindingInfo, Feed } from "../client";

/** RGBA bytes: layer by layer, each from the row at v = 0. */
export interface Texels {
  width: number;
  height: number;
  layers: number;
  data: Uint8ClampedArray<ArrayBuffer>;
}

type Colour = [number, number, number, number];
type Pattern = (u: number, v: number, layer: number) => Colour;

function hash(seed: number): number {
  let bits = Math.imul(seed ^ (seed >>> 16), 0x45d9f3b);
  bits = Math.imul(bits ^ (bits >>> 16), 0x45d9f3b);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

const cell = (u: number, v: number, layer: number, cells: number): number =>
  (layer * cells + (Math.floor(v * cells) % cells)) * cells + (Math.floor(u * cells) % cells);

const wave = (turns: number): number => 0.5 + 0.5 * Math.sin(2 * Math.PI * turns);

const PATTERNS = {
  waves: (u, v, layer) => {
    const swirl = 0.25 * wave(2 * u + v) + 0.2 * wave(3 * v - u) + layer / 7;
    return [wave(u + swirl), 0.2 + 0.6 * wave(v + swirl + 0.2), 0.3 + 0.7 * wave(u + v - swirl + 0.5), 1];
  },
  noise: (u, v, layer) => {
    const seed = 4 * cell(u, v, layer, 256);
    return [hash(seed + 1), hash(seed + 2), hash(seed + 3), hash(seed + 4)];
  },
  checker: (u, v) => ((Math.floor(u * 8) + Math.floor(v * 8)) % 2 ? [1, 1, 1, 1] : [0, 0, 0, 1]),
  gradient: (u, v) => [u, v, 0, 1],
} satisfies Record<string, Pattern>;

export type BuiltInTexture = keyof typeof PATTERNS;
export type Picture = BuiltInTexture | ImageData;

export const TEXTURE_NAMES: Record<BuiltInTexture, string> = {
  waves: "Waves",
  noise: "Noise",
  checker: "Checker",
  gradient: "UV gradient",
};

export function takesPicture({ kind, texture }: BindingInfo): boolean {
  return (
    kind === "external-texture" || (texture !== undefined && texture.sampleType !== "depth" && !texture.multisampled)
  );
}

/** Media share a picture wherever they are read. */
export const pictureKey = (texture: string, feed: Feed | undefined): string => feed?.source || texture;

/** A spectrum that falls towards the high notes, over a wave. */
export function musicAt(time: number): Texels {
  const data = new Uint8ClampedArray(512 * 2 * 4).fill(255);
  for (let column = 0; column < 512; column++) {
    const spectrum = (1 - column / 600) * (0.4 + 0.5 * wave(2 * time + column / 37));
    const sample = 0.25 + 0.5 * wave(3 * time + column / 128);
    data.set([255 * spectrum, 0, 0], 4 * column);
    data.set([255 * sample, 0, 0], 4 * (512 + column));
  }
  return { width: 512, height: 2, layers: 1, data };
}

const SHAPES: Record<string, [width: number, height: number, layers: number]> = {
  "1d": [256, 1, 1],
  cube: [64, 64, 6],
  "cube-array": [64, 64, 6],
  "3d": [32, 32, 32],
};

function imagePattern({ width, height, data }: ImageData, yUp: boolean): Pattern {
  return (u, v) => {
    const at = 4 * (Math.floor((yUp ? 1 - v : v) * height) * width + Math.floor(u * width));
    return Array.from(data.subarray(at, at + 4), (byte) => byte / 255) as Colour;
  };
}

export function texelsOf(picture: Picture, viewDimension: string, yUp: boolean): Texels {
  const builtIn = typeof picture === "string";
  const [width, height, layers] =
    SHAPES[viewDimension] ?? (builtIn ? [256, 256, 1] : [picture.width, picture.height, 1]);
  const pattern: Pattern = builtIn ? PATTERNS[picture] : imagePattern(picture, yUp);
  const data = new Uint8ClampedArray(width * height * layers * 4);
  for (let texel = 0; texel < width * height * layers; texel++) {
    const row = Math.floor(texel / width);
    const colour = pattern(((texel % width) + 0.5) / width, ((row % height) + 0.5) / height, Math.floor(row / height));
    for (let lane = 0; lane < 4; lane++) data[texel * 4 + lane] = (colour[lane] ?? 0) * 255;
  }
  return { width, height, layers, data };
}

export function upsideDown<T extends Uint8ClampedArray<ArrayBuffer> | Float32Array<ArrayBuffer>>(
  rgba: T,
  width: number,
): T {
  const [flipped, row] = [rgba.slice() as T, width * 4];
  for (let start = 0; start < rgba.length; start += row)
    flipped.set(rgba.subarray(start, start + row), rgba.length - row - start);
  return flipped;
}
