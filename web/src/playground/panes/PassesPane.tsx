import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { type Lens, Timeline } from "../../views";
import { CheckAlarm } from "../../views/CheckAlarm";
import { Button } from "../../views/controls/Button";
import { Tabs } from "../../views/controls/Tabs";
import { passesOf, withPreset } from "../state/pipeline";
import type { Workspace } from "../state/workspace";
import { Pane } from "./Pane";
import { PipelineEditor } from "./PipelineEditor";

export function PassesPane({ workspace }: { workspace: Workspace }): JSX.Element {
  const { lens } = workspace;
  const [isEditing, setEditing] = useState(false);
  const catalog = lens.catalog.value;
  const passes = passesOf(workspace.project.value);
  const helpOf = (preset: string): string | undefined => catalog?.presets.find(({ name }) => name === preset)?.help;

  function choose(preset: string): void {
    lens.forgetSteps();
    workspace.adjust((project) => withPreset(project, preset));
  }

  const head = (
    <>
      <span class="sl-spacer" />
      <Button
        label={isEditing ? "Done" : "Edit passes"}
        icon={isEditing ? "check" : "sliders"}
        look="quiet"
        disabled={!catalog}
        onClick={() => setEditing(!isEditing)}
      />
    </>
  );
  return (
    <Pane title="Passes" number={2} head={head} canGrow={false}>
      {catalog && (
        <div class="pg-presets">
          <Tabs
            label="Preset"
            look="segments"
            value={passes}
            choices={catalog.presets.map(({ name }) => [name, name])}
            hint={helpOf}
            onChange={choose}
          />
          <p>{helpOf(passes) ?? "Your own list of passes"}</p>
        </div>
      )}
      <MissingSteps lens={lens} />
      {isEditing && <CheckAlarm lens={lens} />}
      {isEditing && catalog ? <PipelineEditor workspace={workspace} catalog={catalog} /> : <Timeline lens={lens} />}
    </Pane>
  );
}

function MissingSteps({ lens }: { lens: Lens }): JSX.Element {
  const { step, base } = lens.missingSteps.value;
  return (
    <>
      {step !== undefined && (
        <p class="sl-notice" role="note">
          There is no step <code>{step}</code> here, so the final result is shown.
        </p>
      )}
      {base !== undefined && (
        <p class="sl-notice" role="note">
          There is no step <code>{base}</code> here to compare with.
        </p>
      )}
    </>
  );
}
