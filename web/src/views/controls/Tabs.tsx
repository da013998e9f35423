import type { JSX } from "preact";

import type { Choice } from "./Select";

interface TabsProps<T> {
  label: string;
  value: T;
  choices: readonly Choice<T>[];
  /** `segments` is a compact row of exclusive options rather than tabs over a panel. */
  look?: "tabs" | "segments";
  hint?: (value: T) => string | undefined;
  onChange: (value: T) => void;
}

/** One stop for the Tab key; the arrow keys move within it. */
export function Tabs<T extends string>({
  label,
  value,
  choices,
  look = "tabs",
  hint,
  onChange,
}: TabsProps<T>): JSX.Element {
  const current = choices.findIndex(([choice]) => choice === value);

  function onKeyDown(event: KeyboardEvent, index: number): void {
    const moves: Record<string, number> = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 };
    const move = moves[event.key];
    if (move === undefined) return;
    event.preventDefault();
    const target = (move + choices.length) % choices.length;
    const button = (event.currentTarget as HTMLElement).parentElement?.children[target] as HTMLElement;
    button.focus();
    button.click();
  }

  return (
    <div class={`sl-${look}`} role={look === "tabs" ? "tablist" : "radiogroup"} aria-label={label}>
      {choices.map(([choice, text], index) => (
        <button
          key={choice}
          type="button"
          role={look === "tabs" ? "tab" : "radio"}
          {...{ [look === "tabs" ? "aria-selected" : "aria-checked"]: index === current }}
          tabIndex={index === Math.max(current, 0) ? 0 : -1}
          title={hint?.(choice)}
          onClick={() => onChange(choice)}
          onKeyDown={(event) => onKeyDown(event, index)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}
