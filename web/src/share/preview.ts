// The preview's settings as plain data.

import type { Data } from "../client";
import { FIRST_ORBIT, type Orbit } from "../player/camera";
import type { MeshName } from "../player/meshes";
import type { BuiltInTexture } from "../player/textures";
import type { Scene } from "../views/preview/scene";

/** What is at its default is left out. */
export interface StoredPreview {
  /** In seconds. */
  time?: number | undefined;
  paused?: boolean | undefined;
  mouse?: number[] | undefined;
  entry?: string | undefined;
  uniforms?: Record<string, number[]> | undefined;
  textures?: Record<string, BuiltInTexture> | undefined;
  mesh?: MeshName | "none" | undefined;
  orbit?: Orbit | undefined;
  viewed?: string | undefined;
  buffers?: Record<string, Data> | undefined;
  dispatch?: [number, number, number] | undefined;
}

/** The bytes or characters of a buffer's contents that are still stored. */
const MOST_BUFFER_LENGTH = 32 * 1024;

const isSmall = (data: Data): boolean => ("text" in data ? data.text : data.bytes).length <= MOST_BUFFER_LENGTH;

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
    mesh: scene.mesh.value,
    orbit: scene.orbit.value === FIRST_ORBIT ? undefined : scene.orbit.value,
    viewed: scene.viewed.value,
    buffers: tableOf([...scene.buffers.value].filter(([, data]) => isSmall(data))),
    dispatch: scene.dispatch.value,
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
  scene.mesh.value = stored.mesh;
  scene.orbit.value = stored.orbit ?? FIRST_ORBIT;
  scene.viewed.value = stored.viewed;
  scene.buffers.value = new Map(Object.entries(stored.buffers ?? {}));
  scene.dispatch.value = stored.dispatch;
}

/** Sentences on the user's own images and large buffers, which are too big to store; `undefined` if there are none. */
export function unstoredImages(scene: Scene, holder: string): string | undefined {
  const images = [...scene.pictures.value].filter(([, picture]) => typeof picture !== "string").map(([name]) => name);
  const buffers = [...scene.buffers.value].filter(([, data]) => !isSmall(data)).map(([name]) => name);
  const sentences = [
    images.length > 0 &&
      `${holder} cannot hold your image for ${images.join(" and ")}, and shows a built-in picture in its place.`,
    buffers.length > 0 &&
      `${holder} cannot hold the contents of ${buffers.join(" and ")}, which are over ${MOST_BUFFER_LENGTH / 1024} KiB.`,
  ];
  return sentences.filter(Boolean).join(" ") || undefined;
}
