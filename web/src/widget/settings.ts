// What a widget's attributes mean.

import type { Format, Options } from "../client";
import { FORMATS, LANGUAGES } from "../names";
import type { Attributes } from "./element";

export const PANE_NAMES = { diff: "Diff", ir: "IR", output: "Output", graph: "Graph", preview: "Preview" };
export type Pane = keyof typeof PANE_NAMES;

const DEFAULT_PANES: Pane[] = ["diff", "ir", "output", "preview"];
const THEMES = { auto: true, light: true, dark: true };

export interface Settings {
  options: Options;
  panes: Pane[];
  format: Format;
  theme: keyof typeof THEMES;
  readOnly: boolean;
  playground: string | undefined;
  /** For each attribute that was ignored, why. */
  problems: string[];
}

export function settingsOf(attributes: Attributes): Settings {
  const problems: string[] = [];

  function oneOf<T extends string>(
    attribute: string,
    known: Record<T, unknown>,
    text: string | undefined,
  ): T | undefined {
    const word = text?.trim().toLowerCase();
    if (!word || Object.hasOwn(known, word)) return (word || undefined) as T | undefined;
    problems.push(`\`${attribute}\` cannot be \`${text}\`. It takes ${Object.keys(known).join(", ")}.`);
    return undefined;
  }

  function objectIn(text: string): Options {
    try {
      const value: unknown = JSON.parse(text);
      if (value instanceof Object && !Array.isArray(value)) return value;
    } catch {
      // Reported below.
    }
    problems.push("`options` is not a JSON object.");
    return {};
  }

  const from = oneOf("language", LANGUAGES, attributes.language);
  const passes = attributes.passes?.match(/[^\s,]+/g)?.join();
  const panes = new Set(attributes.panes?.split(/[\s,]+/).flatMap((word) => oneOf("panes", PANE_NAMES, word) ?? []));
  return {
    options: { ...objectIn(attributes.options || "{}"), ...(from && { from }), ...(passes && { passes }) },
    panes: panes.size > 0 ? [...panes] : DEFAULT_PANES,
    format: oneOf("format", FORMATS, attributes.format) ?? "wgsl",
    theme: oneOf("theme", THEMES, attributes.theme) ?? "auto",
    readOnly: attributes.readonly !== undefined,
    playground: attributes.playground,
    problems,
  };
}
