// The list of passes as the user edits it.

import type { PresetHelp } from "../../client";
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

/** With presets written out, and the passes that are switched off in their places. */
export function listOf(project: Project, presets: readonly PresetHelp[]): ListedPass[] {
  const words = passesOf(project).match(/[^\s,]+/g) ?? [];
  const names = words.flatMap((word) => presets.find(({ name }) => name === word)?.passes ?? word);
  const list = names.map((pass) => ({ pass, on: true }));
  for (const { at, pass } of project.skipped ?? []) list.splice(at, 0, { pass, on: false });
  return list;
}

/** A list that is a preset's gets the preset's name. */
export function withList(project: Project, list: readonly ListedPass[], presets: readonly PresetHelp[]): Project {
  const names = list.flatMap(({ pass, on }) => (on ? pass : [])).join();
  const passes = presets.find((preset) => preset.passes.join() === names)?.name ?? names;
  return { ...withOptions(project, { passes }), skipped: list.flatMap(({ pass, on }, at) => (on ? [] : { at, pass })) };
}
