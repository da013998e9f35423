// Going on from a step, with its IR as the input.

import type { PresetHelp, RemoteCompilation, Step } from "../../client";
import { listOf, optionOf, withList } from "./pipeline";
import { type Project, projectOf } from "./project";

/** Where the group around a place in a list starts and ends, with its `repeat` and any `end`. */
function groupAround(list: readonly string[], at: number): [start: number, end: number] | undefined {
  const isWord = (name: string): boolean => name === "repeat" || name === "end";
  const start = list.findLastIndex((name, index) => index <= at && isWord(name));
  if (list[start] !== "repeat") return undefined;
  const next = list.findIndex((name, index) => index > start && isWord(name));
  if (next < 0) return [start, list.length];
  return [start, list[next] === "end" ? next + 1 : next];
}

/** The passes that are still to run after a step: in a group, the rest of its round and then the group again. */
export function passesAfter(listed: readonly string[], steps: readonly Step[], step: number): string[] {
  if (steps[step]?.phase === "target") return [];
  const ran = steps.filter(({ phase }, index) => index > 0 && phase !== "target");
  const implied = ran.map(({ pass }) => pass).filter((pass) => !listed.includes(pass));
  const list = [...implied, ...listed];

  let [at, lastRound] = [-1, 0];
  for (const { pass, round } of ran.slice(0, step)) {
    const group = groupAround(list, at);
    if (group && round > 1 && round !== lastRound) at = group[0];
    else if (group && round < lastRound) at = group[1] - 1;
    at = list.indexOf(pass, at + 1);
    lastRound = round;
  }

  const group = lastRound > 0 ? groupAround(list, at) : undefined;
  if (!group) return list.slice(at + 1);
  const restOfRound = list.slice(at + 1, group[1]).filter((name) => name !== "end");
  return [...restOfRound, ...list.slice(group[0])];
}

/** A project that ends as the compilation did. The options that say how to read the source have done their work. */
export async function continuation(
  compilation: RemoteCompilation,
  step: number,
  presets: readonly PresetHelp[],
): Promise<Project> {
  const { request, summary } = compilation;
  const { text = "" } = await compilation.call("output", [step, "ir"]);
  const listed = listOf({ request }, presets).map(({ pass }) => pass);
  const left = passesAfter(listed, summary.steps, step);
  const { entry, rules, set = {}, size } = request.options ?? {};

  // A fixed override has become a constant, while a fixed uniform or a buffer's data still has its name.
  const isSpecialized = summary.steps.slice(0, step + 1).some(({ pass }) => pass === "specialize");
  const gone = isSpecialized ? ((await compilation.call("reflection", [0]))?.overrides ?? []) : [];
  const fixed = Object.entries(set).filter(
    ([given]) => !gone.some(({ name, id }) => given === name || given === `${id}`),
  );

  const project = projectOf(text, {
    entry,
    rules: (left.some((pass) => optionOf(pass) === "rules") && rules) || undefined,
    set: fixed.length > 0 ? Object.fromEntries(fixed) : undefined,
    size,
  });
  const list = left.map((pass) => ({ pass, on: true }));
  return { ...withList(project, list, presets), title: `IR after ${summary.steps[step]?.pass ?? "lower"}` };
}
