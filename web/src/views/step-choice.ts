import { batch, computed, signal } from "@preact/signals";

import type { Step } from "../client";
import { nameOfStep, type StepName, stepNamed } from "./steps";

/** A step that the user picked. It keeps its name through results that lack it, so an edit and its undo lead back to it. */
export class StepChoice {
  readonly index = signal<number>();
  /** The name that was last looked up, and what was found. It stands until another step is picked. */
  private readonly lookedUp = signal<{ name: StepName; found: number | undefined }>();

  /** The name, if no step has it. */
  readonly missing = computed(() => (this.index.value === undefined ? this.standing()?.name : undefined));

  pick(index: number | undefined): void {
    batch(() => {
      this.lookedUp.value = undefined;
      this.index.value = index;
    });
  }

  nameIn(steps: readonly Step[]): StepName | undefined {
    const index = this.index.value;
    return this.standing()?.name ?? (index === undefined ? undefined : nameOfStep(steps, index));
  }

  lookUp(name: StepName | undefined, steps: readonly Step[]): void {
    if (name === undefined) return this.pick(undefined);
    const found = stepNamed(steps, name);
    // A number or a bare pass would move with the next edit.
    const exact = found === undefined || String(name).includes("#") ? name : (nameOfStep(steps, found) ?? name);
    batch(() => {
      this.lookedUp.value = { name: exact, found };
      this.index.value = found;
    });
  }

  private standing(): { name: StepName } | undefined {
    const lookedUp = this.lookedUp.value;
    return lookedUp?.found === this.index.value ? lookedUp : undefined;
  }
}
