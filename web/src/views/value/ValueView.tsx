import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { Probe, ProbeRun, RemoteCompilation, Selection, Turn } from "../../client";
import { hasRole } from "../../player/values";
import { Empty, Panel, Prose } from "../controls/Panel";
import { Select } from "../controls/Select";
import { doneIn } from "../debug/analysis";
import { exact, plural } from "../format";
import type { Lens } from "../lens";
import { caveatOf, settingOf, SMALL_SIZE } from "../preview/inputs";
import { PICTURE_SIZE } from "../preview/scene";
import { useAnswer } from "../query";
import { excerpt } from "../request";
import { lanesAt, type Shading } from "./colours";
import { laneName, ValuePicture } from "./ValuePicture";

/**
 * A shader that takes more steps would take seconds at the preview's size, and waits to be asked.
 * A clock would also count the wait for the interpreter's download, and for the jobs before this one.
 */
const QUICK_STEPS = 25_000;

interface Picked {
  of: Selection | undefined;
  lane?: number | undefined;
  /** Without one, a run that has a NaN, or else the last. */
  visit?: number | "last" | undefined;
  isPatient?: boolean;
}

/** The value is taken where it was selected: only there is it sure to be whole, for every call and trip. */
async function probeOf(lens: Lens, compilation: RemoteCompilation, picked: Picked, signal: AbortSignal) {
  if (!picked.of) return undefined;
  const { origin, removed } = await compilation.call("highlight", [lens.step.peek(), picked.of], { signal });
  if (!origin) return undefined;
  let setting = await settingOf(lens, compilation, SMALL_SIZE);
  let visit = picked.visit === "last" ? undefined : picked.visit;
  const probe = () =>
    compilation.call("probe", [origin.step, origin.instruction, { ...setting.inputs, visit }], { signal });

  let attempt = await probe();
  const { runs = [], nanCount = 0, height = 1, steps = 0 } = doneIn({ attempt }) ?? {};
  const withNan = picked.visit === undefined && nanCount === 0 ? runs.find(({ hasNan }) => hasNan) : undefined;
  const isSmall = height > 1 && setting.inputs.size === SMALL_SIZE;
  const grows = isSmall && (steps <= QUICK_STEPS || picked.isPatient === true);
  if (grows) setting = await settingOf(lens, compilation, PICTURE_SIZE);
  visit ??= withNan?.visit;
  if (grows || withNan) attempt = await probe();
  return { removed, attempt, setting, visit, isSmall: isSmall && !grows };
}

/** Without the calls that the first and the last run, and so all between, start with. */
function runName({ path, isRest, hasNan, hasInfinity }: ProbeRun, ends: ProbeRun[]): string {
  const differs = (turn: Turn, at: number): boolean =>
    ends.some((run) => JSON.stringify(run.path[at]) !== JSON.stringify(turn));
  const turns = path.slice(Math.max(0, path.findIndex(differs))).map((turn) => {
    const what = turn.kind === "call" ? turn.function : `trip ${turn.trip}`;
    return turn.line === undefined ? what : `${what} at line ${turn.line}`;
  });
  const faults = [hasNan && "NaN", hasInfinity && "infinity"].filter(Boolean).join(", ");
  return (isRest ? "All later runs" : turns.join(" › ")) + (faults && ` (${faults})`);
}

/** The selected value at every pixel, or in every invocation, from the interpreter. */
export function ValueView({ lens }: { lens: Lens }): JSX.Element {
  const { scene } = lens;
  const [selection, step, time] = [lens.selection.value, lens.step.value, scene.time.value];
  const [chosen, setPicked] = useState<Picked>();
  const picked = chosen && chosen.of === selection ? chosen : { of: selection };
  const { lane } = picked;
  const answer = useAnswer(
    lens,
    async (compilation, signal) => probeOf(lens, await lens.interpreter(compilation), picked, signal),
    [
      selection,
      step,
      time,
      picked.visit,
      picked.isPatient,
      scene.values.value,
      scene.pictures.value,
      scene.entry.value,
    ],
  );
  const { attempt, removed, setting, visit, isSmall } = answer?.value ?? {};
  const [wiring, caveat] = [setting?.wiring, setting && caveatOf(setting)];

  if (!attempt) {
    return (
      <Panel lens={lens} name="value">
        <Empty>
          <strong>{!selection ? "See any value" : answer?.fresh ? "No instruction computes this" : "Running…"}</strong>
          Click an expression in the source, the IR or the output to see it at every pixel.
        </Empty>
      </Panel>
    );
  }
  const probe = "done" in attempt ? attempt.done : undefined;
  const lanes = [...Array(probe?.lanes ?? 0).keys()];
  const runs = probe?.runs ?? [];
  const isPicture = (probe?.height ?? 0) > 1;
  const tools = (
    <>
      <code class="sl-excerpt">{excerpt(lens.result.value, lens.selected.value?.ranges[0])}</code>
      {probe && <span class="sl-tag">{probe.ty}</span>}
      <span class="sl-spacer">{!answer?.fresh && <span class="sl-muted">Running…</span>}</span>
      {isPicture && lanes.length > 1 && (
        <Select<number | undefined>
          label="Lane"
          value={lane}
          choices={[[undefined, "As a colour"], ...lanes.map((each) => [each, laneName(each, lanes.length)] as const)]}
          onChange={(chosen) => setPicked({ ...picked, lane: chosen })}
        />
      )}
      {runs.length > 1 && (
        <Select<number | "last">
          label="Call or trip"
          value={visit ?? "last"}
          choices={[
            ["last", `The last of ${runs.length} runs`],
            ...runs.map(
              (run) =>
                [run.visit, runName(run, [runs[0] ?? run, runs.findLast(({ isRest }) => !isRest) ?? run])] as const,
            ),
          ]}
          onChange={(run) => setPicked({ ...picked, visit: run })}
        />
      )}
      {wiring && hasRole(wiring, "time", "frame") && (
        <label class="sl-field">
          Time
          <input
            type="number"
            class="sl-input"
            step="any"
            defaultValue={Number(time.toFixed(2))}
            onInput={({ currentTarget }) => currentTarget.value && (scene.time.value = currentTarget.valueAsNumber)}
          />
        </label>
      )}
    </>
  );

  function body(): JSX.Element {
    if (!probe?.lanes) {
      const reason = attempt && "failed" in attempt ? attempt.failed : "this instruction has no numbers to show";
      return (
        <Empty>
          <p>
            No picture: <Prose text={reason} />.
          </p>
        </Empty>
      );
    }
    if (!isPicture) return <ValueTable probe={probe} shading={{ lanes }} />;
    const shown = lane !== undefined && lane < probe.lanes ? [lane] : lanes.slice(0, 3);
    return <ValuePicture probe={probe} shading={{ lanes: shown }} yUp={wiring?.yUp ?? false} />;
  }

  return (
    <Panel lens={lens} name="value" tools={tools}>
      {removed && <p class="sl-notice">As it was before {removed.pass} removed it.</p>}
      {caveat && <p class="sl-notice">{caveat}</p>}
      {isSmall && (
        <p class="sl-notice">
          Run at {SMALL_SIZE.join(" × ")}, because this shader is slow to interpret.{" "}
          <button type="button" class="sl-link" onClick={() => setPicked({ ...picked, isPatient: true })}>
            Use the preview's size
          </button>
        </p>
      )}
      {body()}
    </Panel>
  );
}

const MOST_ROWS = 256;

function ValueTable({ probe, shading }: { probe: Probe; shading: Shading }): JSX.Element {
  return (
    <div class="sl-scroll" role="group" aria-label="The value in each invocation" tabIndex={0}>
      <table class="sl-table">
        <thead>
          <tr>
            <th>Invocation</th>
            <th>Value</th>
            <th>Ran</th>
          </tr>
        </thead>
        <tbody>
          {probe.visits.slice(0, MOST_ROWS).map((visits, row) => (
            <tr key={row}>
              <td>{row}</td>
              <td>{lanesAt(probe, row, shading)?.map(exact).join(", ") ?? "none"}</td>
              <td>{plural(visits, "time")}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
