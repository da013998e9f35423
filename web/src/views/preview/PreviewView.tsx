import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";

import { tabName } from "../../names";
import { hasCamera } from "../../player/camera";
import { attributeFor, MESH_NAMES, type MeshName } from "../../player/meshes";
import { FRAMES_PER_SECOND } from "../../player/moment";
import { hasState, sizeOfTarget } from "../../player/passes";
import { locationsOf, vertexShaderFor, type Wiring } from "../../player/wiring";
import { Button } from "../controls/Button";
import { Panel, Prose } from "../controls/Panel";
import { choicesOf, Select } from "../controls/Select";
import { ComputeView } from "../debug/ComputeView";
import { findingOverlay } from "../debug/overlays";
import type { Lens } from "../lens";
import { LONE_PASS } from "../project";
import { Interpreted } from "./Interpreted";
import { moves, Pictures } from "./Pictures";
import { PICTURE_SIZE, type Scene } from "./scene";
import { Settings } from "./Settings";
import { useWiring } from "./wiring";

/** The current step, running: a fragment shader as a live picture, any other as a table. `onDebug` shows the debugger. */
export function PreviewView({ lens, onDebug }: { lens: Lens; onDebug?: (() => void) | undefined }): JSX.Element {
  const { scene } = lens;
  const wiring = useWiring(lens);
  const [comparing, setComparing] = useState(false);
  const [isPicking, setPicking] = useState(false);
  const isPicture = wiring?.entry.stage === "fragment";
  const pass = lens.result.value?.request.pass ?? LONE_PASS;
  const finding = lens.analysis.shown.value;
  const overlay = useMemo(() => finding && findingOverlay(finding), [finding]);

  function debug([x, y]: [number, number]): void {
    const [width, height] = sizeOfTarget(pass, PICTURE_SIZE);
    const within = (share: number, size: number): number => Math.min(size - 1, Math.floor(share * size));
    setPicking(false);
    lens.debugger.start({ invocation: isPicture ? [within(x, width), within(1 - y, height), 0] : [0, 0, 0] });
    onDebug?.();
  }

  const tools = wiring && (
    <>
      <Choices lens={lens} wiring={wiring} />
      {moves(lens, wiring) ? (
        <Clock scene={scene} canPlay={isPicture} hasState={hasState(lens.project.passes.value)} />
      ) : (
        <span class="sl-spacer" />
      )}
      {isPicture && (
        <label class="sl-check" title="Beside the shader before any pass, with their difference">
          <input type="checkbox" checked={comparing} onChange={() => setComparing(!comparing)} />
          Compare
        </label>
      )}
      {onDebug && (
        <Button
          label={isPicture ? "Debug a pixel" : "Debug an invocation"}
          icon="bug"
          look="icon"
          onClick={() => (isPicture ? setPicking(!isPicking) : debug([0, 0]))}
        />
      )}
      {isPicture && (
        <Button
          label="Download as a runnable page"
          icon="download"
          look="icon"
          onClick={() =>
            lens.ask(
              async () => (await import("./page")).downloadPage(lens),
              () => undefined,
            )
          }
        />
      )}
    </>
  );

  function body(): JSX.Element {
    if (wiring?.entry.stage === "compute") return <ComputeView lens={lens} wiring={wiring} />;
    if (!wiring || !isPicture) return <Interpreted lens={lens} />;
    const onPick = isPicking ? debug : undefined;
    return <Pictures lens={lens} wiring={wiring} comparing={comparing} overlay={overlay} onPick={onPick} />;
  }

  return (
    <Panel lens={lens} name="preview" tools={tools}>
      {isPicking && (
        <p class="sl-notice">
          Click a pixel to step through it, or{" "}
          <button type="button" class="sl-link" onClick={() => debug([0.5, 0.5])}>
            take the middle one
          </button>
          .
        </p>
      )}
      {wiring &&
        isPicture &&
        shortcomings(lens, wiring).map((text) => (
          <p key={text} class="sl-notice">
            <Prose text={text} />
          </p>
        ))}
      {body()}
      {wiring && <Settings scene={scene} wiring={wiring} feeds={pass.feeds} />}
    </Panel>
  );
}

/** What the picture leaves out. */
function shortcomings({ project, scene }: Lens, { entry, entries, vertex }: Wiring): string[] {
  const said = project.failed.value.map(
    (name) => `${tabName(name)} has an error, so it draws as it last did, if at all.`,
  );
  if (project.passes.value.some(({ role }) => role === "sound"))
    said.push("The Sound pass is compiled, but not played.");
  const unfed = locationsOf(vertex?.inputs ?? []).filter((input) => !attributeFor(input));
  if (unfed.length > 0)
    said.push(`The mesh has nothing for ${unfed.map(({ name }) => `\`${name}\``).join(", ")}: zeros are given.`);
  if (!vertex && scene.mesh.value !== "none" && entries.some(({ stage }) => stage === "vertex"))
    said.push(`No vertex shader takes an input and gives all that \`${entry.name}\` takes, so that is drawn alone.`);
  return said;
}

function Choices({ lens: { scene, project }, wiring }: { lens: Lens; wiring: Wiring }): JSX.Element {
  const { entry, entries, host } = wiring;
  const buffers = project.passes.value.filter(({ target }) => target);
  const vertex = entry.stage === "fragment" && !host ? vertexShaderFor(entry, entries) : undefined;
  const meshes = locationsOf(vertex?.inputs ?? []).length > 0 ? MESH_NAMES : { quad: "Six vertices" };
  return (
    <>
      {entries.length > 1 && (
        <Select
          label="Entry point"
          value={entry.name}
          choices={entries.map(({ name, stage }) => [name, `${name} (${stage})`])}
          onChange={(name) => (scene.entry.value = name)}
        />
      )}
      {vertex && (
        <Select<MeshName | "none">
          label="Mesh"
          value={scene.mesh.value ?? (hasCamera(wiring) && meshes === MESH_NAMES ? "sphere" : "quad")}
          choices={[...choicesOf<MeshName>(meshes), ["none", "No vertex shader"]]}
          onChange={(mesh) => (scene.mesh.value = mesh)}
        />
      )}
      {buffers.length > 0 && (
        <Select<string | undefined>
          label="Picture or buffer"
          value={scene.viewed.value}
          choices={[
            [undefined, "Picture"],
            ...buffers.map(({ name, role }) => [name, tabName(name) + (role === "cubemap" ? ", +X" : "")] as const),
          ]}
          onChange={(name) => (scene.viewed.value = name)}
        />
      )}
    </>
  );
}

/** The slider's end moves on by this many seconds whenever the clock passes it. */
const LAP = 30;

function Clock({ scene, canPlay, hasState }: { scene: Scene; canPlay: boolean; hasState: boolean }): JSX.Element {
  const [time, isPlaying] = [scene.time.value, scene.playing.value];

  function nextFrame(): void {
    scene.playing.value = false;
    scene.endKeyPresses();
    scene.advance(1 / FRAMES_PER_SECOND);
  }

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
      <Button label="Rewind" icon="rewind" look="icon" onClick={() => scene.rewind()} />
      {hasState && <Button label="Next frame" icon="right" look="icon" onClick={nextFrame} />}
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
      <span class="sl-muted">
        {time.toFixed(2)} s{hasState && `, frame ${scene.frame.value}`}
      </span>
    </div>
  );
}
