// The element in the layouts and themes of real pages.

import { expect, test } from "vitest";
import type { ShaderLensElement } from "../../../web/src/widget";
import { openPlayground, siteUrl, snapshotOf, textOf, toy } from "../playground/playground";
import { readLink } from "../../../web/src/share/read";
import { openHost, replaceSource, textIn, TOY, widget } from "./host";

test("it has a width in a flex row and in a centred flex or grid parent, and never overflows", async () => {
  const parents = [
    "display: flex",
    "display: flex; flex-direction: column; align-items: center",
    "display: flex; justify-content: center",
    "display: grid; place-items: center",
    "float: left",
  ];
  const { page } = await openHost(
    parents.map((style) => `<div style="${style}">${widget('panes="ir"')}</div>`).join(""),
  );
  await page.locator(".sl-widget").first().waitFor();
  for (const width of [1440, 390]) {
    await page.setViewportSize({ width, height: 800 });
    const widths = await page.locator("shader-lens").evaluateAll((all) => all.map((each) => each.clientWidth));
    for (const each of widths) expect(each, `${widths.join()} of ${width}`).toBeGreaterThan(0.6 * width);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  }
});

test("the automatic theme follows any notation of colour, and an animated switch", async () => {
  const { page } = await openHost(widget('panes="ir"'));
  const isDark = expect.poll(() =>
    page
      .locator(".sl-widget")
      .evaluate((element) => getComputedStyle(element).backgroundColor !== "rgb(255, 255, 255)"),
  );
  const themes = [
    ["color: oklch(0.95 0.01 250); background: oklch(0.2 0.01 250)", true],
    ["color: oklch(0.2 0.01 250)", false],
    ["color: color-mix(in oklab, white 90%, blue)", true],
    ["color: #999; background: white", false],
    ["color: #777; background: #111", true],
    ["color: #888", false],
    ["transition: all 0.3s; color: white; background: black", true],
    ["transition: all 0.3s; color: black; background: white", false],
  ] as const;
  for (const [style, expected] of themes) {
    await page.evaluate((css) => (document.body.style.cssText = css), style);
    await isDark.toBe(expected);
  }
});

test("a bare code child is a source, and Reset tells the page", async () => {
  const { page } = await openHost(`<shader-lens panes="output"><code>${TOY}</code></shader-lens>`);
  await expect.poll(() => textIn(page, "Output")).toContain("0.75");
  await page.evaluate(() =>
    addEventListener("shaderlens-edit", ({ detail }) => (document.body.dataset.heard = detail.source)),
  );
  const heard = expect.poll(() => page.locator("body").getAttribute("data-heard"));
  await replaceSource(page, "edited");
  await heard.toBe("edited");
  await page.getByRole("button", { name: "Reset" }).click();
  await heard.toBe(TOY);
});

test("the whole view goes from the playground into a snippet, and back through its link", async () => {
  const source = `uniform float gain;\nfloat wave(float x) { float y = sin(x); return y; }\n${toy("colour = vec4(gain * wave(pixel.x));")}`;
  const from = source.indexOf("sin(");
  const view = {
    step: "remove-dead-code#1",
    base: "lower#1",
    functionName: "wave",
    format: "glsl",
    selection: { kind: "source", file: 0, from, to: from + 6 },
    preview: { time: 2.5, paused: true, uniforms: { gain: [0.125] } },
  } as const;
  const app = await openPlayground(snapshotOf(source, {}, JSON.parse(JSON.stringify(view)) as object));
  await app.button("Embed").click();
  const snippet = await app.dialog.getByLabel("Snippet").inputValue();
  const { page } = app;
  const url = `${await siteUrl()}embedded.html`;
  await page.route(url, (route) => route.fulfill({ contentType: "text/html", body: `<!doctype html>${snippet}` }));
  await page.goto(url);

  const chosen = (label: string) => textOf(page.getByRole("combobox", { name: label }).locator(":checked"));
  await chosen("Step shown").toContain("remove-dead-code");
  await chosen("Compare with").toContain("lower");
  await chosen("Function").toBe("wave");
  await textOf(page.locator(".sl-source .sl-selected")).toContain("sin");
  await page.getByRole("tab", { name: "Preview" }).click();
  expect(await page.getByLabel("gain", { exact: true }).inputValue()).toBe("0.125");
  expect(await page.locator("shader-lens").evaluate((element: ShaderLensElement) => element.source)).toBe(
    source.trimEnd(),
  );

  const link = page.getByRole("link", { name: "Open in playground" });
  expect(await readLink(new URL((await link.getAttribute("href")) ?? "").hash)).toMatchObject(view);

  await page.locator("shader-lens").evaluate((element) => element.setAttribute("compare", "minify"));
  await textOf(page.getByRole("alert")).toBe("compare cannot be minify: no such pass ran.");
});
