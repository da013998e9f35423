import { batch, signal } from "@preact/signals";

import type { Data } from "../../client";
import { FIRST_ORBIT } from "../../player/camera";
import type { Size } from "../../player/gpu";
import { Media } from "../../player/media";
import type { MeshName } from "../../player/meshes";
import { afterFrame, FRAMES_PER_SECOND, type Moment, NO_KEYS } from "../../player/moment";
import type { Picture } from "../../player/textures";

export const PICTURE_SIZE: Size = [512, 288];

/** What a shader is run with: the clock, the mouse, the uniforms and the textures. The GPU and the interpreter share it. */
export class Scene {
  /** While set, nothing runs on the GPU: someone else's shader could hang it. */
  readonly held = signal(false);
  readonly playing = signal(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  readonly time = signal(0);
  /** The frames that have been played since the buffers were empty. */
  readonly frame = signal(0);
  readonly mouse = signal([0, 0, 0, 0]);
  readonly keys = signal(NO_KEYS);
  readonly orbit = signal(FIRST_ORBIT);
  /** With `none`, the vertex shader is left out. */
  readonly mesh = signal<MeshName | "none">();
  readonly values = signal<ReadonlyMap<string, number[]>>(new Map());
  readonly pictures = signal<ReadonlyMap<string, Picture>>(new Map());
  /** The entry point to run; without one, the first fragment shader. */
  readonly entry = signal<string>();
  /** The pass whose buffer is shown in place of the picture. */
  readonly viewed = signal<string>();
  readonly buffers = signal<ReadonlyMap<string, Data>>(new Map());
  readonly dispatch = signal<[number, number, number]>();

  readonly media = new Media();
  private timeDelta = 1 / FRAMES_PER_SECOND;
  private date = Date.now();

  reset(): void {
    batch(() => {
      this.rewind();
      [this.mouse.value, this.keys.value, this.orbit.value] = [[0, 0, 0, 0], NO_KEYS, FIRST_ORBIT];
      for (const table of [this.values, this.pictures, this.buffers]) table.value = new Map<string, never>();
      for (const choice of [this.mesh, this.entry, this.viewed, this.dispatch]) choice.value = undefined;
    });
  }

  rewind(): void {
    this.timeDelta = 1 / FRAMES_PER_SECOND;
    batch(() => (this.time.value = this.frame.value = 0));
  }

  advance(seconds: number): void {
    [this.timeDelta, this.date] = [seconds, Date.now()];
    batch(() => {
      this.time.value += seconds;
      this.frame.value++;
    });
  }

  endKeyPresses(): void {
    this.keys.value = afterFrame(this.keys.peek());
  }

  setValue(name: string, value: number[]): void {
    this.values.value = new Map(this.values.value).set(name, value);
  }

  setPicture(key: string, picture: Picture): void {
    this.pictures.value = new Map(this.pictures.value).set(key, picture);
  }

  setBuffer(name: string, data: Data | undefined): void {
    const others = [...this.buffers.value].filter(([other]) => other !== name);
    this.buffers.value = new Map(data ? [...others, [name, data]] : others);
  }

  /** Reads all that the user sets, and the clock unless it is running, so that an effect runs again when they change. */
  settings(): unknown[] {
    const clock = this.playing.value ? [] : [this.time, this.frame, this.keys];
    const chosen = [this.mouse, this.orbit, this.mesh, this.values, this.pictures, this.entry, this.buffers];
    return [...chosen, this.dispatch, this.held, this.playing, ...clock].map((setting) => setting.value);
  }

  /** Where no frame depends on the last, the frame follows from the time, so that the clock can be dragged. */
  moment(hasState: boolean): Moment {
    const [time, mesh] = [this.time.peek(), this.mesh.peek()];
    return {
      time,
      timeDelta: this.timeDelta,
      frame: hasState ? this.frame.peek() : Math.floor(time * FRAMES_PER_SECOND),
      date: this.date,
      mouse: this.mouse.peek(),
      keys: this.keys.peek(),
      orbit: this.orbit.peek(),
      mesh: mesh === "none" ? undefined : mesh,
      values: this.values.peek(),
      pictures: this.pictures.peek(),
    };
  }
}
