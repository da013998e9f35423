import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { Inputs, Probe, RemoteCompilation, Selection } from "../../client";
import { Empty, Panel, Prose } from "../controls/Panel";
import { Select } from "../controls/Select";
import { exact, plural } from "../format";
import type { Lens } from "../lens";
import { hasRole } from "../preview/uniforms";
import { useWiring } from "../preview/wiring";
import { useAnswer } from "../query";
import { excerpt } from "../request";
import { lanesAt, type Shading } from "./colours";
import { laneName, ValuePicture } from "./ValuePicture";

const SIZE: [number, number] = [128, 72];

/** A value that is gone by the current step is shown as it last was. */
async function probeOf(
  compilation: RemoteCompilation,
  selection: Selection,
  now: number,
  inputs: Inputs,
  signal: AbortSignal,
) {
  const highlightAt = (step: number) => compilation.call("highlight", [step, selection], { signal });
  const { removed } = await highlightAt(now);
  const step = removed ? removed.step - 1 : now;
  const [instruction] = (await highlightAt(step)).instructions;
  if (instruction === undefined) return undefined;
  return { removed, attempt: await compilation.call("probe", [step, instruction, inputs], { signal }) };
}

/** The selected value at every pixel, or in every invocation, from the interpreter. */
export function ValueView({ lens }: { lens: Lens }): JSX.Element {
  const { scene } = lens;
  const [selection, step, time] = [lens.selection.value, lens.step.value, scene.time.value];
  const wiring = useWiring(lens);
  const [picked, setPicked] = useState<{ of: Selection | undefined; lane?: number; visit?: number }>();
  const { lane, visit } = picked?.of === selection ? (picked ?? {}) : {};
  const answer = useAnswer(
    lens,
    async (compilation, signal) => {
      if (!selection) return undefined;
      const inputs = { ...(wiring ? scene.inputs(wiring, SIZE) : { size: SIZE }), visit };
      return probeOf(await lens.interpreter(compilation), selection, step, inputs, signal);
    },
    [selection, step, wiring, time, visit],
  );
  const { attempt, removed } = answer?.value ?? {};

  if (!attempt) {
    return (
      <Panel lens={lens} name="value">
        <Empty>
          <strong>{!selection ? "See any value" : answer?.fresh ? "No value is here" : "Running…"}</strong>
          Click an expression in the source, the IR or the output to see it at every pixel.
        </Empty>
      </Panel>
    );
  }
  const probe = "done" in attempt ? attempt.done : undefined;
  const lanes = [...Array(probe?.lanes ?? 0).keys()];
  const visits = probe?.visits.reduce((a, b) => Math.max(a, b), 0) ?? 0;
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
          onChange={(chosen) => setPicked({ of: selection, lane: chosen, visit })}
        />
      )}
      {visits > 1 && (
        <label class="sl-field" title="It runs more than once for a pixel: in a loop, or from several calls">
          Visit
          <input
            type="number"
            class="sl-input"
            min={1}
            max={visits}
            placeholder="last"
            value={visit === undefined ? "" : visit + 1}
            onInput={({ currentTarget: { validity, value } }) =>
              validity.valid && setPicked({ of: selection, lane, visit: value ? Number(value) - 1 : undefined })
            }
          />
        </label>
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
    if (!isPicture) return <ValueTable probe={probe} shading={{ lanes, visit }} />;
    const shown = lane !== undefined && lane < probe.lanes ? [lane] : lanes.slice(0, 3);
    return <ValuePicture probe={probe} shading={{ lanes: shown, visit }} yUp={wiring?.yUp ?? false} />;
  }

  return (
    <Panel lens={lens} name="value" tools={tools}>
      {removed && <p class="sl-notice">As it was before {removed.pass} removed it.</p>}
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
