// What a widget's attributes mean.

import * as v from "valibot";

import type { Options } from "../client";
import { FORMATS, LANGUAGES } from "../names";
import { VIEW } from "../share/schema";
import type { View } from "../share/view";
import type { Attributes } from "./attributes";

export const PANE_NAMES = {
  diff: "Diff",
  ir: "IR",
  output: "Output",
  graph: "Graph",
  preview: "Preview",
  findings: "Findings",
  cost: "Cost",
  debugger: "Debugger",
};
export type Pane = keyof typeof PANE_NAMES;

const DEFAULT_PANES: Pane[] = ["diff", "ir", "output", "preview"];
const THEMES = { auto: true, light: true, dark: true };

export interface Settings {
  options: Options;
  panes: Pane[];
  view: View;
  theme: keyof typeof THEMES;
  readOnly: boolean;
  fallsBack: boolean;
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

  function objectIn(attribute: "options" | "selection" | "preview" | "debugger"): object | undefined {
    const text = attributes[attribute];
    if (!text) return undefined;
    try {
      const value: unknown = JSON.parse(text);
      if (value instanceof Object && !Array.isArray(value)) return value;
    } catch {
      // Reported below.
    }
    problems.push(`\`${attribute}\` is not a JSON object.`);
    return undefined;
  }

  function fitting<T>(
    attribute: "selection" | "preview" | "debugger",
    schema: v.GenericSchema<unknown, T>,
  ): T | undefined {
    const { success, output, issues } = v.safeParse(schema, objectIn(attribute));
    if (success) return output;
    problems.push(`\`${attribute}\` has a bad \`${v.getDotPath(issues[0])}\`.`);
    return undefined;
  }

  const from = oneOf("language", LANGUAGES, attributes.language);
  const passes = attributes.passes?.match(/[^\s,]+/g)?.join();
  const panes = new Set(attributes.panes?.split(/[\s,]+/).flatMap((word) => oneOf("panes", PANE_NAMES, word) ?? []));
  return {
    options: { ...objectIn("options"), ...(from && { from }), ...(passes && { passes }) },
    panes: panes.size > 0 ? [...panes] : DEFAULT_PANES,
    view: {
      step: attributes.step?.trim() || undefined,
      base: attributes.compare?.trim() || undefined,
      functionName: attributes.function || undefined,
      graphFunction: attributes["graph-function"] || undefined,
      format: oneOf("format", FORMATS, attributes.format),
      selection: fitting("selection", VIEW.selection),
      pass: attributes["project-pass"] || undefined,
      debugger: fitting("debugger", VIEW.debugger),
      preview: fitting("preview", VIEW.preview),
    },
    theme: oneOf("theme", THEMES, attributes.theme) ?? "auto",
    readOnly: attributes.readonly !== undefined,
    fallsBack: attributes.fallback !== undefined,
    playground: attributes.playground,
    problems,
  };
}
