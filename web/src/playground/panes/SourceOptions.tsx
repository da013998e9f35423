import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { Options } from "../../client";
import { CHANNELS, DEPTH_RANGES, DIALECTS, LANGUAGES, ORIGINS, ROLES, STAGES } from "../../names";
import { choicesOf, Select } from "../../views/controls/Select";
import { withOptions } from "../state/project";
import type { Workspace } from "../state/workspace";
import { FileList } from "./FileList";

const DEFAULT_SIZE: [number, number] = [64, 36];
const MOST_SIDE = 4096;

/** How the source is read: the playground's form of the command line's flags. */
export function SourceOptions({
  workspace,
  onShow,
}: {
  workspace: Workspace;
  onShow: (name: string) => void;
}): JSX.Element {
  const options = workspace.project.value.request.options ?? {};
  const { channels = [undefined, undefined, undefined, undefined], size = DEFAULT_SIZE } = options;
  const set = (changed: Options): void => workspace.edit((project) => withOptions(project, changed));
  return (
    <div class="sl-scroll pg-options">
      <FileList workspace={workspace} onShow={onShow} />
      <fieldset>
        <legend>Reading</legend>
        <Inferred label="Language" names={LANGUAGES} value={options.from} onChange={(from) => set({ from })} />
        <Inferred
          label="GLSL dialect"
          names={DIALECTS}
          value={options.dialect}
          onChange={(dialect) => set({ dialect })}
        />
        <Inferred label="Stage" names={STAGES} value={options.stage} onChange={(stage) => set({ stage })} />
        <label class="sl-field">
          <span>Only this entry point</span>
          <input
            class="sl-input"
            placeholder="All"
            spellcheck={false}
            value={options.entry ?? ""}
            onInput={({ currentTarget }) => set({ entry: currentTarget.value.trim() || undefined })}
          />
        </label>
        <Inferred label="Draws" names={ROLES} value={options.role} onChange={(role) => set({ role })} />
        <Inferred label="Pixel origin" names={ORIGINS} value={options.origin} onChange={(origin) => set({ origin })} />
        <Inferred
          label="Depth range"
          names={DEPTH_RANGES}
          value={options.depthRange}
          onChange={(depthRange) => set({ depthRange })}
        />
      </fieldset>
      <fieldset>
        <legend>Values</legend>
        <Assignments
          label="Defines"
          hint="STEPS=64"
          bare="1"
          values={options.defines}
          onChange={(defines) => set({ defines })}
        />
        <Assignments
          label="Fixed uniforms and overrides"
          hint="iTime=2"
          bare=""
          values={options.set}
          onChange={(fixed) => set({ set: fixed })}
        />
        {(["Graph width", "Graph height"] as const).map((label, axis) => (
          <label key={label} class="sl-field">
            <span>{label}</span>
            <input
              class="sl-input"
              type="number"
              required
              min={1}
              max={MOST_SIDE}
              defaultValue={size[axis]}
              onInput={({ currentTarget: { validity, valueAsNumber } }) =>
                validity.valid && set({ size: axis === 0 ? [valueAsNumber, size[1]] : [size[0], valueAsNumber] })
              }
            />
          </label>
        ))}
      </fieldset>
      <fieldset>
        <legend>Shadertoy channels</legend>
        {channels.map((channel, index) => (
          <Inferred
            key={index}
            label={`iChannel${index}`}
            names={CHANNELS}
            value={channel}
            onChange={(kind) => set({ channels: channels.with(index, kind) as typeof channels })}
          />
        ))}
      </fieldset>
    </div>
  );
}

interface InferredProps<T extends string> {
  label: string;
  names: Record<T, string>;
  value: T | undefined;
  onChange: (value: T | undefined) => void;
}

function Inferred<T extends string>({ names, ...props }: InferredProps<T>): JSX.Element {
  return <Select<T | undefined> captioned choices={[[undefined, "Automatic"], ...choicesOf(names)]} {...props} />;
}

interface AssignmentsProps {
  label: string;
  hint: string;
  /** The value of a name that stands alone. */
  bare: string;
  values: Record<string, string> | undefined;
  onChange: (values: Record<string, string>) => void;
}

/** `NAME=VALUE`, one a line. */
function Assignments({ label, hint, bare, values = {}, onChange }: AssignmentsProps): JSX.Element {
  const [text, setText] = useState(() =>
    Object.entries(values)
      .map((pair) => pair.join("="))
      .join("\n"),
  );

  function onInput(typed: string): void {
    setText(typed);
    const lines = [...typed.matchAll(/^([^=\n]+)(?:=(.*))?$/gm)];
    const pairs = lines.map(([, name = "", value = bare]) => [name.trim(), value.trim()] as const);
    onChange(Object.fromEntries(pairs.filter(([name]) => name)));
  }

  return (
    <label class="sl-field">
      <span>{label}</span>
      <textarea
        class="sl-input"
        rows={3}
        placeholder={`${hint}\none a line`}
        spellcheck={false}
        value={text}
        onInput={({ currentTarget }) => onInput(currentTarget.value)}
      />
    </label>
  );
}
