import type { JSX } from "preact";

import { Button } from "./controls/Button";
import { Prose } from "./controls/Panel";
import { describeCost, stepName } from "./format";
import type { Lens } from "./lens";
import { Messages } from "./Problems";
import { useAnswer } from "./query";

const LOWERING_HELP = "Turns the source into IR, spelling out what the language leaves implicit.";

/** What the current pass is for, whether it kept the meaning, and its remarks. */
export function StepDetails({ lens }: { lens: Lens }): JSX.Element | null {
  const index = lens.step.value;
  const step = lens.steps.value[index];
  const remarks = useAnswer(lens, (compilation, signal) => compilation.call("remarks", [index], { signal }), [index]);
  if (!step) return null;
  const help = index === 0 ? LOWERING_HELP : lens.catalog.value?.passes.find(({ name }) => name === step.pass)?.help;
  return (
    <div class="sl-details" role="group" aria-label="About this pass" tabIndex={0}>
      <h3>{stepName(step)}</h3>
      <p>
        <Prose text={help ?? ""} />
      </p>
      <p class="sl-muted">{describeCost(step.cost)}.</p>
      {index > 0 && (step.changed ? <Check lens={lens} step={index} /> : <p class="sl-muted">It changed nothing.</p>)}
      <Messages lens={lens} messages={remarks?.value ?? []} onPlace={(range) => lens.reveal(range)} />
    </div>
  );
}

function Check({ lens, step }: { lens: Lens; step: number }): JSX.Element {
  const [verdict, checking] = [lens.checks.value.get(step), lens.checking.value];
  if (!verdict) {
    return (
      <p class="sl-actions sl-muted">
        {checking ? "Checking in the background…" : "Checks are stopped."}
        <Button label={checking ? "Stop checks" : "Resume checks"} onClick={() => (lens.checking.value = !checking)} />
      </p>
    );
  }
  const { range } = verdict;
  return (
    <div class="sl-check-result" data-verdict={verdict.kind}>
      <strong>Check:</strong> <Prose text={verdict.text} />
      {verdict.kind === "same" && <span class="sl-muted"> (a test, not a proof)</span>}
      {range && (
        <p>
          <button type="button" class="sl-link" onClick={() => lens.reveal(range)}>
            Select the first value that diverges
          </button>
        </p>
      )}
      {verdict.details.length > 0 && <pre>{verdict.details.join("\n")}</pre>}
    </div>
  );
}
