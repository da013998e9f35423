import { expect, test } from "vitest";

import type { Step } from "../../client";
import { passesAfter } from "./continuing";

const LIST = "rules tidy repeat fold tidy end tidy repeat sink fold".split(" ");
const STEPS = "lower merge tidy fold@1 tidy@1 fold@2 tidy@2 tidy sink@1 fold@1 flip".split(" ").map((word) => {
  const [pass, round = "0"] = word.split("@");
  return { pass, round: Number(round), phase: pass === "flip" ? "target" : "preset" } as Step;
});

test.for([
  [0, "merge rules tidy repeat fold tidy end tidy repeat sink fold"],
  [2, "repeat fold tidy end tidy repeat sink fold"],
  [3, "tidy repeat fold tidy end tidy repeat sink fold"],
  [5, "tidy repeat fold tidy end tidy repeat sink fold"],
  [6, "repeat fold tidy end tidy repeat sink fold"],
  [7, "repeat sink fold"],
  [8, "fold repeat sink fold"],
  [10, ""],
] as const)("after step %i come the passes that have not run", ([step, expected]) => {
  expect(passesAfter(LIST, STEPS, step).join(" ")).toBe(expected);
});
