import { useEffect, useState } from "preact/hooks";

import type { Gpu } from "./gpu";
import type { Scene } from "./scene";
import { openWebGl } from "./webgl";
import { openWebGpu } from "./webgpu";

let shared: Promise<Gpu | undefined> | undefined;

async function open(): Promise<Gpu | undefined> {
  const gpu = (await openWebGpu().catch(() => undefined)) ?? openWebGl();
  void gpu?.lost.then(() => (shared = undefined));
  return gpu;
}

/** WebGPU, else WebGL2. Browsers allow few contexts, so all previews share one; after it is lost, the next call opens another. */
function sharedGpu(): Promise<Gpu | undefined> {
  return (shared ??= open());
}

/** A device that is lost again this soon is probably being hung by the shader. */
const SUSPICIOUS_MS = 10_000;

/** The shared device, once it is open: `null` if the browser has none. It is opened again whenever it is lost. */
export function useGpu(scene: Scene): Gpu | null | undefined {
  const [gpu, setGpu] = useState<Gpu | null>();
  const held = scene.held.value;
  useEffect(() => {
    let wanted = !held;
    async function keepOpen(): Promise<void> {
      for (let lostAt = -Infinity; wanted; lostAt = performance.now()) {
        const opened = await sharedGpu();
        setGpu(opened ?? null);
        if (!opened) return;
        await opened.lost;
        setGpu(undefined);
        if (wanted && performance.now() - lostAt < SUSPICIOUS_MS) return void (scene.held.value = true);
      }
    }
    void keepOpen();
    return () => {
      wanted = false;
    };
  }, [held]);
  return held ? undefined : gpu;
}
