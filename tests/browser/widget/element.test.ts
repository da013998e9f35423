// The element as an author uses it: sources, attributes, events and styles.

import { describe, expect, test } from "vitest";
import type { ShaderLensElement } from "../../../web/src/widget";
import type { TestPage } from "../support";
import { openHost, replaceSource, textIn, TOY, widget } from "./host";

const WGSL = "fn twice(x: f32) -> f32 {\n  return x + x;\n}";

declare global {
  var heard: { type: string; detail: unknown }[];
}

const listen = (page: TestPage): Promise<unknown> =>
  page.addInitScript(() => {
    globalThis.heard = [];
    for (const type of ["shaderlens-compile", "shaderlens-step", "shaderlens-edit", "shaderlens-error"] as const) {
      document.addEventListener(type, ({ detail }) => heard.push({ type, detail }));
    }
  });

const last = (page: TestPage, kind: string): Promise<unknown> =>
  page.evaluate((wanted) => heard.findLast(({ type }) => type === `shaderlens-${wanted}`)?.detail, kind);

function setAttributes(page: TestPage, attributes: Record<string, string>): Promise<void> {
  return page
    .locator("shader-lens")
    .evaluate((element, pairs) => pairs.forEach((pair) => element.setAttribute(...pair)), Object.entries(attributes));
}

describe("the source", () => {
  test("comes from a pre, a script or src, whatever its indentation and line ends", async () => {
    const indented = `\n${WGSL.replace(/^/gm, "      ")}\n    `;
    const body = `${widget('panes="output"', indented)}
      <shader-lens panes="output"><script type="text/wgsl">${indented}</script></shader-lens>
      <shader-lens panes="output" src="TWICE.WGSL?v=2"><pre>ignored</pre></shader-lens>`;
    const { page } = await openHost(body, { files: { "TWICE.WGSL": `\uFEFF${WGSL.replaceAll("\n", "\r\n")}` } });
    for (const each of await page.locator("shader-lens").all()) {
      await expect.poll(() => textIn(each, "Output")).toContain("fn twice(");
      expect(await each.evaluate((element: ShaderLensElement) => element.source.replaceAll("\r", ""))).toBe(WGSL);
    }
    expect(page.errors).toEqual([]);
  });

  test("follows changed children and the source property", async () => {
    const { page } = await openHost(widget('panes="output"'));
    await expect.poll(() => textIn(page, "Output")).toContain("0.75");
    await page.locator("shader-lens > pre").evaluate((pre, text) => (pre.textContent = text), WGSL);
    await expect.poll(() => textIn(page, "Output")).toContain("fn twice(");
    await page
      .locator("shader-lens")
      .evaluate((element: ShaderLensElement) => (element.source = element.source.replace("twice", "double_it")));
    await expect.poll(() => textIn(page, "Output")).toContain("fn double_it(");
  });

  test("is edited, keeps the last result through an error, survives a move, and is reset", async () => {
    const { page } = await openHost(widget('panes="output"'), { prepare: listen });
    await expect.poll(() => textIn(page, "Output")).toContain("0.75");
    const broken = TOY.replace("0.25", "/* é😀 <b> */ missing");
    await replaceSource(page, broken);
    await expect.poll(() => page.getByRole("log").textContent()).toMatch(/4:\d+.*missing/);
    expect(await last(page, "edit")).toEqual({ source: broken });
    expect(await last(page, "compile")).toMatchObject({
      ok: false,
      diagnostics: [{ range: { from: broken.indexOf("missing") } }],
    });
    expect(await textIn(page, "Output")).toContain("0.75");

    await page.locator("shader-lens").evaluate(async (element) => {
      element.remove();
      await new Promise(requestAnimationFrame);
      document.body.append(element);
    });
    await expect.poll(() => textIn(page, /^Source/)).toContain("missing");
    await page.getByRole("button", { name: "Reset" }).click();
    await expect.poll(() => last(page, "compile")).toMatchObject({ ok: true, language: "shadertoy" });
  });

  test("stays readable without JavaScript", async () => {
    const { page } = await openHost(widget(), { context: { javaScriptEnabled: false } });
    expect(await page.locator("pre").innerText()).toBe(TOY);
    expect(await page.locator("pre").isVisible()).toBe(true);
  });
});

test("attributes choose passes, step, panes, format, language and read-only, also when they change", async () => {
  const { page } = await openHost(
    widget('passes="promote-variables, remove-dead-code" step="promote-variables" panes="ir graph"'),
    { prepare: listen },
  );
  await expect.poll(() => last(page, "step")).toEqual({ step: 1, pass: "promote-variables" });
  await expect.poll(() => textIn(page, "IR")).toContain("sin(");
  expect(await page.getByRole("tab").allTextContents()).toEqual(["IR", "Graph"]);
  await page.getByRole("button", { name: "Next pass" }).click();
  await expect.poll(() => last(page, "step")).toEqual({ step: 2, pass: "remove-dead-code" });
  await expect.poll(() => textIn(page, "IR")).not.toContain("sin(");

  await setAttributes(page, { step: "0", panes: "output", format: "hlsl", readonly: "" });
  await expect.poll(() => textIn(page, "Output")).toContain("float4");
  expect(await last(page, "step")).toMatchObject({ step: 0 });
  await replaceSource(page, "typed");
  expect(await last(page, "edit")).toBeUndefined();

  await setAttributes(page, {
    passes: "promote-variables fold-constants remove-dead-code",
    step: "remove-dead-code",
    panes: "diff",
  });
  await expect.poll(() => last(page, "step")).toEqual({ step: 3, pass: "remove-dead-code" });
  await expect.poll(() => textIn(page, "Changes to the IR")).toContain("sin(");
  await setAttributes(page, { language: "wgsl" });
  await expect.poll(() => last(page, "compile")).toMatchObject({ ok: false, language: "wgsl" });
  expect(page.errors).toEqual([]);
});

test("a bad attribute or a missing file is named", async () => {
  const { page } = await openHost(widget('panes="ir outptu" language="cg" step="inlin" options="{"'), {
    prepare: listen,
  });
  await expect
    .poll(() => page.getByRole("alert").allTextContents())
    .toEqual([
      expect.stringContaining("language cannot be cg"),
      expect.stringContaining("panes cannot be outptu"),
      "options is not a JSON object.",
      "step cannot be inlin: no such pass ran.",
    ]);
  await expect.poll(() => textIn(page, "IR")).toContain("0.75");
  await setAttributes(page, { options: '{"pases": "min"}' });
  await expect.poll(() => page.getByRole("log").textContent()).toContain("pases");
  await setAttributes(page, { src: "gone.glsl" });
  await expect
    .poll(async () => JSON.stringify(await last(page, "error")))
    .toContain("`gone.glsl` could not be loaded: status 404");
});

test("styles stay apart, but for the colour scheme and the theme properties", async () => {
  const hostile =
    "<style>* { letter-spacing: 9px; text-transform: uppercase } button, .sl { display: none !important }</style>";
  const { page } = await openHost(`${hostile}${widget()}<p class="sl-unseen">Outside</p>`);
  const style = (property: string): Promise<string> =>
    page.locator(".sl-widget").evaluate((element, name) => getComputedStyle(element).getPropertyValue(name), property);
  const setPageStyle = (text: string): Promise<string> =>
    page.evaluate((css) => (document.documentElement.style.cssText = css), text);
  const [light, dark] = ["rgb(255, 255, 255)", expect.stringMatching(/^rgb\(\d\d, \d\d, \d\d\)$/) as string];
  expect([await style("letter-spacing"), await style("text-transform"), await style("background-color")]).toEqual([
    "normal",
    "none",
    light,
  ]);
  await page.getByRole("tab", { name: "IR" }).click();
  expect(await page.getByText("Outside").evaluate((element) => getComputedStyle(element).position)).toBe("static");

  await setPageStyle("color-scheme: light dark");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(() => style("background-color")).toEqual(dark);
  await setPageStyle("");
  await expect.poll(() => style("background-color")).toBe(light);
  await setPageStyle("color: white; background: black");
  await expect.poll(() => style("background-color")).toEqual(dark);
  await setAttributes(page, { theme: "light" });
  await expect.poll(() => style("background-color")).toBe(light);
  await setPageStyle("--shaderlens-background: rgb(255, 250, 240)");
  await expect.poll(() => style("background-color")).toBe("rgb(255, 250, 240)");
});

test("neither Tab nor the wheel is trapped", async () => {
  const { page } = await openHost(
    `<a href="#before">Before</a>${widget('panes="graph"')}<a href="#after">After</a><p style="height: 3000px"></p>`,
  );
  await page.locator(".sl-graph-drawing svg").waitFor();
  await page.getByRole("link", { name: "Before" }).focus();
  const visited: string[] = [];
  while (visited.length < 40 && visited.at(-1) !== "After") {
    await page.keyboard.press("Tab");
    visited.push(
      await page.evaluate(
        () => document.activeElement?.shadowRoot?.activeElement?.ariaLabel ?? document.activeElement?.textContent ?? "",
      ),
    );
  }
  expect(visited).toContain("Source of shader");
  expect(visited.at(-1)).toBe("After");

  for (const part of [".sl-source", ".sl-graph-frame"]) {
    await page.evaluate(() => scrollTo(0, 0));
    await page.locator(part).hover();
    await page.mouse.wheel(0, 100);
    await expect.poll(() => page.evaluate(() => scrollY)).toBe(100);
  }
});
