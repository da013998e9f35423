// What the player needs from a graphics API.

import type { Filter, Wrap } from "../client";
import type { Mesh } from "./meshes";
import type { Uniform, Wiring } from "./wiring";

export type Size = [width: number, height: number];

export interface TextureShape {
  width: number;
  height: number;
  layers: number;
  view: GPUTextureViewDimension;
  /** `float` has 32 bits a channel where the device can filter those, and else 16 as `half` has. */
  format: "bytes" | "srgb" | "sint" | "uint" | "half" | "float";
  hasMips: boolean;
}

export interface Texture {
  readonly shape: TextureShape;
  /** RGBA bytes: layer by layer, each from row 0. */
  upload(bytes: Uint8ClampedArray<ArrayBuffer>): void;
  makeMips(): void;
  /** One layer as RGBA, from row 0: bytes or floats, as the texture holds them. */
  read(layer: number): Promise<Uint8ClampedArray<ArrayBuffer> | Float32Array<ArrayBuffer>>;
  dispose(): void;
}

export interface Sampled {
  texture: Texture;
  filter: Filter;
  wrap: Wrap;
}

export interface Draw {
  target: Texture;
  layer: number;
  /** A buffer is not cleared, so that a pixel which discards keeps its colour. */
  clears: boolean;
  mesh: Mesh;
  /** By the names of their bindings. */
  textures: ReadonlyMap<string, Sampled>;
  valueOf(uniform: Uniform): number[];
}

export interface Program {
  draw(draw: Draw): void;
  dispose(): void;
}

export interface Shader {
  code: string;
  /** In GLSL, the text of `wiring.vertex`. */
  vertexCode?: string | undefined;
  wiring: Wiring;
}

export interface Gpu {
  readonly name: "WebGPU" | "WebGL2";
  readonly format: "wgsl" | "glsl";
  /** Settles when the browser takes the device away. */
  readonly lost: Promise<unknown>;
  createTexture(shape: TextureShape): Texture;
  link(shader: Shader, target: TextureShape["format"]): Promise<Program>;
  /** Does some work, and rejects if the API found it invalid. */
  checked(work: () => void): Promise<void>;
  /** Whether what a shader draws has its bottom row first. */
  drawsBottomUp(wiring: Wiring): boolean;
  /** Shows a texture on the canvas that the device was opened with. */
  present(texture: Texture, isBottomUp: boolean): void;
}

export const isFloat = ({ format }: TextureShape): boolean => format === "half" || format === "float";

export function levelCount({ width, height, hasMips }: TextureShape): number {
  return hasMips ? 1 + Math.floor(Math.log2(Math.max(width, height))) : 1;
}

/** The source of a value for a fragment shader's input, given the name of a vector that runs from 0 to 1 over the picture. */
export function varyingValue(lanes: number, uv: string): string {
  return [`${uv}.x`, `${uv}.y`, "0.0", "1.0"].slice(0, lanes).join(", ");
}
