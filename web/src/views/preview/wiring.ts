import { useMemo } from "preact/hooks";

import type { Lens } from "../lens";
import { useAnswer } from "../query";
import { type Wiring, wiringOf } from "./uniforms";

/** How to run the current step: `undefined` until that is known, and for a module that has nothing to run. */
export function useWiring(lens: Lens): Wiring | undefined {
  const [step, entry] = [lens.step.value, lens.scene.entry.value];
  const reflection = useAnswer(lens, (compilation, signal) => compilation.call("reflection", [step], { signal }), [
    step,
  ])?.value;
  return useMemo(() => wiringOf(reflection, entry), [reflection, entry]);
}
