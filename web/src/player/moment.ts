// Everything that a frame depends on, and how the user's hands change it.

import type { Orbit } from "./camera";
import type { MeshName } from "./meshes";
import type { Picture, Texels } from "./textures";

export const FRAMES_PER_SECOND = 60;

/** Key codes, by the rows of Shadertoy's keyboard texture. */
export type Keys = [held: number[], justPressed: number[], toggled: number[]];
export const NO_KEYS: Keys = [[], [], []];

export interface Moment {
  /** In seconds. */
  time: number;
  timeDelta: number;
  frame: number;
  /** In milliseconds since 1970. */
  date: number;
  /** Shadertoy's `iMouse`, as shares of the picture from its bottom left. */
  mouse: number[];
  keys: Keys;
  orbit: Orbit;
  /** Without one, a sphere if there is a camera and else a quad. */
  mesh: MeshName | undefined;
  values: ReadonlyMap<string, number[]>;
  pictures: ReadonlyMap<string, Picture>;
}

export function withKey([held, justPressed, toggled]: Keys, { type, keyCode }: KeyboardEvent): Keys {
  const without = (codes: number[]): number[] => codes.filter((code) => code !== keyCode);
  if (type === "keyup") return [without(held), justPressed, toggled];
  if (held.includes(keyCode)) return [held, justPressed, toggled];
  return [
    [...held, keyCode],
    [...justPressed, keyCode],
    toggled.includes(keyCode) ? without(toggled) : [...toggled, keyCode],
  ];
}

/** A press shows for one frame. */
export const afterFrame = (keys: Keys): Keys => (keys[1].length > 0 ? [keys[0], [], keys[2]] : keys);

export function keyboardTexels(keys: Keys): Texels {
  const data = new Uint8ClampedArray(256 * 3 * 4).map((_, at) => (at % 4 === 3 ? 255 : 0));
  keys.forEach((codes, row) => codes.forEach((code) => (data[4 * (256 * row + (code & 255))] = 255)));
  return { width: 256, height: 3, layers: 1, data };
}

/** Where a pointer is, as shares of a canvas's picture from its bottom left. The picture keeps its proportions. */
export function pointerShares({ currentTarget, clientX, clientY }: MouseEvent): [x: number, y: number] {
  const canvas = currentTarget as HTMLCanvasElement;
  const box = canvas.getBoundingClientRect();
  const scale = Math.min(box.width / canvas.width, box.height / canvas.height);
  const within = (share: number): number => Math.min(1, Math.max(0, 0.5 + share));
  return [
    within((clientX - box.left - box.width / 2) / (canvas.width * scale)),
    within((box.top + box.height / 2 - clientY) / (canvas.height * scale)),
  ];
}

type Hand = Pick<Moment, "mouse" | "orbit">;

/** As on Shadertoy: the place of the drag, then where it began, which turns negative when the button goes up. */
export function withPointer({ mouse, orbit }: Hand, event: PointerEvent): Hand {
  const canvas = event.currentTarget as HTMLCanvasElement;
  const [[x, y], [lastX = 0, lastY = 0, pressX = 0, pressY = 0]] = [pointerShares(event), mouse];
  if (event.type === "pointerdown") {
    canvas.setPointerCapture(event.pointerId);
    return { mouse: [x, y, x, y], orbit };
  }
  if (event.type === "lostpointercapture")
    return { mouse: [lastX, lastY, -Math.abs(pressX), -Math.abs(pressY)], orbit };
  if (!canvas.hasPointerCapture(event.pointerId)) return { mouse, orbit };
  const pitch = Math.max(-89, Math.min(89, orbit[1] - 180 * (y - lastY)));
  return { mouse: [x, y, pressX, -Math.abs(pressY)], orbit: [orbit[0] - 360 * (x - lastX), pitch] };
}
