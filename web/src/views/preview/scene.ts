import { signal } from "@preact/signals";

import type { BindingInfo, Inputs } from "../../client";
import { type Picture, type Texels, texelsOf, upsideDown } from "./textures";
import { FRAMES_PER_SECOND, initialValue, type Role, roleOf, type Uniform, type Wiring } from "./uniforms";

export type Size = [width: number, height: number];

/** What a shader is run with: the clock, the mouse, the uniforms and the textures. The GPU and the interpreter share it. */
export class Scene {
  /** While set, nothing runs on the GPU: someone else's shader could hang it. */
  readonly held = signal(false);
  readonly playing = signal(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  readonly time = signal(0);
  /** Shadertoy's `iMouse`, as shares of the picture from its bottom left. */
  readonly mouse = signal([0, 0, 0, 0]);
  readonly values = signal<ReadonlyMap<string, number[]>>(new Map());
  readonly pictures = signal<ReadonlyMap<string, Picture>>(new Map());
  /** The entry point to run; without one, the first fragment shader. */
  readonly entry = signal<string>();

  private readonly made = new Map<string, { picture: Picture; texels: Texels }>();

  reset(): void {
    this.time.value = 0;
    this.mouse.value = [0, 0, 0, 0];
    this.values.value = new Map();
    this.pictures.value = new Map();
    this.entry.value = undefined;
  }

  setValue(name: string, value: number[]): void {
    this.values.value = new Map(this.values.value).set(name, value);
  }

  setPicture(name: string, picture: Picture): void {
    this.pictures.value = new Map(this.pictures.value).set(name, picture);
  }

  pictureOf(name: string): Picture {
    return this.pictures.value.get(name) ?? "waves";
  }

  /** The same object for as long as the picture stays, so that it is uploaded once. */
  texels({ name, texture }: BindingInfo, yUp: boolean): Texels {
    const [picture, dimension] = [this.pictureOf(name), texture?.viewDimension ?? "2d"];
    const key = `${name} ${dimension} ${yUp}`;
    const known = this.made.get(key);
    if (known?.picture === picture) return known.texels;
    const texels = texelsOf(picture, dimension, yUp);
    this.made.set(key, { picture, texels });
    return texels;
  }

  value(uniform: Uniform, size: Size, yUp: boolean): number[] {
    const role = roleOf(uniform);
    const given = role ? this.driven(role, size, yUp) : this.values.value.get(uniform.name);
    return initialValue(uniform).map((initial, lane) => (role === "time" ? given?.[0] : given?.[lane]) ?? initial);
  }

  /** The same moment, for the interpreter. */
  inputs({ entry, uniforms, bindings, yUp }: Wiring, size: Size): Inputs {
    const set = Object.fromEntries(uniforms.map((uniform) => [uniform.name, this.value(uniform, size, yUp).join()]));
    const texture = bindings.find((info) => info.texture?.viewDimension === "2d");
    if (!texture) return { size, set, entry: entry.name };
    const { width, height, data } = this.texels(texture, yUp);
    const rgba = new Uint8Array((yUp ? upsideDown(data, width) : data).buffer);
    return { size, set, entry: entry.name, image: { width, height, rgba } };
  }

  private driven(role: Role, [width, height]: Size, yUp: boolean): number[] {
    const time = this.time.peek();
    const [x = 0, y = 0, pressX = 0, pressY = 0] = this.mouse.value;
    const values: Record<Role, number[]> = {
      time: [time],
      frame: [Math.floor(time * FRAMES_PER_SECOND)],
      resolution: [width, height, 1],
      mouse: [x * width, (yUp || y === 0 ? y : 1 - y) * height, pressX * width, pressY * height],
    };
    return values[role];
  }
}
