import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";

import type { Profile } from "../../client";
import { Button } from "../controls/Button";
import { Empty, Panel, Prose } from "../controls/Panel";
import { Rows } from "../controls/Rows";
import { mean, plural } from "../format";
import type { Lens } from "../lens";
import { caveatOf } from "../preview/inputs";
import { Pictures } from "../preview/Pictures";
import { textOf } from "../request";
import { cssColour, RAMP } from "../value/colours";
import { doneIn } from "./analysis";
import { SanitizerSummary } from "./FindingsView";
import { costRange, heatMap } from "./overlays";

/** What the current step executes: by pixel over the preview, and by function, loop and branch. */
export function CostView({ lens }: { lens: Lens }): JSX.Element {
  useEffect(() => void (lens.analysis.isOn.value = true), []);
  const outcome = lens.analysis.profile.value;
  const [profile, setting] = [doneIn(outcome), outcome?.setting];
  const overlay = useMemo(() => profile && heatMap(profile), [profile]);
  // The heat map is of one moment, and the picture under it has to be of the same.
  useEffect(() => void (lens.scene.playing.value = false), []);
  if (!profile || !setting) {
    return (
      <Panel lens={lens} name="cost">
        <Empty>
          {outcome && "failed" in outcome.attempt ? (
            <p>
              No profile: <Prose text={outcome.attempt.failed} />.
            </p>
          ) : lens.analysis.isOn.value ? (
            "Counting…"
          ) : (
            <Button label="Resume the sanitizer and the profiler" onClick={() => lens.analysis.repeat()} />
          )}
        </Empty>
      </Panel>
    );
  }
  const { wiring } = setting;
  const isPicture = wiring?.entry.stage === "fragment";
  const [[least, most], caveat] = [costRange(profile), caveatOf(setting)];
  const tools = (
    <>
      <span title="A simple operation on one scalar counts 1, a transcendental 4 and a texture read 16. It is not time.">
        <strong>{mean(profile.cost)}</strong> operations for each {isPicture ? "pixel" : "invocation"}, over{" "}
        {isPicture ? profile.extent.join(" × ") : plural(profile.invocations, "invocation")}
      </span>
      <span class="sl-spacer" />
      {isPicture && (
        <span class="sl-muted sl-actions">
          {mean(least)}
          <i class="sl-ramp" style={{ background: `linear-gradient(90deg, ${RAMP.map(cssColour).join()})` }} />
          {mean(most)}
        </span>
      )}
    </>
  );
  return (
    <Panel lens={lens} name="cost" tools={tools}>
      {caveat && <p class="sl-notice">{caveat}</p>}
      <div class="sl-columns">
        {isPicture && <Pictures lens={lens} wiring={wiring} overlay={overlay} isStill />}
        <div class="sl-scroll sl-results" role="group" aria-label="Functions, loops and branches" tabIndex={0}>
          <Tables lens={lens} profile={profile} />
          <div class="sl-aside">
            <SanitizerSummary lens={lens} />
          </div>
        </div>
      </div>
    </Panel>
  );
}

function Tables({ lens, profile: { functions, loops, branches } }: { lens: Lens; profile: Profile }): JSX.Element {
  function link({ file, line }: { file: number; line: number }, text = `line ${line}`): JSX.Element | string {
    const result = lens.result.value;
    const source = result && textOf(result, result.summary.files[file]?.name ?? "");
    if (!source || line === 0) return text;
    const from = source.split("\n", line - 1).reduce((sum, { length }) => sum + length + 1, 0);
    return (
      <button type="button" class="sl-link" onClick={() => lens.jumpTo({ file, from, to: from, line, column: 1 })}>
        {text}
      </button>
    );
  }
  const percent = (share: number): string => `${Math.round(100 * share)}%`;
  return (
    <>
      <Rows
        caption="Functions"
        headings={["Name", "Calls", "Own", "In all"]}
        rows={functions.map((it) => [link(it, it.name), mean(it.calls), mean(it.cost), mean(it.total)])}
      />
      {loops.length > 0 && (
        <Rows
          caption="Loops"
          headings={["Place", "Mean trips", "Most"]}
          rows={loops.map((it) => [link(it), mean(it.trips), mean(it.maxTrips)])}
        />
      )}
      {branches.length > 0 && (
        <Rows
          caption="Branches"
          headings={["Place", "Runs", "Neighbours diverge"]}
          rows={branches.map((it) => [link(it), mean(it.runs), percent(it.divergence)])}
        />
      )}
    </>
  );
}
