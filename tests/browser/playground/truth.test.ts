// What the page shows is so.

import { readFileSync } from "node:fs";
import type { Download } from "playwright-core";
import { expect, test } from "vitest";

import { linkFragment } from "../../../web/src/share/link";
import { blankPlayground, openPlayground, snapshotOf, textOf, toy } from "./playground";

const SINE = toy("colour = vec4(sin(pixel.x));");

test.for(["opt", "port", "none"])(
  "under %s a wrong rule is named while passes are edited, and is switched off",
  async (passes) => {
    const app = await openPlayground(snapshotOf(SINE, { passes, rules: "sin(a) => tanh(a)" }));
    await app.button("Edit passes").click();
    await textOf(app.pane("Passes").getByRole("alert")).toContain("other results after user-rules");
    await textOf(app.status).toContain("other results after user-rules");
    expect(await app.button("Remove user-rules").isDisabled()).toBe(true);

    const box = app.page.getByRole("checkbox", { name: "user-rules" });
    await box.uncheck();
    await textOf(app.output).toContain("sin(");
    await textOf(app.pane("Passes").getByRole("alert")).toBe("");
    await app.button("Embed").click();
    expect(await app.dialog.getByLabel("Snippet").inputValue()).not.toContain("tanh");
    await app.page.keyboard.press("Escape");
    await box.check();
    await textOf(app.output).toContain("tanh(");
  },
);

test("the chosen step stays on its run of a pass when an edit adds rounds, and one that is gone is named", async () => {
  const app = await openPlayground(snapshotOf(`${SINE}\n`, {}, { step: "remove-dead-code#2" }));
  const stepShown = app.pane("Output").getByLabel("Step shown");
  const before = Number(await stepShown.inputValue());
  await app.clickOn(app.source, "vec4(sin");
  await app.page.keyboard.press("End");
  await app.page.keyboard.insertText(" for (int i = 0; i < 3; i++) colour.x += float(i * i);");
  await expect.poll(async () => Number(await stepShown.inputValue())).toBeGreaterThan(before);
  expect((await app.shared()).step).toBe("remove-dead-code#2");
  await textOf(app.currentStep).toBe("remove-dead-code");

  await app.visit(await linkFragment(snapshotOf(SINE, { passes: "port" }, { step: "inline#1" })));
  await textOf(app.pane("Passes").getByRole("note")).toContain("There is no step inline#1");
});

test("a function that is chosen in the graph does not filter the changes, and gives way to a selection", async () => {
  const source = `float wave(float x) { return sin(x); }\n${toy("float unused = tan(pixel.y);\ncolour = vec4(wave(pixel.x));")}`;
  const app = await openPlayground(snapshotOf(source, { passes: "remove-dead-code" }, { panel: "graph" }));
  const drawn = textOf(app.pane("IR").getByRole("combobox", { name: "Function" }).locator(":checked"));
  await app.choose("Function", "wave");
  await drawn.toBe("wave");
  await app.tab("Changes");
  await textOf(app.ir.locator(".sl-row-removed")).toContain("tan(");
  await app.tab("Graph");
  await drawn.toBe("wave");
  await app.clickOn(app.source, "wave(pixel");
  await drawn.toBe("mainImage");
});

test("a notice goes with its cause", async () => {
  const app = await openPlayground();
  await app.page.evaluate(() =>
    Object.assign(Storage.prototype, { allowed: Reflect.get(Storage.prototype, "setItem"), setItem: null }),
  );
  await app.paste(SINE);
  await textOf(app.notices).toContain("not being saved");
  await app.page.evaluate(() => Object.assign(Storage.prototype, { setItem: localStorage.allowed as unknown }));
  await textOf(app.notices).toBe("");

  await app.example("Find the NaN");
  await textOf(app.notices).toContain("Back to your draft");
  await app.button("Examples").click();
  await app.dialog.getByRole("button", { name: /^Delete/ }).click();
  await app.button("Delete for good").click();
  await app.page.keyboard.press("Escape");
  await textOf(app.notices).toBe("");
});

test("a slider keeps its range while its value goes down", async () => {
  const app = await openPlayground(snapshotOf(`uniform float gain;\n${toy("colour = vec4(gain);")}`));
  const slider = app.page.getByLabel("gain slider");
  await app.page.getByLabel("gain", { exact: true }).fill("50");
  await expect.poll(async () => Number(await slider.getAttribute("max"))).toBeGreaterThanOrEqual(50);
  await slider.fill("10");
  await expect.poll(() => app.page.getByLabel("gain", { exact: true }).inputValue()).toBe("10");
  expect(Number(await slider.getAttribute("max"))).toBeGreaterThanOrEqual(50);
});

test("without a GPU the clock does not claim to be playing", async () => {
  const app = await blankPlayground({ reducedMotion: "no-preference" });
  await app.withoutGpu();
  await app.visit();
  await app.page.locator('[data-gpu="none"]').waitFor();
  const isHonest = async () =>
    (await app.button("Pause").count()) === 0 ||
    Number(await app.page.getByLabel("Time", { exact: true }).inputValue()) > 0;
  await expect.poll(isHonest).toBe(true);
});

test("the GLSL of a pair is a file for each stage", async () => {
  const app = await openPlayground();
  await app.example("A WebGL pair");
  const downloads: Download[] = [];
  app.page.on("download", (download) => downloads.push(download));
  await app.button("Download").click();
  await app.dialog.getByText("GLSL", { exact: true }).click();
  await expect.poll(() => downloads.map((each) => each.suggestedFilename()).sort()).toEqual(["pair.frag", "pair.vert"]);
  for (const each of downloads) {
    const text = readFileSync(await each.path(), "utf8");
    expect(text.includes("gl_Position")).toBe(each.suggestedFilename() === "pair.vert");
  }
  await textOf(app.dialog.getByRole("log")).toBe("");
});

test("messages name the page's options, not the command's flags", async () => {
  const source = "override gain: f32;\n@fragment fn main() -> @location(0) vec4f { return vec4f(gain); }";
  const app = await openPlayground(snapshotOf(source, {}, { format: "glsl" }));
  await textOf(app.page.getByRole("main")).toContain("the option “Fixed uniforms and overrides”");
  expect(await app.page.getByRole("main").innerText()).not.toMatch(/--[a-z]/);
});
