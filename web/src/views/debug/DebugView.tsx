import type { JSX } from "preact";

import type { DebugTarget, Motion, Pause, VariableView } from "../../client";
import { Button } from "../controls/Button";
import type { IconName } from "../controls/Icon";
import { Empty, Panel, Prose } from "../controls/Panel";
import { Rows } from "../controls/Rows";
import { count } from "../format";
import type { Lens } from "../lens";
import { caveatOf, type Setting } from "../preview/inputs";
import { PICTURE_SIZE } from "../preview/scene";
import { useWiring } from "../preview/wiring";
import { excerpt } from "../request";

const MOTIONS: [Motion, string, IconName][] = [
  ["reverse", "Back to a breakpoint", "rewind"],
  ["back-over", "Step back over", "backOver"],
  ["back-into", "Step back", "left"],
  ["into", "Step into", "into"],
  ["over", "Step over", "over"],
  ["out", "Step out", "out"],
  ["continue", "On to a breakpoint", "play"],
];

/** One invocation of the current step, line by line. */
export function DebugView({ lens }: { lens: Lens }): JSX.Element {
  const session = lens.debugger;
  const [target, state, pause] = [session.target.value, session.state.value, session.pause.value];
  const isPicture = useWiring(lens)?.entry.stage === "fragment";
  if (!target) {
    const invocation: DebugTarget["invocation"] = isPicture ? [PICTURE_SIZE[0] / 2, PICTURE_SIZE[1] / 2, 0] : [0, 0, 0];
    return (
      <Panel lens={lens} name="debugger">
        <Empty>
          <Button label="Start debugging" icon="bug" look="primary" onClick={() => session.start({ invocation })} />
          <p>Step through one {isPicture ? "pixel" : "invocation"}, forwards and backwards.</p>
        </Empty>
      </Panel>
    );
  }
  const tools = (
    <>
      {MOTIONS.map(([motion, label, icon]) => (
        <Button key={motion} label={label} icon={icon} look="icon" onClick={() => session.move(motion)} />
      ))}
      <span class="sl-spacer" />
      {state?.setting && <Invocation lens={lens} setting={state.setting} invocation={target.invocation} />}
      <Button label="Stop debugging" icon="close" look="icon" onClick={() => session.restore(undefined)} />
    </>
  );
  const caveat = state?.setting && caveatOf(state.setting);
  return (
    <Panel lens={lens} name="debugger" tools={tools}>
      {caveat && <p class="sl-notice">{caveat}</p>}
      {pause ? (
        <Paused lens={lens} pause={pause} frame={state?.frame ?? 0} />
      ) : (
        <Empty>{state && "failed" in state.attempt ? <Prose text={state.attempt.failed} /> : "Recording…"}</Empty>
      )}
    </Panel>
  );
}

interface InvocationProps {
  lens: Lens;
  setting: Setting;
  invocation: DebugTarget["invocation"];
}

/** A pixel's row is counted as the source counts it. */
function Invocation({ lens, setting: { wiring, inputs }, invocation }: InvocationProps): JSX.Element {
  const stage = wiring?.entry.stage ?? "vertex";
  const axes = { fragment: ["x", "y"], vertex: ["Vertex"], compute: ["x", "y", "z"] }[stage];
  const turned = (value: number, axis: number): number =>
    stage === "fragment" && axis === 1 && wiring?.yUp ? inputs.size[1] - 1 - value : value;
  return (
    <>
      {axes.map((name, axis) => (
        <label key={name} class="sl-field">
          {name}
          <input
            type="number"
            class="sl-input"
            required
            min={0}
            max={stage === "fragment" ? (inputs.size[axis] ?? 1) - 1 : undefined}
            value={turned(invocation[axis] ?? 0, axis)}
            onChange={({ currentTarget: { validity, valueAsNumber } }) =>
              validity.valid &&
              lens.debugger.retarget(invocation.with(axis, turned(valueAsNumber, axis)) as typeof invocation)
            }
          />
        </label>
      ))}
      {stage === "fragment" && <span class="sl-muted">of {inputs.size.join(" × ")}</span>}
    </>
  );
}

function Paused({ lens, pause, frame }: { lens: Lens; pause: Pause; frame: number }): JSX.Element {
  const session = lens.debugger;
  const { stop, stops, stack, variables, values, outputs, cutShort } = pause;

  const row = ({ name, ty, value, origin }: VariableView): JSX.Element[] => [
    <span title={ty}>{name}</span>,
    value === undefined ? <span class="sl-muted">optimised away</span> : <span>{value}</span>,
    <>
      {origin !== undefined && (
        <Button label={`Where did ${name} come from?`} icon="left" look="icon" onClick={() => session.goTo(origin)} />
      )}
    </>,
  ];

  return (
    <>
      <div class="sl-tools sl-clock">
        <input
          type="range"
          aria-label="Stop"
          max={stops}
          value={stop}
          onInput={({ currentTarget }) => session.goTo(currentTarget.valueAsNumber)}
        />
        <span class="sl-muted" role="status">
          {stop === stops ? "At the end" : `Stop ${count(stop + 1)} of ${count(stops)}`}
        </span>
      </div>
      {cutShort && (
        <p class="sl-notice">
          <Prose text={cutShort} />
        </p>
      )}
      <div class="sl-columns">
        <div class="sl-scroll sl-results" role="group" aria-label="Variables" tabIndex={0}>
          {outputs.length > 0 && <Rows caption="Outputs" headings={[]} rows={outputs} />}
          {variables.length > 0 && <Rows caption="Variables" headings={[]} rows={variables.map(row)} />}
        </div>
        <div class="sl-scroll sl-results" role="group" aria-label="Calls and this line" tabIndex={0}>
          {stack.length > 0 && (
            <Rows
              caption="Calls"
              headings={[]}
              rows={stack.map((call, at) => [
                <button type="button" class="sl-link" aria-current={at === frame} onClick={() => session.showFrame(at)}>
                  {call.function}
                </button>,
                call.range && `line ${call.range.line}`,
              ])}
            />
          )}
          {values.length > 0 && (
            <Rows
              caption="This line computes"
              headings={[]}
              rows={values.map(({ range, value }) => [excerpt(lens.result.value, range), value])}
            />
          )}
          <p class="sl-muted sl-aside">Click a line's number, or press F9 in it, for a breakpoint.</p>
        </div>
      </div>
    </>
  );
}
