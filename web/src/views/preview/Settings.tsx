// Controls made from a shader's uniforms and textures.

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { FileButton } from "../controls/Button";
import { type Choice, choicesOf, Select } from "../controls/Select";
import { PICTURE_SIZE } from "./gpu";
import type { Scene } from "./scene";
import { type BuiltInTexture, readImage, takesPicture, TEXTURE_NAMES } from "./textures";
import { initialValue, isAdjustable, type Uniform, type Wiring } from "./uniforms";

export function Settings({ scene, wiring }: { scene: Scene; wiring: Wiring }): JSX.Element | null {
  const [uniforms, textures] = [wiring.uniforms.filter(isAdjustable), wiring.bindings.filter(takesPicture)];
  if (uniforms.length + textures.length === 0) return null;
  return (
    <div class="sl-settings" role="group" aria-label="Uniforms and textures">
      {uniforms.map((uniform) => (
        <div key={`${uniform.buffer}.${uniform.name}`} class="sl-setting">
          <code title={uniform.member.type}>{uniform.name}</code>
          <UniformControl
            uniform={uniform}
            value={scene.value(uniform, PICTURE_SIZE, wiring.yUp)}
            onChange={(value) => scene.setValue(uniform.name, value)}
          />
        </div>
      ))}
      {textures.map(({ name }) => (
        <div key={name} class="sl-setting">
          <code>{name}</code>
          <TextureControl scene={scene} name={name} />
        </div>
      ))}
    </div>
  );
}

interface ControlProps {
  uniform: Uniform;
  value: number[];
  onChange: (value: number[]) => void;
}

const COLOUR_NAME = /colou?r|tint|albedo/i;

function UniformControl(props: ControlProps): JSX.Element {
  const { uniform, value, onChange } = props;
  const { name, member } = uniform;
  if (value.length === 1 && member.scalar === "bool") {
    return (
      <input
        type="checkbox"
        aria-label={name}
        checked={value[0] !== 0}
        onChange={({ currentTarget }) => onChange([Number(currentTarget.checked)])}
      />
    );
  }
  const isFloat = member.scalar?.startsWith("f") ?? false;
  const isColour = isFloat && member.rows > 2 && value.length === member.rows && COLOUR_NAME.test(name);
  return (
    <>
      {value.length === 1 && <Slider {...props} isFloat={isFloat} />}
      {isColour && <Colour {...props} />}
      <Numbers {...props} isValid={isFloat ? Number.isFinite : Number.isInteger} />
    </>
  );
}

function Slider({ uniform, value, onChange, isFloat }: ControlProps & { isFloat: boolean }): JSX.Element {
  const [initial = 0] = initialValue(uniform);
  const reach = Math.max(isFloat ? 1 : 16, Math.ceil(2 * Math.abs(initial)), Math.abs(value[0] ?? 0));
  return (
    <input
      type="range"
      aria-label={`${uniform.name} slider`}
      min={initial < 0 ? -reach : 0}
      max={reach}
      step={isFloat ? 0.01 : 1}
      value={value[0]}
      onInput={({ currentTarget }) => onChange([currentTarget.valueAsNumber])}
    />
  );
}

function Colour({ uniform, value, onChange }: ControlProps): JSX.Element {
  const bytes = Uint8ClampedArray.from(value.slice(0, 3), (channel) => channel * 255);
  const channelOf = (hex: string, at: number): number => Number((parseInt(hex.slice(at, at + 2), 16) / 255).toFixed(3));
  return (
    <input
      type="color"
      aria-label={`${uniform.name} picker`}
      value={`#${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`}
      onInput={({ currentTarget }) =>
        onChange([...[1, 3, 5].map((at) => channelOf(currentTarget.value, at)), ...value.slice(3)])
      }
    />
  );
}

/** Numbers with commas. What is being typed stays as it is, and counts once it is complete. */
function Numbers({
  uniform,
  value,
  onChange,
  isValid,
}: ControlProps & { isValid: (number: number) => boolean }): JSX.Element {
  const [draft, setDraft] = useState<string>();
  function read(text: string): number[] | undefined {
    const numbers = text.split(",").map((part) => (part.trim() === "" ? NaN : Number(part)));
    return numbers.length === value.length && numbers.every(isValid) ? numbers : undefined;
  }
  return (
    <input
      class={`sl-input ${value.length === 1 ? "sl-number" : "sl-numbers"}`}
      aria-label={uniform.name}
      aria-invalid={draft !== undefined && !read(draft)}
      value={draft ?? value.map((number) => Number(number.toPrecision(7))).join(", ")}
      onBlur={() => setDraft(undefined)}
      onInput={({ currentTarget: { value: text } }) => {
        const numbers = read(text);
        setDraft(text);
        if (numbers) onChange(numbers);
      }}
    />
  );
}

function TextureControl({ scene, name }: { scene: Scene; name: string }): JSX.Element {
  const [problem, setProblem] = useState<string>();
  const picture = scene.pictureOf(name);
  const builtIn = typeof picture === "string" ? picture : undefined;
  const choices: Choice<BuiltInTexture | undefined>[] = choicesOf(TEXTURE_NAMES);
  if (!builtIn) choices.push([undefined, "Your image"]);

  async function open([file]: File[]): Promise<void> {
    if (!file) return;
    const image = await readImage(file).catch(() => undefined);
    setProblem(image ? undefined : `${file.name} is not an image that this browser reads.`);
    if (image) scene.setPicture(name, image);
  }

  return (
    <>
      <Select
        label={`Picture for ${name}`}
        value={builtIn}
        choices={choices}
        onChange={(chosen) => chosen && scene.setPicture(name, chosen)}
      />
      <FileButton label={`Open an image for ${name}`} accept="image/*" look="icon" onFiles={open} />
      {problem && (
        <span class="sl-removed" role="alert">
          {problem}
        </span>
      )}
    </>
  );
}
