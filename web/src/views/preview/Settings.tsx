// Controls made from a shader's uniforms and textures.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

import type { BindingInfo, Feed } from "../../client";
import { pictureIn } from "../../player/media";
import { isDrawn } from "../../player/passes";
import { type BuiltInTexture, pictureKey, takesPicture, TEXTURE_NAMES } from "../../player/textures";
import { initialValue, roleOf } from "../../player/values";
import type { Uniform, Wiring } from "../../player/wiring";
import { FileButton } from "../controls/Button";
import { type Choice, choicesOf, Select } from "../controls/Select";
import { readImage } from "./image";
import type { Scene } from "./scene";

/** The textures that the user can give a picture: not those that a pass draws, nor the keyboard. */
export function replaceableTextures({ bindings }: Wiring, feeds: Feed[]): [BindingInfo, Feed | undefined][] {
  return bindings
    .filter(takesPicture)
    .map((info): [BindingInfo, Feed | undefined] => [info, feeds.find(({ texture }) => texture === info.name)])
    .filter(([, feed]) => !feed || !(isDrawn(feed) || feed.kind === "keyboard"));
}

export function Settings({
  scene,
  wiring,
  feeds,
}: {
  scene: Scene;
  wiring: Wiring;
  feeds: Feed[];
}): JSX.Element | null {
  const uniforms = wiring.uniforms.filter((uniform) => !roleOf(uniform, wiring));
  const textures = replaceableTextures(wiring, feeds);
  if (uniforms.length + textures.length === 0) return null;
  const values = scene.values.value;
  return (
    <div class="sl-settings" role="group" aria-label="Uniforms and textures">
      {uniforms.map((uniform) => (
        <div key={`${uniform.buffer}.${uniform.name}`} class="sl-setting">
          <code title={`${uniform.name}: ${uniform.member.type}`}>{uniform.member.control?.label ?? uniform.name}</code>
          <UniformControl
            uniform={uniform}
            value={initialValue(uniform).map((initial, lane) => values.get(uniform.name)?.[lane] ?? initial)}
            onChange={(value) => scene.setValue(uniform.name, value)}
          />
        </div>
      ))}
      {textures.map(([{ name }, feed]) => (
        <div key={name} class="sl-setting">
          <code>{name}</code>
          <TextureControl scene={scene} name={name} feed={feed} />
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
  const { kind, choices } = member.control ?? {};
  if (choices?.length)
    return <Select label={name} value={value[0] ?? 0} choices={choices} onChange={(it) => onChange([it])} />;
  if (value.length === 1 && (member.scalar === "bool" || kind === "toggle" || kind === "event")) {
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
  const looksLikeColour = isFloat && member.rows > 2 && value.length === member.rows && COLOUR_NAME.test(name);
  const isColour = kind === "color" || looksLikeColour;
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
  const { min, max, step } = uniform.member.control ?? {};
  // The range grows to hold a number that was typed, and never shrinks under the thumb.
  const seen = useRef({
    least: initial < 0 ? Math.min(-1, 2 * initial) : 0,
    most: Math.max(isFloat ? 1 : 16, 2 * initial),
  });
  seen.current = { least: Math.min(seen.current.least, ...value), most: Math.max(seen.current.most, ...value) };
  const [least, most] = [min?.[0] ?? Math.floor(seen.current.least), max?.[0] ?? Math.ceil(seen.current.most)];
  return (
    <input
      type="range"
      aria-label={`${uniform.name} slider`}
      min={least}
      max={most}
      step={step || (!isFloat ? 1 : max ? "any" : 0.01)}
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

function TextureControl({ scene, name, feed }: { scene: Scene; name: string; feed: Feed | undefined }): JSX.Element {
  const [problem, setProblem] = useState<string>();
  const [key, pictures] = [pictureKey(name, feed), scene.pictures.value];
  const isMusic = feed?.kind === "music" && !pictures.has(key);
  const picture = pictureIn({ pictures }, key);
  const builtIn = typeof picture === "string" && !isMusic ? picture : undefined;
  const choices: Choice<BuiltInTexture | undefined>[] = choicesOf(TEXTURE_NAMES);
  if (!builtIn) choices.push([undefined, isMusic ? "Made-up sound" : "Your image"]);

  async function open([file]: File[]): Promise<void> {
    if (!file) return;
    const image = await readImage(file).catch(() => undefined);
    setProblem(image ? undefined : `${file.name} is not an image that this browser reads.`);
    if (image) scene.setPicture(key, image);
  }

  return (
    <>
      <Select
        label={`Picture for ${name}`}
        value={builtIn}
        choices={choices}
        onChange={(chosen) => chosen && scene.setPicture(key, chosen)}
      />
      {feed && typeof picture === "string" && (
        <span class="sl-tag" title={`In place of the ${feed.kind} ${feed.source}, which this page does not have`}>
          stand-in
        </span>
      )}
      <FileButton label={`Open an image for ${name}`} accept="image/*" look="icon" onFiles={open} />
      {problem && (
        <span class="sl-removed" role="alert">
          {problem}
        </span>
      )}
    </>
  );
}
