import { expect, test } from "vitest";

import type { Step } from "../client";
import { nameOfStep, stepNamed } from "./steps";

const trace = (text: string) =>
  text.split(" ").map((word) => {
    const [pass, round = "0"] = word.replace("!", "").split("@");
    return { pass, round: Number(round), changed: word.endsWith("!") } as Step;
  });

const threeRounds = trace("lower tidy fold@1 tidy@1! fold@2 tidy@2! fold@3 tidy@3 tidy!");
const twoRounds = trace("lower tidy fold@1 tidy@1! fold@2 tidy@2 tidy!");

test("every step is found again by its name", () => {
  for (const index of threeRounds.keys()) expect(stepNamed(threeRounds, nameOfStep(threeRounds, index)!)).toBe(index);
});

test("a name stays on its pass when the number of rounds changes", () => {
  const follow = (index: number) => stepNamed(twoRounds, nameOfStep(threeRounds, index)!);
  expect([1, 3, 7, 8].map(follow)).toEqual([1, 3, 5, 6]);
});

test("a name stays in its group when another group takes more rounds", () => {
  const before = trace("lower fold@1! fold@2 inline! fold@1! fold@2! fold@3");
  const after = trace("lower fold@1! fold@2! fold@3 inline! fold@1! fold@2! fold@3");
  expect(stepNamed(after, nameOfStep(before, 6)!)).toBe(7);
  expect(stepNamed(before, nameOfStep(after, 3)!)).toBe(2);
  expect(stepNamed(before, 7)).toBeUndefined();
});

test("a bare name is the first run that changed anything, and an unknown one is none", () => {
  expect(["tidy", "fold", "4", "inline", "tidy#3", "fold#1"].map((name) => stepNamed(twoRounds, name))).toEqual([
    3,
    2,
    4,
    undefined,
    undefined,
    undefined,
  ]);
});

test("a number does not count the passes that finish reading", () => {
  const steps = trace("lower merge tidy fold").map((step, index) => ({
    ...step,
    phase: index < 2 ? ("reading" as const) : ("preset" as const),
  }));
  expect([0, 1, 2].map((number) => steps[stepNamed(steps, number)!]?.pass)).toEqual(["lower", "tidy", "fold"]);
});
