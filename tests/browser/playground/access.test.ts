import axe from "axe-core";
import { expect, test } from "vitest";

import { openPlayground, PHONE, type Playground, snapshotOf, textOf, toy } from "./playground";

async function seriousViolations({ page }: Playground): Promise<string[]> {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    (window as unknown as { axe: typeof axe }).axe.run({ resultTypes: ["violations"] }),
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

test.for(["light", "dark"] as const)("axe finds nothing serious in the %s theme", async (colorScheme) => {
  const app = await openPlayground(undefined, { colorScheme });
  await app.step("promote-variables").click();
  await textOf(app.pane("Details")).toContain("Check: same");
  expect(await seriousViolations(app)).toEqual([]);

  await app.clickOn(app.source, "length(");
  for (const tab of ["Options", "Picture of a value", "Graph"]) await app.tab(tab);
  await app.button("Edit passes").click();
  for (const part of [".sl-probe", ".node.sl-selected", ".sl-event"]) await app.page.locator(part).first().waitFor();
  expect(await seriousViolations(app)).toEqual([]);

  for (const dialog of ["Examples", "Download", "Embed", "Share", "Op reference"]) {
    await app.button(dialog).click();
    if (dialog === "Op reference") await app.page.getByLabel("Search the ops").fill("sin");
    expect(await seriousViolations(app)).toEqual([]);
    await app.button("Close").click();
  }

  await app.tab("shader");
  await app.paste(toy("colour = missing;"));
  await textOf(app.problems).toContain("missing");
  expect(await seriousViolations(app)).toEqual([]);
});

test("the theme and the size of the panes can be changed, and are remembered", async () => {
  const app = await openPlayground(undefined, { colorScheme: "light" });
  const background = () => app.pane("Source").evaluate((pane) => getComputedStyle(pane).backgroundColor);
  const width = async () => (await app.pane("Source").boundingBox())?.width ?? NaN;
  expect(await background()).toBe("rgb(255, 255, 255)");
  await app.button("Switch between light and dark").click();

  const divider = app.page.getByRole("separator", { name: "Resize source and results" });
  await divider.hover();
  await app.page.mouse.down();
  await app.page.mouse.move(712, 400);
  await app.page.mouse.up();
  expect(await width()).toBeCloseTo(700, -1);
  await divider.press("ArrowLeft");
  await app.page.reload();
  expect(await width()).toBeCloseTo(657, -1);
  expect(await background()).toBe("rgb(22, 24, 29)");
});

test("at phone width every screen fits and works", async () => {
  const app = await openPlayground(
    snapshotOf(toy("float unused = tan(pixel.y);\ncolour = vec4(tanh(pixel.x));"), { passes: "remove-dead-code" }),
    {
      viewport: PHONE,
    },
  );
  const screens = {
    Source: "mainImage",
    Passes: "remove-dead-code",
    IR: "tan(",
    Output: "tanh(",
    Preview: "Run the preview",
  };
  for (const [screen, content] of Object.entries(screens)) {
    await app.page.getByRole("tablist", { name: "Screen" }).getByRole("tab", { name: screen }).click();
    await textOf(app.page.getByRole("main")).toContain(content);
    expect(await app.page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
  }
  expect(await seriousViolations(app)).toEqual([]);
});

test("the keyboard alone picks an example, selects a value, steps and downloads", async () => {
  const app = await openPlayground();
  const { keyboard } = app.page;
  async function tabTo(name: string): Promise<void> {
    const focused = () =>
      app.page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.textContent ?? "");
    for (let presses = 0; !(await focused()).startsWith(name); presses++) {
      expect(presses, `Tab never reaches ${name}`).toBeLessThan(60);
      await keyboard.press("Tab");
    }
  }
  await tabTo("Examples");
  await keyboard.press("Enter");
  await tabTo("Computed once");
  await keyboard.press("Enter");
  await app.settled();
  await tabTo("Source of shader");
  for (const key of ["ControlOrMeta+End", "ArrowUp", "ArrowUp", "ArrowUp", "End", "ArrowLeft"])
    await keyboard.press(key);
  await textOf(app.page.locator(".sl-events")).toContain("line 8");
  await tabTo("Passes");
  await keyboard.press("Home");
  await textOf(app.currentStep).toBe("lower");
  await textOf(app.output).toContain("blue");
  await tabTo("Download output");
  const [download] = await Promise.all([app.page.waitForEvent("download"), keyboard.press("Enter")]);
  expect(download.suggestedFilename()).toBe("shader.wgsl");
});

test("HTML in names, comments and errors stays text everywhere", async () => {
  const html = "<img src=x onerror=alert(1)><b>&amp;";
  const ir = `slir 1
fn @"${html}"(%"${html}": f32) -> f32 {
  comment "${html}"
  %"${html} twice" = sin(%"${html}")
  return %"${html} twice"
}`;
  const app = await openPlayground({
    title: html,
    request: { inputs: [{ name: html, text: ir }], options: { passes: "none" } },
    panel: "ir",
  });
  const injected = app.page.locator("img[src=x], b");
  await textOf(app.page.getByRole("tablist", { name: "Source files" })).toContain(html);
  await textOf(app.output).toContain(html);
  await app.clickOn(app.ir, "sin(");
  await textOf(app.page.locator(".sl-events")).toContain(html);
  expect(await injected.count()).toBe(0);

  await app.tab("Graph");
  await expect.poll(() => app.page.locator(".sl-graph-drawing").textContent()).toContain("<img src=x");
  const { text: svg } = await app.download(app.button("Download SVG"));
  expect(svg).toContain("&lt;img src=x");
  expect(svg).not.toContain("<img");

  await app.paste(`#error ${html}\n${toy("")}`);
  await textOf(app.problems).toContain("onerror");
  await app.pointAt(app.source, "#error");
  await textOf(app.page.locator(".cm-tooltip-lint")).toContain("onerror");
  await app.button("Examples").click();
  await textOf(app.page.getByRole("list", { name: "Your drafts" })).toContain(html);
  expect(await injected.count()).toBe(0);
  expect(app.page.errors).toEqual([]);
});
