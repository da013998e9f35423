// The main paths in the Firefox that is installed, which Playwright drives over WebDriver BiDi.
// Playwright stays at 1.64: later ones send a command for media features that Firefox ESR does not know.

import { existsSync } from "node:fs";
import path from "node:path";
import { type Browser, firefox } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";

import { linkFragment } from "../../../web/src/share/link";
import { serve, SITE, type TestPage } from "../support";
import { FAULTY_PASS, injectFaults } from "../support/faults";
import { ANY_ORIGIN, textIn, TOY, widget } from "../widget/host";
import { Playground, snapshotOf, textOf, toy } from "./playground";

let browser: Browser;

beforeAll(async () => {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const paths = ["firefox-esr", "firefox"].flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const executablePath = process.env.FIREFOX ?? paths.find(existsSync);
  if (!executablePath) throw new Error("Firefox is not on PATH: install it, or set FIREFOX to its path");
  const firefoxUserPrefs = { "ui.prefersReducedMotion": 1 };
  browser = await firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs });
});
afterAll(() => browser?.close());

async function newPage(): Promise<TestPage> {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  onTestFinished(() => context.close());
  const page = Object.assign(await context.newPage(), { errors: [] as string[] });
  page.on("pageerror", (error) => page.errors.push(error.message));
  return page;
}

test("the playground opens a link, follows a value, draws, is edited and keeps the draft", async () => {
  const app = new Playground(await newPage());
  await app.visit(
    await linkFragment(snapshotOf(toy("float gone = tan(pixel.y);\ncolour = vec4(0.25 + 0.0 * tanh(pixel.x));"))),
  );
  await app.clickOn(app.source, "tanh(");
  await textOf(app.output.locator(".sl-selected")).toContain("tanh(");
  await app.step("remove-dead-code").click();
  await textOf(app.ir.locator(".sl-row-removed")).toContain("tan(");
  await app.tab("Graph");
  await app.page.locator(".sl-graph-drawing .node").first().waitFor();
  await app.button("Run the preview").click();
  const red = () =>
    app.page
      .getByRole("img", { name: "Preview" })
      .evaluate((canvas: HTMLCanvasElement) => canvas.getContext("2d")?.getImageData(10, 10, 1, 1).data[0]);
  await expect.poll(red).toBe(64);

  await app.source.press("ControlOrMeta+End");
  await app.page.keyboard.type("oops");
  await textOf(app.problems).toContain("error");
  await app.page.reload();
  await textOf(app.source).toContain("oops");
  expect(app.page.errors).toEqual([]);
});

test("a compilation that hangs shows its pass", async () => {
  const [site, app] = [injectFaults(await serve(SITE)), new Playground(await newPage())];
  await app.page.goto(site.url + (await linkFragment(snapshotOf(toy("colour = vec4(exp(pixel.x));")))));
  await textOf(app.output).toContain("exp(");
  await app.source.press("ControlOrMeta+End");
  await app.page.keyboard.insertText("// HANG");
  await textOf(app.status).toContain(`Compiling: ${FAULTY_PASS}`);
});

test("a widget from another origin compiles, steps, takes the page's theme and is edited", async () => {
  const [cdn, host] = [await serve(SITE, ANY_ORIGIN), await serve(null)];
  host.files[""] = `<!doctype html><script type="module" src="${cdn.url}widget.js"></script>
    <body style="display: flex; background: oklch(0.2 0 0)">${widget('panes="output"')}`;
  const page = await newPage();
  await page.goto(host.url);
  await expect.poll(() => textIn(page, "Output")).toContain("0.75");
  const frame = page.locator(".sl-widget");
  expect(await frame.evaluate((element) => [element.clientWidth > 780, getComputedStyle(element).colorScheme])).toEqual(
    [true, "dark"],
  );
  await page.getByLabel("Step shown").selectOption({ index: 0 });
  await expect.poll(() => textIn(page, "Output")).toContain("sin(");

  await page.getByRole("textbox", { name: /^Source of/ }).press("ControlOrMeta+End");
  await page.keyboard.type("oops");
  await textOf(page.getByRole("log")).toContain("error");
  await page.getByRole("button", { name: "Reset" }).click();
  await expect.poll(() => textIn(page, /^Source of/)).toBe(TOY);
  expect(page.errors).toEqual([]);
});
