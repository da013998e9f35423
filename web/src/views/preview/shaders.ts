// The text and the wiring of each pass, as a player takes them.

import type { ProjectPass, RemoteCompilation } from "../../client";
import type { Gpu, Shader } from "../../player/gpu";
import type { Pass } from "../../player/player";
import { glslOfEntry } from "../download";
import type { Lens } from "../lens";
import { LONE_PASS } from "../project";
import { wiringFor } from "./wiring";

/** The shader cannot be drawn, though nothing went wrong in the compiler. */
export class NotDrawable extends Error {}

async function shaderOf(
  lens: Lens,
  of: RemoteCompilation,
  step: number | undefined,
  format: Gpu["format"],
): Promise<Shader> {
  const wiring = wiringFor(lens.scene, await of.call("reflection", [step]));
  if (wiring?.entry.stage !== "fragment") throw new NotDrawable("There is no fragment shader.");
  const textOf = async (entry: string): Promise<string> => {
    const isAlone = format === "wgsl" || wiring.entries.length === 1;
    const { text, diagnostics } = await (isAlone
      ? of.call("output", [step, format])
      : glslOfEntry(lens, of, step, entry));
    if (text === undefined) throw new NotDrawable(diagnostics.find(({ severity }) => severity === "error")?.message);
    return text;
  };
  const vertexCode = format === "glsl" && wiring.vertex ? await textOf(wiring.vertex.name) : undefined;
  return { code: await textOf(wiring.entry.name), vertexCode, wiring };
}

/** The other passes do not change while one is edited. */
const KNOWN = new WeakMap<RemoteCompilation, Partial<Record<Gpu["format"], Promise<Shader>>>>();

/** The pass that is being looked at is drawn as it is at a step, and the others as they are at their end. */
export async function passesToDraw(lens: Lens, step: number, format: Gpu["format"]): Promise<(Pass & ProjectPass)[]> {
  await lens.project.settled();
  const result = lens.result.peek();
  const passes = lens.project.passes.peek();

  async function shaderFor({ name }: ProjectPass): Promise<Shader | undefined> {
    if (result && name === (result.request.pass ?? LONE_PASS).name) return shaderOf(lens, result, step, format);
    const other = lens.project.lastGood(name);
    if (!other) return undefined;
    const known = KNOWN.get(other) ?? {};
    KNOWN.set(other, known);
    return (known[format] ??= shaderOf(lens, other, undefined, format));
  }

  const drawn = passes.length > 0 ? passes.filter(({ role }) => role !== "sound") : [LONE_PASS];
  return Promise.all(drawn.map(async (pass) => ({ ...pass, shader: await shaderFor(pass) })));
}
