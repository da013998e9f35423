import type { JSX } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";

import type { Step } from "../client";
import { CheckAlarm } from "./CheckAlarm";
import { Icon, type IconName } from "./controls/Icon";
import { Panel, Prose } from "./controls/Panel";
import { count, duration, ESTIMATED, mean, plural, signed, targetHeading } from "./format";
import type { Lens, StepCheck } from "./lens";

/** A step, or a run of steps that changed nothing. */
type Entry = { step: number } | { folded: number[] };

function entriesOf(steps: readonly number[], isShown: (step: number) => boolean): Entry[] {
  const entries: Entry[] = [];
  for (const step of steps) {
    const last = entries.at(-1);
    if (isShown(step)) entries.push({ step });
    else if (last && "folded" in last) last.folded.push(step);
    else entries.push({ folded: [step] });
  }
  return entries;
}

/** Every pass that ran, with what it changed. Click or use the arrow keys to step; shift-click picks the step to compare with. */
export function Timeline({ lens }: { lens: Lens }): JSX.Element {
  const [steps, current] = [lens.steps.value, lens.step.value];
  const [showAll, setShowAll] = useState(false);
  const [opened, setOpened] = useState<readonly number[]>([]);
  const list = useRef<HTMLDivElement>(null);
  const id = useId();
  const isShown = (step: number): boolean =>
    showAll || step === 0 || step === current || opened.includes(step) || steps[step]?.changed === true;
  const unchanged = steps.filter(({ changed }, step) => step > 0 && !changed).length;
  const most = Math.max(1, ...steps.map(({ instructions }) => instructions));
  const ofPreset = [...steps.keys()].filter((step) => steps[step]?.phase !== "target");
  const ofTarget = [...steps.keys()].filter((step) => steps[step]?.phase === "target");
  const heading = targetHeading(lens.target.value);

  useEffect(() => keepInSight(list.current), [current, steps.length]);

  function onKeyDown(event: KeyboardEvent): void {
    const shown = [...steps.keys()].filter(isShown);
    const at = shown.indexOf(current);
    const [back, on] = [shown[at - 1], shown[at + 1]];
    const moves = { ArrowUp: back, ArrowLeft: back, ArrowDown: on, ArrowRight: on, Home: 0, End: shown.at(-1) };
    if (!(event.key in moves)) return;
    event.preventDefault();
    lens.selectStep(moves[event.key as keyof typeof moves] ?? current);
  }

  function rows(indices: number[]): JSX.Element[] {
    return entriesOf(indices, isShown).map((entry) =>
      "step" in entry ? (
        <StepRow key={entry.step} lens={lens} id={`${id}-${entry.step}`} index={entry.step} most={most} />
      ) : (
        <Fold
          key={entry.folded[0]}
          steps={entry.folded.flatMap((step) => steps[step] ?? [])}
          onOpen={() => setOpened([...opened, ...entry.folded])}
        />
      ),
    );
  }

  return (
    <Panel lens={lens} name="timeline">
      <CheckAlarm lens={lens} />
      <div
        class="sl-steps"
        role="listbox"
        aria-label="Passes"
        aria-activedescendant={`${id}-${current}`}
        tabIndex={0}
        ref={list}
        onKeyDown={onKeyDown}
      >
        {rows(ofPreset)}
        {ofTarget.length > 0 && (
          <div role="group" aria-label={heading}>
            <div class="sl-step-heading" aria-hidden="true">
              {heading}
            </div>
            {rows(ofTarget)}
          </div>
        )}
      </div>
      <OutputCheck lens={lens} />
      {unchanged > 0 && (
        <label class="sl-check">
          <input
            type="checkbox"
            checked={showAll}
            onChange={() => {
              setShowAll(!showAll);
              setOpened([]);
            }}
          />
          Show {count(unchanged)} that changed nothing
        </label>
      )}
    </Panel>
  );
}

/** The check's last step: the output, read back and run. */
function OutputCheck({ lens }: { lens: Lens }): JSX.Element | null {
  if (!lens.result.value?.summary.checksOutput) return null;
  const verdict = lens.checks.value.get(lens.steps.value.length);
  const isWrong = verdict?.kind === "differs";
  return (
    <div class="sl-output-check" role={isWrong ? "alert" : undefined}>
      <VerdictMark verdict={verdict} expected={lens.checking.value} />
      <span class="sl-step-name">The output, read back</span>
      {verdict && verdict.kind !== "same" && (
        <span class={isWrong ? "sl-alarm" : "sl-muted"}>
          <Prose text={verdict.text} />
        </span>
      )}
    </div>
  );
}

function keepInSight(list: HTMLElement | null): void {
  const row = list?.querySelector<HTMLElement>("[aria-selected=true]");
  if (!list || !row) return;
  const lowest = row.offsetTop + row.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, lowest));
}

function Fold({ steps, onOpen }: { steps: Step[]; onOpen: () => void }): JSX.Element {
  const remarks = steps.reduce((sum, step) => sum + step.remarks, 0);
  return (
    <div
      class="sl-fold"
      role="option"
      aria-selected={false}
      title={steps.map(({ pass }) => pass).join(", ")}
      onClick={onOpen}
    >
      {steps.length} unchanged{remarks > 0 && ` · ${plural(remarks, "remark")}`}
    </div>
  );
}

function StepRow({
  lens,
  id,
  index,
  most,
}: {
  lens: Lens;
  id: string;
  index: number;
  most: number;
}): JSX.Element | null {
  const [step, before] = [lens.steps.value[index], lens.steps.value[index - 1]];
  if (!step) return null;
  const change = step.instructions - (before?.instructions ?? step.instructions);
  const cost = costOf(lens, index);
  return (
    <div
      id={id}
      class="sl-step"
      role="option"
      aria-selected={index === lens.step.value}
      data-pass={step.pass}
      data-base={index === lens.chosenBase.value}
      onClick={({ shiftKey }) => (shiftKey ? (lens.chosenBase.value = index) : lens.selectStep(index))}
    >
      <VerdictMark verdict={lens.checks.value.get(index)} expected={index > 0 && step.changed && lens.checking.value} />
      <span class="sl-step-name">
        {step.pass}
        {step.round > 1 && <small> round {step.round}</small>}
      </span>
      <span class={change < 0 ? "sl-step-change sl-fewer" : "sl-step-change"}>{change !== 0 && signed(change)}</span>
      <span class="sl-step-count" title="Instructions">
        {count(step.instructions)}
      </span>
      <span class="sl-step-facts" title={cost.isExecuted ? EXECUTED : ESTIMATED}>
        {cost.isExecuted ? "executes" : "cost"} {before ? signed(cost.change) : mean(cost.total)} ·{" "}
        {duration(step.millis)}
        {step.remarks > 0 && ` · ${plural(step.remarks, "remark")}`}
      </span>
      <span class="sl-step-bar" style={{ "--share": String(step.instructions / most) }} />
    </div>
  );
}

const EXECUTED = "The operations that one invocation executes, on average, with the preview's settings";

/** What the profiler counted if it has been to this step, and otherwise the estimate. */
function costOf(lens: Lens, index: number): { total: number; change: number; isExecuted: boolean } {
  const [steps, executed] = [lens.steps.value, lens.analysis.executed.value];
  const total = executed?.get(index);
  const earlier = [...(executed ?? [])].findLast(([step]) => step < index)?.[1];
  if (total !== undefined) return { total, change: total - (earlier ?? total), isExecuted: true };
  const estimate = steps[index]?.invocation ?? 0;
  return { total: estimate, change: estimate - (steps[index - 1]?.invocation ?? estimate), isExecuted: false };
}

const VERDICT_ICONS: Record<StepCheck["kind"], IconName> = { same: "check", differs: "close", notChecked: "minus" };

function VerdictMark({ verdict, expected }: { verdict: StepCheck | undefined; expected: boolean }): JSX.Element {
  if (!verdict) return <span class="sl-verdict" data-verdict={expected ? "pending" : "none"} />;
  return (
    <span class="sl-verdict" data-verdict={verdict.kind} role="img" aria-label={verdict.text} title={verdict.text}>
      <Icon name={VERDICT_ICONS[verdict.kind]} />
    </span>
  );
}
