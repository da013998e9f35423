// The site's compiler comes in parts, each when it is first needed.

import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { withPart } from "../../../web/src/client/bodies";
import { openPage, ROOT, serve, SITE } from "../support";
import { openHost, partsAmong, textIn, widget } from "../widget/host";

test("the core with every part is the whole compiler", () => {
  const names = readdirSync(path.join(SITE, "assets")).filter((name) => name.endsWith(".wasm"));
  const [core, ...parts] = names.sort().map((name): Uint8Array => readFileSync(path.join(SITE, "assets", name)));
  const whole = readFileSync(path.join(ROOT, "web/wasm/shaderlens_bg.wasm"));
  expect(whole.equals(parts.reduce(withPart, core!))).toBe(true);
});

test("a first visit shows its result after at most 1,300 kB, with no part", async () => {
  const site = await serve();
  const page = await openPage(undefined, { reducedMotion: "reduce", serviceWorkers: "block" });
  await page.route("**/part-*.wasm", () => undefined);
  await page.goto(site.url);
  await expect.poll(() => textIn(page, "Output")).toContain("@fragment");
  const files = new Set(site.requests.map((file) => file || "index.html"));
  const sizes = [...files].map((file) => gzipSync(readFileSync(path.join(SITE, file))).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(1_300_000);
});

test("a widget loads a part when a format needs it, and says so if it does not arrive", async () => {
  const { page, cdn } = await openHost(widget('panes="output"'));
  await expect.poll(() => textIn(page, "Output")).toContain("0.75");
  expect(partsAmong(cdn.requests)).toEqual(["common", "core"]);

  await page.route("**/part-*.wasm", (route) => route.abort());
  await page.getByLabel("Output format").selectOption("MSL");
  await expect.poll(() => page.getByRole("alert").textContent()).toContain("could not be loaded");
  expect(await textIn(page, "Output")).toBe("");
  await page.unrouteAll();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect.poll(() => textIn(page, "Output")).toContain("metal");
  expect(partsAmong(cdn.requests)).toEqual(["common", "core", "naga-writers"]);
});
