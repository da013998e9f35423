// Widgets in whole sites: the tour, a MkDocs build, and to and from the playground.

import { execFileSync } from "node:child_process";
import path from "node:path";
import axe from "axe-core";
import { expect, test } from "vitest";
import { openPage, serve, SITE } from "../support";
import { temporaryFolder } from "../support/folder";
import { ANY_ORIGIN, openHost, replaceSource, textIn, TOY, widget } from "./host";

test("every stop of the tour compiles and shows a pass at work, with no serious violation and no other host", async () => {
  const site = await serve();
  const page = await openPage(undefined, { reducedMotion: "reduce" });
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(`${site.url}tour.html`);
  const stops = await page.locator("section:not(#sanitizer, #profiler, #debugger) shader-lens").all();
  expect(stops.length).toBeGreaterThanOrEqual(6);
  for (const stop of stops) {
    await stop.evaluate((element) => element.scrollIntoView());
    await stop.locator(".sl-widget-result :is(.cm-line, .node)").first().waitFor();
    await expect
      .poll(() => stop.getByLabel("Step shown").locator(":checked").textContent())
      .toContain((await stop.getAttribute("step")) ?? "");
    expect(await stop.locator(".sl-empty, .sl-message, [role=alert]").allTextContents()).toEqual([]);
  }
  const shown = { sanitizer: "is outside its domain", profiler: "operations for each pixel", debugger: /^Stop \d+ of/ };
  for (const [id, text] of Object.entries(shown)) {
    await page.locator(`#${id} shader-lens`).evaluate((element) => element.scrollIntoView());
    await page.locator(`#${id}`).getByText(text).waitFor();
  }
  await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() =>
      (Reflect.get(self, "axe") as typeof axe).run("#lowering, #variables, #sanitizer, #profiler, #debugger"),
    );
    expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
  }
  expect(requests.filter((url) => !url.startsWith(site.url) && !url.startsWith("data:"))).toEqual([]);
  expect(page.errors).toEqual([]);
});

test("one option turns the fenced blocks of a MkDocs site into widgets", async () => {
  const cdn = await serve(SITE, ANY_ORIGIN);
  const fence = (info: string, code: string): string => `\`\`\`${info}\n${code}\n\`\`\`\n\n`;
  const project = temporaryFolder({
    "mkdocs.yml": `site_name: Notes
theme: { name: mkdocs, highlightjs: false }
markdown_extensions: [attr_list]
extra_javascript:
  - path: ${cdn.url}widget.js?fences&panes=output,diff
    type: module`,
    "docs/index.md": `# Shaders\n\n${fence("glsl", TOY)}${fence("wgsl", "fn less(a: vec2<f32>) -> bool { return a.x < a.y && a.x > 0; }")}${fence("python", "print(1)")}${fence("glsl", "x += 1.0;")}${fence("{ .wgsl .no-shader-lens }", "fn f() {}")}`,
    "docs/next.md": "# Next",
  });
  execFileSync(process.env.SHADERLENS_PYTHON ?? "python3", ["-m", "mkdocs", "build", "--quiet"], { cwd: project });
  const docs = await serve(path.join(project, "site"));
  const page = await openPage(docs.url);
  const [first, second] = [page.locator("shader-lens").first(), page.locator("shader-lens").last()];
  await expect.poll(() => textIn(first, "Output")).toContain("0.75");
  await second.scrollIntoViewIfNeeded();
  await expect.poll(() => textIn(second, "Output")).toContain("fn less(");
  expect(await page.locator("shader-lens").count()).toBe(2);
  expect(await page.locator(":not(shader-lens) > pre > code").allInnerTexts()).toEqual([
    "print(1)\n",
    "x += 1.0;\n",
    "fn f() {}\n",
  ]);

  // Outside a text field, the theme takes `n` for "next page".
  await first.getByRole("textbox", { name: /^Source/ }).press("n");
  await expect.poll(() => first.getByRole("log").textContent()).toContain("error");
  expect(page.url()).toBe(docs.url);
  expect(page.errors).toEqual([]);
});

test("a widget opens in the playground as it is, and the playground's snippet makes the same widget", async () => {
  const { page } = await openHost(widget('passes="port" panes="output" format="glsl"'), {
    context: { reducedMotion: "reduce", serviceWorkers: "block" },
  });
  const source = `// </pre> &amp; "é😀" <b>\n${TOY.replace("0.75", "0.375")}`;
  await replaceSource(page, source);
  await expect.poll(() => textIn(page, "Output")).toContain("0.375");
  const [playground] = await Promise.all([
    page.context().waitForEvent("page"),
    page.getByRole("link", { name: "Open in playground" }).click(),
  ]);
  await expect.poll(() => textIn(playground, "Output")).toMatch(/#version 300 es[^]*é😀/u);
  await playground.getByRole("button", { name: "Embed" }).click();
  const snippet = await playground.getByRole("dialog").getByRole("textbox").inputValue();

  const blog = await serve(null);
  blog.files[""] = `<!doctype html><title>Blog</title>${snippet}`;
  await page.goto(blog.url);
  await page.getByRole("tab", { name: "Output" }).click();
  await expect.poll(() => textIn(page, "Output")).toMatch(/#version 300 es[^]*é😀/u);
  expect(await page.locator("shader-lens").evaluate((element): unknown => Reflect.get(element, "source"))).toBe(source);
});
