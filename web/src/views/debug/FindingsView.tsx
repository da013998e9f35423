import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import type { Finding } from "../../client";
import { Button } from "../controls/Button";
import { Empty, Panel, Prose } from "../controls/Panel";
import type { Lens } from "../lens";
import { Messages } from "../Problems";
import { doneIn } from "./analysis";

interface FindingsProps {
  lens: Lens;
  /** These bring the preview and the debugger forward. Without one, its button is left out. */
  onShow?: (() => void) | undefined;
  onDebug?: (() => void) | undefined;
}

/** What the sanitizer found. It takes no room while there is nothing. */
export function FindingList({ lens, onShow, onDebug }: FindingsProps): JSX.Element | null {
  const { analysis } = lens;
  const [findings, shown] = [analysis.list.value, analysis.shown.value];
  if (findings.length === 0 || lens.stale.value) return null;

  function actionsFor(finding: Finding): JSX.Element {
    const show = (): void => {
      analysis.show(finding === shown ? undefined : finding);
      onShow?.();
    };
    const debug = (): void => {
      lens.debugger.startAt(finding);
      onDebug?.();
    };
    return (
      <div class="sl-actions">
        {onShow && finding.extent[1] > 1 && (
          <button type="button" class="sl-link" onClick={show}>
            {finding === shown ? "Hide its pixels" : "Show its pixels"}
          </button>
        )}
        {onDebug && (
          <button type="button" class="sl-link" onClick={debug}>
            Debug it
          </button>
        )}
      </div>
    );
  }

  return (
    <div class="sl-problems sl-findings" role="log" aria-label="Findings">
      <Messages
        lens={lens}
        messages={findings.map(({ message }) => message)}
        onPlace={(range) => lens.jumpTo(range)}
        after={(index) => findings[index] && actionsFor(findings[index])}
      />
    </div>
  );
}

/** A job that ends sooner shows no progress. */
const PROGRESS_DELAY_MS = 1000;

/** How far the sanitizer is, once it has taken a while, and the way to stop or start it. */
export function SanitizerProgress({ lens: { analysis } }: { lens: Lens }): JSX.Element | null {
  const progress = analysis.progress.value;
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    setSlow(false);
    const timer = progress === undefined ? undefined : setTimeout(() => setSlow(true), PROGRESS_DELAY_MS);
    return () => clearTimeout(timer);
  }, [progress === undefined]);
  if (!analysis.isOn.value)
    return <Button label="Resume the sanitizer" look="quiet" onClick={() => analysis.repeat()} />;
  if (!isSlow || progress === undefined) return null;
  return (
    <span class="sl-muted sl-progress">
      Sanitizing: {Math.round(100 * progress)}%
      <Button label="Stop the sanitizer" icon="close" look="icon" onClick={() => (analysis.isOn.value = false)} />
    </span>
  );
}

/** What was sanitized, and what was not. */
export function SanitizerSummary({ lens }: { lens: Lens }): JSX.Element {
  const outcome = lens.analysis.findings.value;
  const [done, setting] = [doneIn(outcome), outcome?.setting];
  if (!outcome) return <p class="sl-muted">{lens.analysis.isOn.value ? "Sanitizing…" : "The sanitizer is stopped."}</p>;
  if (!done || !setting) {
    return (
      <p class="sl-muted">
        Not sanitized: <Prose text={"failed" in outcome.attempt ? outcome.attempt.failed : ""} />.
      </p>
    );
  }
  const where =
    setting.wiring?.entry.stage === "fragment"
      ? ` at ${setting.inputs.size.join(" × ")} pixels and ${setting.moment.time.toFixed(2)} s`
      : "";
  return (
    <>
      <p class="sl-muted">
        The sanitizer found {done.findings.length || "nothing"}
        {where}.{" "}
        <button type="button" class="sl-link" onClick={() => lens.analysis.repeat()}>
          Look again
        </button>
      </p>
      <Messages lens={lens} messages={done.gaps} onPlace={(range) => lens.jumpTo(range)} />
    </>
  );
}

/** The findings as a view of their own, for a widget. */
export function FindingsView(props: FindingsProps): JSX.Element {
  const { lens } = props;
  useEffect(() => void (lens.analysis.isOn.value = true), []);
  return (
    <Panel lens={lens} name="findings-view">
      <FindingList {...props} />
      <Empty>
        <SanitizerSummary lens={lens} />
        <SanitizerProgress lens={lens} />
      </Empty>
    </Panel>
  );
}
