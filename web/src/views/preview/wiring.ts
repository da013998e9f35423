import { useMemo } from "preact/hooks";

import type { Reflection } from "../../client";
import { type Wiring, wiringOf } from "../../player/wiring";
import type { Lens } from "../lens";
import { useAnswer } from "../query";
import type { Scene } from "./scene";

export function wiringFor({ entry, mesh }: Scene, reflection: Reflection | undefined): Wiring | undefined {
  return wiringOf(reflection, entry.peek(), mesh.peek() !== "none");
}

/** How to run the current step: `undefined` until that is known, and for a module that has nothing to run. */
export function useWiring(lens: Lens): Wiring | undefined {
  const { scene } = lens;
  const step = lens.step.value;
  const reflection = useAnswer(lens, (compilation, signal) => compilation.call("reflection", [step], { signal }), [
    step,
  ])?.value;
  return useMemo(() => wiringFor(scene, reflection), [reflection, scene.entry.value, scene.mesh.value]);
}
