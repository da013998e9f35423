// What the preview needs from a graphics API. Pictures are read back, so one device serves every preview on a page.

import type { Scene, Size } from "./scene";
import type { Wiring } from "./uniforms";

/** WebGPU copies rows in steps of 256 bytes, so the width is a multiple of 64. */
export const PICTURE_SIZE: Size = [512, 288];

/** RGBA bytes, top row first. */
export type Pixels = Uint8ClampedArray<ArrayBuffer>;

export interface Program {
  draw(scene: Scene): Promise<Pixels>;
  dispose(): void;
}

export interface Gpu {
  readonly name: "WebGPU" | "WebGL2";
  readonly format: "wgsl" | "glsl";
  /** Settles when the browser takes the device away. */
  readonly lost: Promise<unknown>;
  link(code: string, wiring: Wiring): Promise<Program>;
}

/** The source of a value for a fragment shader's input, given the name of a vector that runs from 0 to 1 over the picture. */
export function varyingValue(lanes: number, uv: string): string {
  return [`${uv}.x`, `${uv}.y`, "0.0", "1.0"].slice(0, lanes).join(", ");
}
