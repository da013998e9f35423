import { expect, test } from "vitest";

import { openPlayground, type Playground, snapshotOf, textOf, toy } from "./playground";

const SHADER = `float wave(float x) { return sin(x); }
${toy(`  float first; first = cos(pixel.x);
  float again = cos(pixel.x);
  float unused = tan(pixel.y);
  colour = vec4(first, again, wave(pixel.y), exp(pixel.y));`)}`;

const selected = (app: Playground, editor: "source" | "ir" | "output") =>
  textOf(app[editor].locator(editor === "ir" ? ".sl-selected-line" : ".sl-selected"));

/** The rows above those of the target. */
const presetRows = (app: Playground) => app.page.locator(".sl-steps > [role=option]");

test("a value is highlighted in every view, from whichever it is picked in, and from pass to pass", async () => {
  const app = await openPlayground(snapshotOf(SHADER, {}, { panel: "ir" }));
  await app.pointAt(app.source, "exp(");
  await textOf(app.ir.locator(".sl-hovered-line")).toContain("exp(");
  await textOf(app.output.locator(".sl-hovered")).toContain("exp(");

  await app.clickOn(app.ir, "exp(");
  await selected(app, "source").toBe("exp(pixel.y)");
  await app.clickOn(app.output, "sin(");
  await selected(app, "source").toBe("sin(x)");
  await selected(app, "ir").toContain("sin(");
  await app.step("lower").click();
  await textOf(app.ir).toContain("@wave");
  await selected(app, "ir").toContain("sin(");
  await app.choose("Output format", "GLSL");
  await textOf(app.output).toContain("#version");
  await selected(app, "output").toContain("sin(");

  await app.tab("Graph");
  await textOf(app.pane("IR").getByRole("combobox").locator("option:checked")).toBe("wave");
  const node = app.page.locator(".node.sl-selected");
  await expect.poll(() => node.allTextContents()).toEqual([expect.stringContaining("sin")]);
  await app.page.keyboard.press("Escape");
  await selected(app, "source").toBe("");
  await app.page.locator(".sl-steps").press("End");
  await app.page.locator(".node", { hasText: "exp" }).dispatchEvent("click");
  await selected(app, "source").toBe("exp(pixel.y)");
});

test("the history tells of lowering, inlining, merging and removal", async () => {
  const app = await openPlayground(snapshotOf(SHADER));
  const events = app.page.locator(".sl-event");
  await app.clickOn(app.source, "sin(");
  await textOf(events).toMatch(/^lower\s+line 1\s+Lowered from the source[^]*inline\s+line 6\s+Copied: .*inlined/);
  await app.clickOn(app.source, "cos(", 1);
  await textOf(events).toMatch(/^lower\s+line 4[^]*number-values\s+line 3\s+Merged with another value/);
  await app.clickOn(app.source, "tan(");
  await textOf(app.page.locator(".sl-fate")).toMatch(/^Removed by remove-dead-code: \w/);
  await textOf(app.source.locator(".sl-gone")).toBe("tan(pixel.y)");
  await app.page.locator(".sl-fate").getByRole("button").click();
  await textOf(app.ir.locator(".sl-row-removed.sl-selected-line")).toContain("tan(");
});

test("the timeline gives figures and verdicts, folds idle passes, and steps by key", async () => {
  const app = await openPlayground(
    snapshotOf(SHADER, { passes: "promote-variables,prune-branches,number-values,remove-dead-code" }),
  );
  const names = presetRows(app).locator(".sl-step-name");
  await textOf(names).toBe("lower\npromote-variables\nnumber-values\nremove-dead-code");
  await textOf(presetRows(app).and(app.page.locator(".sl-fold"))).toBe("1 unchanged");
  await textOf(app.step("number-values")).toMatch(/−\d+\n\d+\nexecutes −\d+ · <?[\d.]+ ms/);
  await expect.poll(() => presetRows(app).locator(".sl-verdict[data-verdict=same]").count()).toBe(3);
  await textOf(app.pane("Details")).toMatch(/Check: same/);

  await app.page.getByRole("listbox", { name: "Passes" }).press("Home");
  await app.page.keyboard.press("ArrowDown");
  await app.page.keyboard.press("ArrowDown");
  await textOf(app.currentStep).toBe("number-values");
  await app.page.getByLabel(/^Show \d+ that changed nothing/).check();
  await textOf(names).toContain("prune-branches");

  await textOf(app.output).toContain("tan(");
  await app.button("Show the final result").click();
  await textOf(app.output).not.toContain("tan(");
  await app.step("lower").click();
  await app.preset("min");
  await textOf(app.currentStep).toBe("minify");
});

test("any two steps compare, unified or side by side, in one function", async () => {
  const app = await openPlayground(snapshotOf(SHADER, { passes: "promote-variables,remove-dead-code" }));
  const removed = app.ir.locator(".sl-row-removed");
  await textOf(removed).toContain("tan(");
  await textOf(removed).not.toContain("var(");
  await app.step("lower").click({ modifiers: ["Shift"] });
  await textOf(removed).toContain("var(");
  await app.button("Enlarge the IR pane").click();
  await app.page.getByRole("radio", { name: "Side by side" }).click();
  await textOf(app.page.getByLabel("IR before")).toContain("tan(");
  await textOf(app.page.getByLabel("IR after")).toContain("cos(");
  await textOf(app.page.getByLabel("IR after")).not.toContain("tan(");
  await app.choose("Function", "wave");
  await textOf(app.pane("IR")).not.toContain("cos(");
});

test("passes are switched off, reordered by key and by mouse, removed and added", async () => {
  const app = await openPlayground(snapshotOf(SHADER, { passes: "promote-variables,number-values,remove-dead-code" }));
  await app.button("Edit passes").click();
  const list = app.page.getByRole("list", { name: "Pipeline" });
  const order = () => textOf(list.locator("label"));
  await textOf(list.locator("li p").first()).toMatch(/\w+ \w+ \w+/);
  await textOf(app.output).not.toContain("tan(");
  await list.getByRole("checkbox", { name: "remove-dead-code" }).uncheck();
  await textOf(app.output).toContain("tan(");
  await list.getByRole("checkbox", { name: "remove-dead-code" }).check();
  await textOf(app.output).not.toContain("tan(");

  await app.button(/^Move remove-dead-code/).press("ArrowUp");
  await app.page.keyboard.press("ArrowUp");
  await order().toBe("remove-dead-code\npromote-variables\nnumber-values");
  await app.button(/^Move remove-dead-code/).dragTo(list.locator("li p").last());
  await order().toBe("promote-variables\nnumber-values\nremove-dead-code");
  await app.button("Remove number-values").click();
  await app.choose("Pass to add", "remove-comments");
  await app.button("Add").click();
  await order().toBe("promote-variables\nremove-dead-code\nremove-comments");
  await expect.poll(async () => (await app.output.innerText()).split("cos(").length - 1).toBe(2);

  await app.preset("none");
  await order().toBe("");
  await app.button("Done").click();
  await textOf(presetRows(app).locator(".sl-step-name")).toBe("lower");
});

test("rules and fragments are edited in a tab, and the check catches a wrong one", async () => {
  const app = await openPlayground(snapshotOf(toy("colour = vec4(exp(-pixel.x));")));
  await app.tab("Rules");
  await app.paste("fragment halved(x) = x * 0.5\nexp(a) => halfed(a)");
  await textOf(app.problems).toMatch(/rules:2:11 .*halfed/);
  await textOf(app.output).toContain("exp(");
  await app.paste("fragment halved(x) = x * 0.5\nexp(a) => halved(a)");
  await textOf(app.output).toContain("0.5");
  await app.step("user-rules").locator("[data-verdict=differs]").waitFor();
  await app.pane("Passes").getByRole("alert").getByRole("button", { name: "user-rules" }).click();
  await textOf(app.pane("Details")).toMatch(/Check: differs[^]*rewritten by your rule/);
  await app.tab("shader");
  await app.button("Select the first value that diverges").click();
  await selected(app, "source").toContain("exp(-pixel.x)");
});

test("the IR of a step is edited as input, and the shader is kept", async () => {
  const app = await openPlayground(undefined);
  await app.paste(toy("colour = vec4(exp(-pixel.x));"));
  await textOf(app.output).toContain("exp(");
  await app.tab("IR");
  await app.button("Edit this IR").click();
  await textOf(app.status).toMatch(/^IR text/);
  await app.paste((await app.source.locator(".cm-line").allTextContents()).join("\n").replace("exp(", "tanh("));
  await textOf(app.output).toContain("tanh(");
  await app.button("Examples").click();
  await app.button(/^void mainImage/).click();
  await textOf(app.source).toContain("exp(-pixel.x)");
});

test("a value is a picture with its range and NaNs, and a pixel gives exact numbers", async () => {
  const app = await openPlayground(snapshotOf(toy("colour = vec4(sqrt(pixel.x - 32.5), pixel * 0.25, 1);")));
  await app.tab("Picture of a value");
  await app.clickOn(app.source, "sqrt(");
  const numbers = app.page.getByRole("group", { name: "Numbers" });
  await textOf(numbers).toMatch(/0 to 21\.886\s+NaN: 9,216 pixels/);
  const picture = app.page.locator(".sl-probe-picture");
  const row = await picture
    .locator("canvas")
    .evaluate((canvas: HTMLCanvasElement) => [...(canvas.getContext("2d")?.getImageData(0, 0, 512, 1).data ?? [])]);
  const colourAt = (x: number): number[] => row.slice(4 * x, 4 * x + 3);
  expect([colourAt(31), colourAt(32), colourAt(511)]).toEqual([
    [255, 0, 255],
    [16, 18, 56],
    [252, 240, 140],
  ]);

  const { width = 0, height = 0 } = (await picture.boundingBox()) ?? {};
  await picture.click({ position: { x: (48.5 / 512) * width, y: (226.5 / 288) * height } });
  // A pixel of the picture is smaller than one of the screen.
  const [x = 0, y = 0] = (await numbers.getByRole("status").innerText()).match(/\d+/g)?.map(Number) ?? [];
  expect(Math.hypot(x - 48, y - 61)).toBeLessThan(3);
  for (let at = x; at !== 48; at += Math.sign(48 - x)) await picture.press(x < 48 ? "ArrowRight" : "ArrowLeft");
  for (let at = y; at !== 61; at += Math.sign(61 - y)) await picture.press(y < 61 ? "ArrowUp" : "ArrowDown");
  await textOf(numbers.getByRole("status")).toMatch(/^Pixel 48, 61\s+4$/);
  await app.page.keyboard.press("ArrowRight");
  await textOf(numbers.getByRole("status")).toMatch(/^Pixel 49, 61\s+4\.1231055$/);
  await app.clickOn(app.source, "* 0.25");
  await textOf(numbers.getByRole("status")).toMatch(/x 12\.375\s+y 15\.375/);
  await app.choose("Lane", "y");
  await textOf(numbers).toContain("0.125 to 71.875");
});

test("the value of a shader of many steps starts small, and says so", async () => {
  const app = await openPlayground(
    snapshotOf(toy("for (int i = 0; i < 4000; i++) colour = fract(colour + 0.3);\ncolour.x = floor(pixel.x);")),
  );
  await app.tab("Picture of a value");
  await app.clickOn(app.source, "floor(");
  await textOf(app.pane("Preview")).toMatch(/Run at 128 × 72[^]*0 to 127/);
});

test("a value in a loop is seen on each visit, one that was removed as it was, and a compute shader's as a table", async () => {
  const app = await openPlayground(
    snapshotOf(toy("float gone = floor(pixel.y);\nfor (float i = 0.; i < pixel.x / 128.; i++) colour += exp2(i);")),
  );
  await app.tab("Picture of a value");
  await app.clickOn(app.source, "floor(");
  await textOf(app.pane("Preview")).toMatch(/before remove-dead-code removed it[^]*0 to 287/);
  await app.clickOn(app.source, "exp2(");
  await app.choose("Call or trip", "trip 3 at line 3");
  await textOf(app.pane("Preview")).toMatch(/4 to 4\s+Not reached: 73,728 pixels[^]*Ran 3 times/);

  await app.example("A compute shader");
  await app.tab("Picture of a value");
  await app.clickOn(app.source, "+ 1u");
  await textOf(app.pane("Preview").getByRole("row").last()).toMatch(/^7\s+8\s+1 time$/);
});

test("the gutter gives each line's cost at the step, and remarks sit under their line", async () => {
  const app = await openPlayground(
    snapshotOf(
      `#version 330\nin vec4 x; out vec4 colour;\nvoid main() {\n  vec4 unused = x + x;\n  colour = sin(x) * 2;\n}`,
      {},
      { step: 0 },
    ),
  );
  const heat = app.pane("Source").locator(".sl-heat:visible");
  const titles = () => expect.poll(() => heat.evaluateAll((cells) => cells.map((cell) => cell.getAttribute("title"))));
  await titles().toEqual([expect.stringMatching(/^Executes 4 /), expect.stringMatching(/^Executes 20 /)]);
  await textOf(app.source.locator(".cm-line:has-text('sin(x)') + .sl-remark")).toMatch(/int.*float/);
  await app.choose("Remarks in the source", "No remarks");
  await expect.poll(() => app.source.locator(".sl-remark").count()).toBe(0);
  await app.page.locator(".sl-steps").press("End");
  await titles().toEqual([expect.stringMatching(/^Executes 20 /)]);
});

test("the graph nests regions, colours changes, pans, zooms and downloads", async () => {
  const body = "for (float i = 0.; i < pixel.x; i++) if (i > pixel.y) colour += sin(i) / 4.;";
  const app = await openPlayground(
    snapshotOf(toy(body), { passes: "promote-variables,rewrite" }, { panel: "graph", functionName: "mainImage" }),
  );
  const drawing = app.page.locator(".sl-graph-drawing");
  await expect
    .poll(() => drawing.locator(".node:is(.added, .changed)").allTextContents())
    .toContainEqual(expect.stringContaining("0.25"));
  const isNested = await drawing.locator(".cluster").evaluateAll((clusters) => {
    const boxes = clusters.map((cluster) => cluster.getBoundingClientRect());
    return boxes.some((outer) =>
      boxes.some(
        (inner) =>
          inner.left > outer.left && inner.right < outer.right && inner.top > outer.top && inner.bottom < outer.bottom,
      ),
    );
  });
  expect(isNested).toBe(true);

  const box = async () => (await drawing.boundingBox()) ?? { x: NaN, width: NaN };
  const before = await box();
  await app.page.locator(".sl-graph-frame").press("ArrowLeft");
  expect((await box()).x).toBeCloseTo(before.x + 60, 1);
  await app.button("Zoom in").click();
  expect((await box()).width).toBeCloseTo(before.width * 1.3, 1);
  expect((await app.download(app.button("Download SVG"))).text).toMatch(/<svg[^]*sin/);
});

test("a long function is listed only where it is in sight, and drawn only around the selection", async () => {
  const lines = Array.from({ length: 1500 }, (_, index) => `x = sin(x) + ${index}.5;`);
  const app = await openPlayground(
    snapshotOf(
      toy(`float x = tanh(pixel.x);\n${lines.join("\n")}\ncolour = vec4(x);`),
      { passes: "promote-variables" },
      { panel: "ir", functionName: "mainImage" },
    ),
  );
  await textOf(app.ir).toContain("tanh(");
  expect(await app.ir.locator(".cm-line").count()).toBeLessThan(300);
  expect((await app.copied("Copy IR")).split("\n").length).toBeGreaterThan(3000);
  await app.tab("Graph");
  await textOf(app.pane("IR")).toContain("Click a box to open or close it");
  await app.clickOn(app.source, "tanh(");
  await expect
    .poll(() => app.page.locator(".node.sl-selected").allTextContents())
    .toEqual([expect.stringContaining("tanh")]);
  expect(await app.page.locator(".node").count()).toBeLessThan(150);
});

test("a parameter is followed into its arguments, and the picture opens on the call that has a NaN", async () => {
  const root = "float root(float x) { return sqrt(x); }\n";
  const app = await openPlayground(
    snapshotOf(root + toy("colour.x = root(pixel.x - 8.5);\ncolour.y = root(pixel.y);")),
  );
  await app.tab("Picture of a value");
  await app.clickOn(app.source, "x); }");
  await textOf(app.page.locator(".sl-probe-range")).toBe("0.5 to 287.5");
  expect(await app.source.locator(".sl-gone").count()).toBe(0);
  await expect.poll(() => app.output.locator(".sl-selected").count()).toBeGreaterThan(0);
  await app.clickOn(app.source, "sqrt(");
  await textOf(app.page.getByRole("group", { name: "Numbers" })).toContain("NaN: 2,304 pixels");
  expect(await app.page.getByLabel("Call or trip").locator("option:checked").innerText()).toMatch(/line 3 \(NaN\)$/);
});

test("what is hoisted out of a loop is shown as moved", async () => {
  const body = "for (float i = 0.; i < pixel.x; i++) colour += i * tan(pixel.y);";
  const app = await openPlayground(snapshotOf(toy(body), { passes: "promote-variables,hoist-invariants" }));
  await textOf(app.ir.locator(".sl-row-moved.sl-row-added")).toContain("tan(");
  await textOf(app.ir.locator(".sl-row-removed")).not.toContain("loop");
});
