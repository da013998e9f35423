import type { JSX } from "preact";

import type { Lens } from "./lens";

/** Names the first pass that changed what the shader computes. */
export function CheckAlarm({ lens }: { lens: Lens }): JSX.Element | null {
  const faulty = lens.faultyStep.value;
  if (faulty === undefined) return null;
  return (
    <p class="sl-notice sl-alarm" role="alert">
      The shader gives other results after{" "}
      <button type="button" class="sl-link" onClick={() => lens.selectStep(faulty)}>
        {lens.steps.value[faulty]?.pass}
      </button>
      .
    </p>
  );
}
