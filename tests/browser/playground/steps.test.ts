// The steps that prepare for a format, and how links name steps.

import { expect, test } from "vitest";

import { linkFragment } from "../../../web/src/share/link";
import { openPlayground, snapshotOf, textOf, toy } from "./playground";

const RINGS = toy("float d = length(pixel - 8.0);\ncolour = vec4(sin(d * (2.0 * 3.0) + iTime), 0.0, 0.0, 1.0);");

test("a port shows its target's steps apart, checks them, and checks the output", async () => {
  const app = await openPlayground(snapshotOf(RINGS, { passes: "port" }));
  const group = (name: string) => app.pane("Passes").getByRole("group", { name, exact: true });
  await textOf(group("For WGSL")).toContain("flip-y");
  await app.step("flip-y").locator("[data-verdict=same]").waitFor();
  await app.page.locator(".sl-output-check [data-verdict=same]").waitFor();

  const wgsl = await app.wholeOutput();
  await app.step("flip-y").click();
  await textOf(app.ir).toContain("sub(");
  expect(await app.wholeOutput()).toBe(wgsl);

  await app.choose("Output format", "IR text");
  await expect.poll(() => app.pane("Passes").locator(".sl-step").count()).toBe(1);
  await textOf(app.currentStep).toBe("lower");
  await app.choose("Output format", "SPIR-V");
  await textOf(group("For SPIR-V")).toContain("flip-y");
  expect(app.page.errors).toEqual([]);
});

test("a link names the pass, and opens on it when the steps before it have changed", async () => {
  const app = await openPlayground(snapshotOf(RINGS, { passes: "port" }));
  await app.step("flip-y").click();
  const stored = await app.shared();
  expect(stored.step).toBe("flip-y#1");

  await app.visit(await linkFragment({ ...stored, request: snapshotOf(RINGS, { passes: "opt" }).request }));
  await textOf(app.pane("Passes")).toContain("promote-variables");
  await textOf(app.currentStep).toBe("flip-y");
});

test("a stored number opens on the pass that it showed, though reading now has passes of its own", async () => {
  const source = "#version 300 es\nprecision highp float;\nout vec4 colour;\nvoid main() { colour = vec4(sin(1.0)); }";
  const app = await openPlayground(snapshotOf(source, { passes: "opt" }, { step: 3 }));
  await app.step("merge-entry-point").waitFor();
  await textOf(app.currentStep).toBe("promote-variables");
});
