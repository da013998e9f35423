// The preview's settings as plain data.

import type { Scene } from "../views/preview/scene";
import type { BuiltInTexture } from "../views/preview/textures";

/** What is at its default is left out. */
export interface StoredPreview {
  /** In seconds. */
  time?: number | undefined;
  paused?: boolean | undefined;
  mouse?: number[] | undefined;
  entry?: string | undefined;
  uniforms?: Record<string, number[]> | undefined;
  textures?: Record<string, BuiltInTexture> | undefined;
}

function tableOf<T>(entries: (readonly [string, T])[]): Record<string, T> | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** A running clock is read without subscribing to it, or whatever stores the result would do so on every frame. */
export function storePreview(scene: Scene): StoredPreview | undefined {
  const isPlaying = scene.playing.value;
  const time = isPlaying ? scene.time.peek() : scene.time.value;
  const mouse = scene.mouse.value;
  const builtIn = [...scene.pictures.value].flatMap(([name, picture]) =>
    typeof picture === "string" ? [[name, picture] as const] : [],
  );
  const stored: StoredPreview = {
    time: time || undefined,
    paused: (!isPlaying && time > 0) || undefined,
    mouse: mouse.some((share) => share !== 0) ? mouse : undefined,
    entry: scene.entry.value,
    uniforms: tableOf([...scene.values.value]),
    textures: tableOf(builtIn),
  };
  return Object.values(stored).some((value) => value !== undefined) ? stored : undefined;
}

/** Never starts the clock: the reader may have asked for no motion. */
export function restorePreview(scene: Scene, stored: StoredPreview = {}): void {
  scene.time.value = stored.time ?? 0;
  if (stored.paused) scene.playing.value = false;
  scene.mouse.value = stored.mouse ?? [0, 0, 0, 0];
  scene.entry.value = stored.entry;
  scene.values.value = new Map(Object.entries(stored.uniforms ?? {}));
  scene.pictures.value = new Map(Object.entries(stored.textures ?? {}));
}

/** A sentence on the images of the user's own, which are too big to store; `undefined` if there are none. */
export function unstoredImages(scene: Scene, holder: string): string | undefined {
  const names = [...scene.pictures.value].filter(([, picture]) => typeof picture !== "string").map(([name]) => name);
  if (names.length === 0) return undefined;
  return `${holder} cannot hold your image for ${names.join(" and ")}, and shows a built-in picture in its place.`;
}
