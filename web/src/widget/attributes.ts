// The names of the element's attributes.

/** The attribute for each field of a `View`. */
export const VIEW_ATTRIBUTES = {
  step: "step",
  base: "compare",
  functionName: "function",
  graphFunction: "graph-function",
  format: "format",
  selection: "selection",
  pass: "project-pass",
  debugger: "debugger",
  preview: "preview",
} as const;

export const ATTRIBUTES = [
  "src",
  "name",
  "language",
  "passes",
  "options",
  "panes",
  "readonly",
  "theme",
  "playground",
  "fallback",
  ...Object.values(VIEW_ATTRIBUTES),
] as const;

export type Attributes = Partial<Record<(typeof ATTRIBUTES)[number], string>>;
