// Naming steps. A step's number moves with every edit and release, so whatever is stored names its pass instead.

import type { Step } from "../client";

/**
 * `pass#2` is that pass's second run outside any repeated group, and `pass#1@3` its first in the third round.
 * A bare `pass` is the first run that changed anything, or else the first. A number is that of `numberOfStep`.
 */
export type StepName = string | number;

const NAME = /^(?<pass>[^#@]+)(?:#(?<occurrence>\d+))?(?:@(?<round>\d+))?$/;

function runsOf(steps: readonly Step[], pass: string): [number, Step][] {
  return [...steps.entries()].filter(([, step]) => step.pass === pass);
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
  const earlier = runsOf(steps, step.pass).filter(([other, { round }]) => round === step.round && other < index);
  const name = `${step.pass}#${earlier.length + 1}`;
  return step.round > 0 ? `${name}@${step.round}` : name;
}

/** The step with this name. Where a group now ends in fewer rounds, its last round stands in. */
export function stepNamed(steps: readonly Step[], name: StepName): number | undefined {
  if (/^\d+$/.test(String(name))) return Number(name) === 0 ? 0 : Number(name) + lastOfReading(steps);
  const { pass = "", occurrence, round } = NAME.exec(String(name))?.groups ?? {};
  const runs = runsOf(steps, pass);
  if (occurrence === undefined && round === undefined) return (runs.find(([, { changed }]) => changed) ?? runs[0])?.[0];
  const lastRound = Math.max(1, ...runs.map(([, step]) => step.round));
  const wantedRound = Math.min(Number(round ?? 0), lastRound);
  return runs.filter(([, step]) => step.round === wantedRound)[Number(occurrence ?? 1) - 1]?.[0];
}
