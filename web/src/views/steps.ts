// Naming steps. A step's number moves with every edit and release, so whatever is stored names its pass instead.

import type { Step } from "../client";

/**
 * `pass#2` is that pass's second run outside any repeated group, and `pass#1@3` the third round of its first
 * place in a group. A bare `pass` is the first run that changed anything, or else the first. A number is that of `numberOfStep`.
 */
export type StepName = string | number;

const NAME = /^(?<pass>[^#@]+)(?:#(?<occurrence>\d+))?(?:@(?<round>\d+))?$/;

function runsOf(steps: readonly Step[], pass: string): [number, Step][] {
  return [...steps.entries()].filter(([, step]) => step.pass === pass);
}

/** For each place that a pass has in the repeated groups, its steps by round. */
function placesInGroups(steps: readonly Step[], pass: string): number[][] {
  const places: number[][] = [];
  let [groupStart, next] = [0, 0];
  for (const [index, { pass: ran, round }] of steps.entries()) {
    if (round === 0) continue;
    if (round !== steps[index - 1]?.round) {
      if (round === 1) groupStart = places.length;
      next = groupStart;
    }
    if (ran === pass) (places[next++] ??= []).push(index);
  }
  return places;
}

function runsOutsideGroups(steps: readonly Step[], pass: string): number[] {
  return runsOf(steps, pass).flatMap(([index, { round }]) => (round === 0 ? index : []));
}

function lastOfReading(steps: readonly Step[]): number {
  return Math.max(
    0,
    steps.findLastIndex(({ phase }) => phase === "reading"),
  );
}

/** All of reading is step 0, however many passes it takes, so that a stored number stays on its pass. */
export function numberOfStep(steps: readonly Step[], index: number): number {
  return Math.max(0, index - lastOfReading(steps));
}

export function nameOfStep(steps: readonly Step[], index: number): string | undefined {
  const step = steps[index];
  if (!step) return undefined;
  if (step.round === 0) return `${step.pass}#${runsOutsideGroups(steps, step.pass).indexOf(index) + 1}`;
  const place = placesInGroups(steps, step.pass).findIndex((rounds) => rounds.includes(index));
  return `${step.pass}#${place + 1}@${step.round}`;
}

/** The step with this name. Where a group now ends in fewer rounds, its last round stands in. */
export function stepNamed(steps: readonly Step[], name: StepName): number | undefined {
  if (/^\d+$/.test(String(name))) {
    const index = Number(name) === 0 ? 0 : Number(name) + lastOfReading(steps);
    return index < steps.length ? index : undefined;
  }
  const { pass = "", occurrence, round } = NAME.exec(String(name))?.groups ?? {};
  const runs = runsOf(steps, pass);
  if (occurrence === undefined && round === undefined) return (runs.find(([, { changed }]) => changed) ?? runs[0])?.[0];
  const place = Number(occurrence ?? 1) - 1;
  if (!Number(round)) return runsOutsideGroups(steps, pass)[place];
  const rounds = placesInGroups(steps, pass)[place];
  return rounds?.findLast((index) => (steps[index]?.round ?? 0) <= Number(round));
}
