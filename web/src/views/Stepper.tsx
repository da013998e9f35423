import type { JSX } from "preact";

import { Button } from "./controls/Button";
import { type Choice, Select } from "./controls/Select";
import { stepName, targetHeading } from "./format";
import type { Lens } from "./lens";
import { numberOfStep } from "./steps";

/** The steps worth picking from a menu: those that changed something, and those in use. */
export function stepChoices(lens: Lens): Choice<number>[] {
  const inUse = [0, lens.step.value, lens.chosenBase.value];
  const target = targetHeading(lens.target.value);
  return [...lens.steps.value.entries()]
    .filter(([index, step]) => step.changed || inUse.includes(index))
    .map(([index, step]) => [
      index,
      `${numberOfStep(lens.steps.value, index)} · ${stepName(step)}`,
      step.phase === "target" ? target : undefined,
    ]);
}

/** The timeline in one line. */
export function Stepper({ lens }: { lens: Lens }): JSX.Element | null {
  const choices = stepChoices(lens);
  const at = choices.findIndex(([step]) => step === lens.step.value);
  const [back, on] = [choices[at - 1]?.[0], choices[at + 1]?.[0]];
  if (choices.length === 0) return null;
  return (
    <div class="sl-stepper">
      <Button
        label="Previous pass"
        icon="left"
        look="icon"
        disabled={back === undefined}
        onClick={() => lens.selectStep(back)}
      />
      <Select label="Step shown" value={lens.step.value} choices={choices} onChange={(step) => lens.selectStep(step)} />
      <Button
        label="Next pass"
        icon="right"
        look="icon"
        disabled={on === undefined}
        onClick={() => lens.selectStep(on)}
      />
    </div>
  );
}
