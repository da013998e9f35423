// Work is never lost, or changed without a word.

import { expect, test } from "vitest";

import { blankPlayground, openPlayground, PHONE, type Playground, snapshotOf, textOf, toy } from "./playground";

const MINE = toy("colour = vec4(tanh(pixel.x)); // mine");
const THEIRS = toy("colour = vec4(sinh(pixel.x)); // theirs");

/** The text of each stored draft's shader, oldest first. */
function storedTexts({ page }: Playground): ReturnType<typeof expect.poll<string[]>> {
  return expect.poll(() =>
    page.evaluate(() =>
      Object.entries<string>(localStorage)
        .filter(([key]) => key.startsWith("shaderlens.draft."))
        .map(
          ([, json]) => JSON.parse(json) as { savedAt: number; snapshot: { request: { inputs: [{ text: string }] } } },
        )
        .sort((a, b) => a.savedAt - b.savedAt)
        .map(({ snapshot }) => snapshot.request.inputs[0].text),
    ),
  );
}

test("pasting over a draft starts a new one, and undoing that goes back to the old one", async () => {
  const app = await openPlayground();
  await app.paste(MINE);
  await app.paste(THEIRS);
  await storedTexts(app).toEqual([MINE, THEIRS]);
  await textOf(app.notices).toContain("is kept");

  await app.page.keyboard.press("ControlOrMeta+z");
  await textOf(app.output).toContain("tanh(");
  await storedTexts(app).toEqual([MINE]);
  await app.append("// more");
  await storedTexts(app).toEqual([`${MINE}// more`]);
});

test("each tab reopens what it had, and only an edit saves", async () => {
  const first = await openPlayground();
  await first.paste(MINE);
  await storedTexts(first).toEqual([MINE]);
  const second = await first.anotherTab();
  await first.append("// newer");
  await storedTexts(first).toEqual([`${MINE}// newer`]);

  await second.step("lower").click();
  await second.page.reload();
  await textOf(second.currentStep).toBe("lower");
  await textOf(second.source).not.toContain("newer");
  await textOf(second.notices).toContain("Another tab has edited this draft");
  await first.page.reload();
  await textOf(first.source).toContain("// newer");
  await storedTexts(first).toEqual([`${MINE}// newer`]);

  await second.append("// other");
  await storedTexts(first).toEqual([`${MINE}// newer`, `${MINE}// other`]);
  await textOf(second.notices).toBe("");
});

test("undo brings an example back whole, also after the window has been narrow", async () => {
  const app = await openPlayground();
  await app.example("Includes, defines and a prelude");
  const output = await app.wholeOutput();
  await app.source.press("ControlOrMeta+a");
  await app.page.keyboard.press("Delete");
  await textOf(app.page.getByRole("tablist", { name: "Source files" })).not.toContain("palette");

  await app.page.setViewportSize(PHONE);
  await app.page.getByRole("tablist", { name: "Screen" }).getByRole("tab", { name: "Output" }).click();
  await app.page.setViewportSize({ width: 1440, height: 900 });
  await app.source.press("ControlOrMeta+z");
  await textOf(app.page.getByRole("tablist", { name: "Source files" })).toMatch(/palette\.glsl\s+Prelude/);
  await textOf(app.status).toContain("instruction");
  expect(await app.wholeOutput()).toBe(output);
  await storedTexts(app).toEqual([]);
});

test("undoing the removal of a file keeps what was typed since", async () => {
  const app = await openPlayground();
  await app.example("Includes, defines and a prelude");
  await app.tab("Options");
  await app.button("Remove palette.glsl").click();
  await app.tab("shader");
  await app.append("// typed later");
  await app.button("Undo").click();
  await textOf(app.page.getByRole("tablist", { name: "Source files" })).toContain("palette.glsl");
  await textOf(app.source).toContain("// typed later");
  await textOf(app.problems).toBe("");
});

test.for(["lower", "user-rules", "fold-constants", "flip-y"])(
  "the IR after %s goes on to the same result",
  async (step) => {
    const body =
      "float x = sin(pixel.y / iResolution.y) * iTime;\nfor (int i = 0; i < 2; i++) x += float(i + 2);\ncolour = vec4(x);";
    const options = { rules: "fragment halved(x) = x * 0.5\nsin(a) => halved(sin(a))", set: { iTime: "7.5" } };
    const app = await openPlayground(snapshotOf(toy(body), options, { panel: "ir" }));
    const result = await app.wholeOutput();
    expect(result).toMatch(/0\.5[^]*7\.5/);
    await app.step(step).click();
    await app.button("Edit this IR").click();
    await textOf(app.status).toMatch(/^IR text · cost \d/);
    expect(await app.wholeOutput()).toBe(result);
    await textOf(app.problems).toBe("");
  },
);

test("a link and a draft keep the preview's settings and the open panels, and a link says what it leaves out", async () => {
  const source = `uniform float gain;\n${toy("colour = gain * iTime * texture(iChannel0, pixel);")}`;
  const app = await openPlayground();
  await app.paste(source);
  await app.page.getByLabel("gain", { exact: true }).fill("0.125");
  await app.choose("Picture for iChannel0", "Checker");
  await app.page.getByLabel("Time", { exact: true }).fill("2.5");
  await app.tab("IR");
  await app.tab("Picture of a value");
  await app.button("Share").click();
  expect(await app.dialog.getByRole("alert").count()).toBe(0);
  const link = await app.copied("Copy link");

  const other = await blankPlayground();
  await other.page.goto(link);
  await app.page.reload();
  for (const each of [other, app]) {
    await textOf(each.page.getByRole("tab", { selected: true })).toMatch(/Picture of a value[^]*\nIR$/);
    await each.tab("Preview");
    expect(await each.page.getByLabel("gain", { exact: true }).inputValue()).toBe("0.125");
    expect(await each.page.getByLabel("Picture for iChannel0").inputValue()).toBe("checker");
    await textOf(each.pane("Preview")).toContain("2.50 s");
  }

  const buffer = await app.button("Share").screenshot();
  await app.page
    .getByLabel("Open an image for iChannel0")
    .setInputFiles({ name: "a.png", mimeType: "image/png", buffer });
  await textOf(app.pane("Preview")).toContain("Your image");
  await app.button("Share").click();
  await textOf(app.dialog.getByRole("alert")).toContain("cannot hold your image for iChannel0");
});

test("opening a file twice makes one draft", async () => {
  const app = await openPlayground();
  for (const [name, text] of [
    ["a.glsl", MINE],
    ["b.glsl", THEIRS],
    ["a.glsl", MINE],
  ] as const) {
    await app.drop({ [name]: text });
    await textOf(app.page.getByRole("tablist", { name: "Source files" })).toContain(name);
  }
  await app.button("Examples").click();
  await storedTexts(app).toEqual([MINE, THEIRS]);
});
