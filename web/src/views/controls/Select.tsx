import type { JSX } from "preact";

export type Choice<T> = readonly [value: T, text: string, group?: string | undefined];

interface SelectProps<T> {
  label: string;
  /** Shows the label beside the control. */
  captioned?: boolean;
  value: T;
  /** Those in a group come after the others. */
  choices: readonly Choice<T>[];
  onChange: (value: T) => void;
}

export function Select<T extends string | number | undefined>(props: SelectProps<T>): JSX.Element {
  const { label, captioned = false, value, choices, onChange } = props;
  const groups = new Set(choices.flatMap(([, , group]) => group ?? []));
  const optionsIn = (wanted: string | undefined): JSX.Element[] =>
    choices
      .filter(([, , group]) => group === wanted)
      .map(([option, text]) => (
        <option key={option ?? ""} value={String(option ?? "")}>
          {text}
        </option>
      ));
  const select = (
    <select
      class="sl-input"
      aria-label={label}
      value={String(value ?? "")}
      onChange={({ currentTarget }) => {
        const choice = choices[currentTarget.selectedIndex];
        if (choice) onChange(choice[0]);
      }}
    >
      {optionsIn(undefined)}
      {[...groups].map((group) => (
        <optgroup key={group} label={group}>
          {optionsIn(group)}
        </optgroup>
      ))}
    </select>
  );
  if (!captioned) return select;
  return (
    <label class="sl-field">
      <span>{label}</span>
      {select}
    </label>
  );
}

export function choicesOf<T extends string>(names: Partial<Record<T, string>>): Choice<T>[] {
  return Object.entries(names) as [T, string][];
}
