// Getting the shader of a step onto the GPU.

import { useEffect, useState } from "preact/hooks";

import type { Format, RemoteCompilation } from "../../client";
import { messageOf } from "../../client/crash";
import type { Lens } from "../lens";
import type { Gpu, Program } from "./gpu";
import { type Wiring, wiringOf } from "./uniforms";

export type Shader = { code: string; fileName: string; wiring: Wiring } | { error: string };

export async function shaderOf(
  compilation: RemoteCompilation,
  step: number,
  format: Format,
  entry: string | undefined,
  signal?: AbortSignal,
): Promise<Shader> {
  const wiring = wiringOf(await compilation.call("reflection", [step], { signal }), entry);
  const { text: code, fileName, diagnostics } = await compilation.call("output", [step, format], { signal });
  if (code === undefined) return { error: diagnostics.find(({ severity }) => severity === "error")?.message ?? "" };
  if (wiring?.entry.stage !== "fragment") return { error: "There is no fragment shader." };
  if (format === "glsl" && wiring.entry !== wiring.entries.find(({ stage }) => stage === "fragment")) {
    return { error: "Without WebGPU, only a module's first fragment shader is drawn." };
  }
  return { code, fileName, wiring };
}

export interface Linked {
  gpu: Gpu;
  program?: Program;
  error?: string;
}

async function link(gpu: Gpu, shader: Shader): Promise<Linked> {
  if ("error" in shader) return { gpu, error: shader.error };
  try {
    return { gpu, program: await gpu.link(shader.code, shader.wiring) };
  } catch (error) {
    return { gpu, error: messageOf(error) };
  }
}

/** The program of a step. The old one stays until the new one is ready, so the picture does not blink while typing. */
export function useProgram(lens: Lens, gpu: Gpu | null | undefined, step: number | undefined): Linked | undefined {
  const [compilation, entry] = [lens.result.value, lens.scene.entry.value];
  const [linked, setLinked] = useState<Linked>();
  useEffect(() => {
    if (!compilation || !gpu || step === undefined) return void setLinked(undefined);
    return lens.ask(async (signal) => {
      const made = await link(gpu, await shaderOf(compilation, step, gpu.format, entry, signal));
      if (signal.aborted) made.program?.dispose();
      return made;
    }, setLinked);
  }, [compilation, gpu, step, entry]);
  useEffect(() => () => linked?.program?.dispose(), [linked]);
  return linked?.gpu === gpu ? linked : undefined;
}
