// Browsers allow a page few graphics contexts, so all of its previews share one.

import { batch, signal } from "@preact/signals";
import { useEffect } from "preact/hooks";

import type { Gpu } from "../../player/gpu";
import { openWebGl } from "../../player/webgl";
import { openWebGpu } from "../../player/webgpu";
import type { Scene } from "./scene";

/** A device that is lost again this soon is probably being hung by a shader. */
const SUSPICIOUS_MS = 10_000;

const shared = signal<Gpu | null>();
const users = new Set<Scene>();
let opening: Promise<Gpu | undefined> | undefined;
let lostAt = -Infinity;

async function open(): Promise<Gpu | undefined> {
  const gpu = (await openWebGpu().catch(() => undefined)) ?? openWebGl();
  shared.value = gpu ?? null;
  void gpu?.lost.then(() => batch(forget));
  return gpu;
}

export const sharedGpu = (): Promise<Gpu | undefined> => (opening ??= open());

function forget(): void {
  if (performance.now() - lostAt < SUSPICIOUS_MS) for (const scene of users) scene.held.value = true;
  lostAt = performance.now();
  opening = undefined;
  shared.value = undefined;
}

/** WebGPU, else WebGL2, else `null`; `undefined` while it opens, which it does again whenever it is lost. */
export function useGpu(scene: Scene): Gpu | null | undefined {
  const gpu = shared.value;
  useEffect(() => {
    if (gpu === undefined) void sharedGpu();
    users.add(scene);
    return () => void users.delete(scene);
  }, [gpu, scene]);
  return gpu;
}
