import { expect, test } from "vitest";

import { withoutFlags } from "./flags";

test.for([
  ["`--set` fixes them", "the option “Fixed uniforms and overrides” fixes them"],
  ["the entry point that --entry names", "the entry point that the option “Only this entry point” names"],
  ["try `--set a=… --set b=…`", "try the option “Fixed uniforms and overrides” (`a=…, b=…`)"],
  ["`x = --set` and `--setting` are code", "`x = --set` and `--setting` are code"],
] as const)("%s", ([message, shown]) => {
  expect(withoutFlags(message)).toBe(shown);
});
