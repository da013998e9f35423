// What widgets cost a page, and how they live together in one.

import { readFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ROOT, serve, SITE } from "../support";
import { FAULTY_PASS, injectFaults } from "../support/faults";
import { ANY_ORIGIN, openHost, partsAmong, replaceSource, textIn, TOY, widget } from "./host";

const numbered = (index: number): string => widget('panes="output"', TOY.replace("0.75", `${index}.125`));

test("twenty widgets from another origin share one download and one worker, and none before one is near", async () => {
  const body = `<p style="height: 3000px"></p>${Array.from({ length: 20 }, (_, index) => numbered(index)).join("")}`;
  const { page, cdn } = await openHost(body);
  await page.evaluate(() => customElements.whenDefined("shader-lens").then(() => undefined));
  await page.waitForLoadState("networkidle");
  const sizes = cdn.requests.map((file) => gzipSync(readFileSync(path.join(SITE, file))).length);
  expect(cdn.requests).toContain("widget.js");
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(10_000);
  expect(page.workers()).toEqual([]);

  for (const [index, each] of (await page.locator("shader-lens").all()).entries()) {
    await each.evaluate((element) => element.scrollIntoView());
    await expect.poll(() => textIn(each, "Output")).toContain(`${index}.125`);
  }
  expect(partsAmong(cdn.requests)).toEqual(["common", "core"]);
  expect(page.workers()).toHaveLength(1);
  expect(page.errors).toEqual([]);
});

test("a widget that crashes or hangs says so, and the others carry on", async () => {
  const cdn = injectFaults(await serve(SITE, ANY_ORIGIN));
  const { page } = await openHost([widget("", `${TOY} // HANG`), widget("", `${TOY} // CRASH`), numbered(3)].join(""), {
    cdn,
  });
  const [hanging, crashing, healthy] = [0, 1, 2].map((index) => page.locator("shader-lens").nth(index));
  if (!hanging || !crashing || !healthy) throw new Error("three widgets were made");
  await expect.poll(() => textIn(healthy, "Output")).toContain("3.125");
  expect(await hanging.getByRole("alert").textContent()).toContain(`stopped answering in ${FAULTY_PASS}`);
  expect(await crashing.getByRole("alert").textContent()).toContain(`Internal error in ${FAULTY_PASS}`);

  await crashing.getByRole("button", { name: "Try again" }).click();
  await crashing.getByRole("alert").waitFor();
  await healthy.getByLabel("Output format").selectOption("GLSL");
  await expect.poll(() => textIn(healthy, "Output")).toContain("#version 300 es");
  await replaceSource(crashing, TOY);
  await crashing.getByRole("alert").waitFor({ state: "detached" });
  expect(partsAmong(cdn.requests)).toEqual(["common", "core", "glsl-writer"]);
});

test("a removed widget is freed in the page and in the worker, and the last one takes the worker with it", async () => {
  const { page } = await openHost(numbered(1) + widget('panes="preview"'));
  await page.locator("[data-gpu]").waitFor({ state: "attached" });
  await expect.poll(() => textIn(page, "Output")).toContain("1.125");
  await page
    .workers()[0]
    ?.evaluate(() =>
      addEventListener("message", ({ data }: MessageEvent<{ kind: string }>) =>
        Reflect.set(self, "lastKind", data.kind),
      ),
    );
  await page.evaluate(() => {
    const element = document.querySelectorAll("shader-lens")[1] as Element;
    Reflect.set(self, "removed", new WeakRef(element));
    element.remove();
  });
  await expect.poll(() => page.workers()[0]?.evaluate((): unknown => Reflect.get(self, "lastKind"))).toBe("free");
  await expect
    .poll(async () => {
      await page.requestGC();
      return page.evaluate(() => (Reflect.get(self, "removed") as WeakRef<Element>).deref() === undefined);
    })
    .toBe(true);
  expect(page.workers()).toHaveLength(1);
  await page.evaluate(() => document.querySelector("shader-lens")?.remove());
  await expect.poll(() => page.workers()).toEqual([]);
});

test("every pane works under the documented Content-Security-Policy", async () => {
  const cdn = await serve(SITE, ANY_ORIGIN);
  const documented =
    /^Content-Security-Policy:([^`]+)/m.exec(readFileSync(path.join(ROOT, "docs/widget.md"), "utf8"))?.[1] ?? "";
  const policy = documented.replace(/\s+/g, " ").replaceAll("https://cdn.example", new URL(cdn.url).origin);
  expect(policy).toContain("default-src 'none'");
  const { page } = await openHost(widget('panes="diff output graph preview"'), {
    cdn,
    headers: { "content-security-policy": policy },
  });
  await expect.poll(() => textIn(page, "Changes to the IR")).not.toBe("");
  await page.getByRole("tab", { name: "Graph" }).click();
  await page.locator(".sl-graph-drawing .node").first().waitFor();
  await page.getByRole("tab", { name: "Preview" }).click();
  await page.locator('[data-gpu="WebGPU"]').waitFor();
  await page.getByRole("textbox", { name: /^Source/ }).pressSequentially("?");
  await page.locator(".cm-lintRange-error").hover();
  await page.locator(".cm-diagnostic").waitFor();
  expect(page.errors).toEqual([]);
});

test("when the viewer cannot be loaded, the source stays and says so", async () => {
  const { page } = await openHost(widget(), {
    prepare: (page) => page.route(/assets\/session-/, (route) => route.abort()),
  });
  expect(await page.getByRole("alert").textContent()).toContain("could not be loaded");
  expect(await page.locator("pre").isVisible()).toBe(true);
});
