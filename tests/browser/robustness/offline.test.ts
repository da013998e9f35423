import { cpSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { stampRelease } from "../../../web/release";
import { openPage, serve, SITE, type TestPage } from "../support";
import { temporaryFolder } from "../support/folder";
import { replaceSource, textIn, TOY } from "../widget/host";

async function visit(url: string): Promise<TestPage> {
  const page = await openPage(url, { reducedMotion: "reduce" });
  await page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");
  return page;
}

test("after one visit, the playground and the tour work with the server gone", async () => {
  const site = await serve();
  const page = await visit(site.url);
  await site.close();

  await page.goto(`${site.url}index.html?from=bookmark`);
  await replaceSource(page, TOY);
  await expect.poll(() => textIn(page, "Output")).toContain("0.75");
  await page.getByRole("tab", { name: "Graph" }).click();
  await page.locator(".sl-graph-drawing .node").first().waitFor();
  // Its writer is a part of the compiler that the visit did not need.
  await page.getByLabel("Output format").selectOption("MSL");
  await expect.poll(() => textIn(page, "Output")).toContain("metal");
  await page.goto(`${site.url}tour.html`);
  await expect.poll(() => textIn(page, "IR")).toContain("length(");
  expect(page.errors).toEqual([]);
});

test("a new release replaces the cached one, and old ones do not pile up", async () => {
  const folder = temporaryFolder();
  cpSync(SITE, folder, { recursive: true });
  const page = await visit((await serve(folder)).url);
  await replaceSource(page, TOY);
  const index = path.join(folder, "index.html");
  for (const release of ["second", "third"]) {
    writeFileSync(
      index,
      readFileSync(index, "utf8").replace(/<html[^>]*>/, `<html lang="en" data-release="${release}">`),
    );
    stampRelease(folder);
    await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
    await page.getByRole("button", { name: "Reload" }).click();
    await page.locator(`html[data-release="${release}"]`).waitFor();
  }
  await expect.poll(() => textIn(page, /^Source of/)).toContain("0.75");
  expect(await page.evaluate(() => caches.keys())).toHaveLength(2);
});
