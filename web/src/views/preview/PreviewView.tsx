import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { Button } from "../controls/Button";
import { Empty, Panel } from "../controls/Panel";
import { Select } from "../controls/Select";
import type { Lens } from "../lens";
import { Interpreted } from "./Interpreted";
import { downloadPage } from "./page";
import { Pictures } from "./Pictures";
import type { Scene } from "./scene";
import { Settings } from "./Settings";
import { hasRole } from "./uniforms";
import { useWiring } from "./wiring";

/** The current step, running: a fragment shader as a live picture, any other as a table. */
export function PreviewView({ lens }: { lens: Lens }): JSX.Element {
  const { scene } = lens;
  const wiring = useWiring(lens);
  const [comparing, setComparing] = useState(false);
  const isPicture = wiring?.entry.stage === "fragment";
  const [isAnimated, hasChoice] = [wiring && hasRole(wiring, "time", "frame"), wiring && wiring.entries.length > 1];

  const tools = wiring && (isPicture || isAnimated || hasChoice) && (
    <>
      {hasChoice && (
        <Select
          label="Entry point"
          value={wiring.entry.name}
          choices={wiring.entries.map(({ name, stage }) => [name, `${name} (${stage})`])}
          onChange={(name) => (scene.entry.value = name)}
        />
      )}
      {isAnimated ? <Clock scene={scene} canPlay={isPicture} /> : <span class="sl-spacer" />}
      {isPicture && (
        <>
          <label class="sl-check" title="Beside the shader before any pass, with their difference">
            <input type="checkbox" checked={comparing} onChange={() => setComparing(!comparing)} />
            Compare
          </label>
          <Button
            label="Download as a runnable page"
            icon="download"
            look="icon"
            onClick={() =>
              lens.ask(
                () => downloadPage(lens),
                () => undefined,
              )
            }
          />
        </>
      )}
    </>
  );

  function body(): JSX.Element {
    if (!wiring || !isPicture) return <Interpreted lens={lens} wiring={wiring} />;
    if (!scene.held.value) return <Pictures lens={lens} wiring={wiring} comparing={comparing} />;
    return (
      <Empty>
        <Button label="Run the preview" icon="play" look="primary" onClick={() => (scene.held.value = false)} />
        <p>It waits for you, because a heavy shader can stall the GPU.</p>
      </Empty>
    );
  }

  return (
    <Panel lens={lens} name="preview" tools={tools || undefined}>
      {body()}
      {wiring && <Settings scene={scene} wiring={wiring} />}
    </Panel>
  );
}

/** The slider's end moves on by this many seconds whenever the clock passes it. */
const LAP = 30;

function Clock({ scene, canPlay }: { scene: Scene; canPlay: boolean }): JSX.Element {
  const [time, isPlaying] = [scene.time.value, scene.playing.value];
  return (
    <div class="sl-clock">
      {canPlay && (
        <Button
          label={isPlaying ? "Pause" : "Play"}
          icon={isPlaying ? "pause" : "play"}
          look="icon"
          onClick={() => (scene.playing.value = !isPlaying)}
        />
      )}
      <Button label="Rewind" icon="rewind" look="icon" onClick={() => (scene.time.value = 0)} />
      <input
        type="range"
        aria-label="Time"
        max={LAP * Math.max(1, Math.ceil(time / LAP))}
        step={0.05}
        value={time}
        onInput={({ currentTarget }) => {
          scene.playing.value = false;
          scene.time.value = currentTarget.valueAsNumber;
        }}
      />
      <span class="sl-muted">{time.toFixed(2)} s</span>
    </div>
  );
}
