// The list of passes as the user edits it.

import type { Options, PresetHelp, Request } from "../../client";
import { type Project, withOptions } from "./project";

const DEFAULT_PRESET = "opt";

export interface ListedPass {
  pass: string;
  on: boolean;
}

export function passesOf({ request }: Project): string {
  return request.options?.passes ?? DEFAULT_PRESET;
}

export function withPreset(project: Project, passes: string): Project {
  return { ...withOptions(project, { passes }), skipped: undefined };
}

/** The option that a pass carries out. The compiler runs such a pass first if the list does not name it. */
export function optionOf(pass: string): "entry" | "set" | "rules" | undefined {
  if (pass === "user-rules" || pass === "user-rules-fast") return "rules";
  if (pass === "specialize") return "set";
  return pass === "select-entry" ? "entry" : undefined;
}

/** The input may use the fragments. They stay in their places, for the sake of messages. */
function fragmentsIn(rules = ""): string | undefined {
  return /^\s*fragment\b/m.test(rules) ? rules.replace(/^.*=>.*$/gm, (rule) => " ".repeat(rule.length)) : undefined;
}

/** What the compiler is given. A pass that carries out an option is switched off by leaving the option out. */
export function requestOf(project: Project): Request {
  const carriedOut = wordsOf(project).map(optionOf);
  const left: Options = {};
  for (const { pass } of project.skipped ?? []) {
    const option = optionOf(pass);
    if (!option || carriedOut.includes(option)) continue;
    if (option === "rules") left.rules = fragmentsIn(project.request.options?.rules);
    else left[option] = undefined;
  }
  return withOptions(project, left).request;
}

const wordsOf = (project: Project): string[] => passesOf(project).match(/[^\s,]+/g) ?? [];

/** With presets written out, the passes that are switched off in their places, and the user's rules if they run. */
export function listOf(project: Project, presets: readonly PresetHelp[]): ListedPass[] {
  const names = wordsOf(project).flatMap((word) => presets.find(({ name }) => name === word)?.passes ?? word);
  const list = names.map((pass) => ({ pass, on: true }));
  for (const { at, pass } of project.skipped ?? []) list.splice(at, 0, { pass, on: false });
  const runsRulesFirst = hasRules(project) && !list.some(({ pass }) => optionOf(pass) === "rules");
  return runsRulesFirst ? [{ pass: "user-rules", on: true }, ...list] : list;
}

export function hasRules({ request }: Project): boolean {
  return Boolean(request.options?.rules?.trim());
}

/** A list that is a preset's gets the preset's name, unless `requestOf` has to see which passes it has. */
export function withList(project: Project, list: readonly ListedPass[], presets: readonly PresetHelp[]): Project {
  const names = list.flatMap(({ pass, on }) => (on ? pass : [])).join();
  const skipped = list.flatMap(({ pass, on }, at) => (on ? [] : { at, pass }));
  const isSpelledOut = names !== "" && skipped.some(({ pass }) => optionOf(pass));
  const preset = isSpelledOut ? undefined : presets.find(({ passes }) => passes.join() === names);
  return { ...withOptions(project, { passes: preset?.name ?? names }), skipped };
}
