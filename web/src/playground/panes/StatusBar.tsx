import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { LANGUAGES } from "../../names";
import { type Lens, SanitizerProgress } from "../../views";
import { Button } from "../../views/controls/Button";
import { Select } from "../../views/controls/Select";
import { count, duration, ESTIMATED, plural } from "../../views/format";

/** A job that ends sooner shows no progress, so that typing does not flicker. */
const PROGRESS_DELAY_MS = 250;

const REMARK_SCOPES = [
  ["step", "Remarks of this pass"],
  ["all", "Remarks of all passes"],
  ["none", "No remarks"],
] as const;

export function StatusBar({ lens }: { lens: Lens }): JSX.Element {
  const status = lens.status.value;
  const isCompiling = status.kind === "compiling";
  const faulty = status.kind === "ready" ? lens.faultyStep.value : undefined;
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    setSlow(false);
    const timer = isCompiling ? setTimeout(() => setSlow(true), PROGRESS_DELAY_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isCompiling]);

  function content(): JSX.Element | string {
    if (status.kind === "compiling" && !lens.catalog.value) return "Loading the compiler…";
    if (status.kind === "compiling" && isSlow) {
      return (
        <>
          Compiling{status.pass && `: ${status.pass}`}…{" "}
          <Button label="Cancel" look="quiet" onClick={() => lens.cancel()} />
        </>
      );
    }
    if (status.kind !== "cancelled") return status.kind === "crashed" ? "The compiler stopped" : outcome(lens);
    return (
      <>
        Cancelled <Button label="Compile again" look="quiet" onClick={() => lens.retry()} />
      </>
    );
  }

  return (
    <div class="pg-status-bar">
      <div
        class="pg-status"
        role="status"
        data-status={status.kind}
        data-slow={isCompiling && isSlow}
        title={`Cost: ${ESTIMATED.toLowerCase()}`}
        data-wrong={faulty !== undefined}
      >
        <span>
          {content()}
          {faulty !== undefined && ` · other results after ${lens.steps.value[faulty]?.pass}`}
        </span>
      </div>
      <SanitizerProgress lens={lens} />
      <Select
        label="Remarks in the source"
        value={lens.inlineRemarks.value}
        choices={REMARK_SCOPES}
        onChange={(scope) => (lens.inlineRemarks.value = scope)}
      />
    </div>
  );
}

function outcome(lens: Lens): string {
  const summary = lens.latest.value?.summary;
  if (!summary) return "";
  const { language, diagnostics, steps, ok } = summary;
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const [first, last] = [steps[0], steps.findLast(({ phase }) => phase !== "target")];
  const change = (measure: "invocation" | "instructions"): string =>
    `${count(first?.[measure] ?? 0)} → ${count(last?.[measure] ?? 0)}`;
  // Inlining makes more instructions of the same work, so the work comes first.
  const work = summary.entryPoints.length > 0 ? [`cost ${change("invocation")}`] : [];
  const parts = ok
    ? [...work, `${change("instructions")} instructions`, duration(steps.reduce((sum, { millis }) => sum + millis, 0))]
    : [plural(errors, "error"), lens.stale.value && lens.result.value ? "showing the last good result" : []].flat();
  return [LANGUAGES[language], ...parts].join(" · ");
}
