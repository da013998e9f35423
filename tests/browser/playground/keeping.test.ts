import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import path from "node:path";
import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";

import { linkFragment } from "../../../web/src/share/link";
import { ROOT } from "../support";
import { blankPlayground, openPlayground, siteUrl, snapshotOf, textOf, toy } from "./playground";

const MINE = toy("colour = vec4(tanh(pixel.x)); // mine 😀");
const THEIRS = toy("colour = vec4(sinh(pixel.x)); // theirs");

const fixture = (name: string): string => readFileSync(path.join(ROOT, "tests/compat", name), "utf8").trim();
const packed = (json: string): string => `#v1.${deflateSync(json).toString("base64url")}`;

test("a link carries the source, options, passes and selection, and its preview waits for a click", async () => {
  const app = await openPlayground(
    snapshotOf(toy("float unused; unused = tan(pixel.y);\ncolour = vec4(GAIN * tanh(pixel.x)); // 😀")),
  );
  await app.tab("Options");
  await app.page.getByLabel("Defines").fill("GAIN=0.375");
  await app.tab("shader");
  await app.choose("Output format", "GLSL");
  await app.button("Edit passes").click();
  await app.page.getByRole("checkbox", { name: "remove-unused-items" }).first().uncheck();
  await app.button("Done").click();
  await app.settled();
  await app.step("promote-variables").click();
  await app.clickOn(app.source, "tanh(");
  await app.button("Share").click();
  const link = await app.copied("Copy link");
  expect(link).toMatch(/#v2\.[\w-]+$/);

  const other = await blankPlayground();
  await other.page.goto(link);
  await textOf(other.source).toContain("// 😀");
  await textOf(other.output).toMatch(/#version[^]*0\.375/);
  await textOf(other.currentStep).toBe("promote-variables");
  await textOf(other.source.locator(".sl-selected")).toBe("tanh(pixel.x)");
  await other.button("Edit passes").click();
  expect(await other.page.getByRole("checkbox", { name: "remove-unused-items" }).first().isChecked()).toBe(false);
  await other.button("Run the preview").waitFor();
  expect(await other.page.locator("canvas").count()).toBe(0);
  await other.button("Run the preview").click();
  const red = () =>
    other.page
      .locator("canvas")
      .evaluate((canvas: HTMLCanvasElement) => canvas.getContext("2d")?.getImageData(10, 50, 1, 1).data[0]);
  await expect.poll(red).toBe(Math.round(0.375 * 255));
});

test("the draft survives a reload, an example, a link, and edits to either", async () => {
  const app = await openPlayground();
  await app.paste(MINE);
  await app.page.reload();
  await textOf(app.source).toContain("mine 😀");

  await app.example("Find the NaN");
  await app.preset("fast");
  await app.page.reload();
  await textOf(app.source).toContain("sqrt(");
  await app.button("Back to your draft").click();
  await textOf(app.source).toContain("mine 😀");

  await app.visit(await linkFragment(snapshotOf(THEIRS)));
  await textOf(app.source).toContain("theirs");
  await app.source.press("ControlOrMeta+End");
  await app.page.keyboard.type("// edited");
  expect(app.page.url()).not.toContain("#");
  await app.page.reload();
  await textOf(app.source).toContain("// edited");

  await app.button("Examples").click();
  const drafts = app.page.getByRole("list", { name: "Your drafts" }).getByRole("listitem");
  expect(await drafts.count()).toBe(2);
  await drafts
    .first()
    .getByRole("button", { name: /^Delete/ })
    .click();
  await app.button("Delete for good").click();
  await drafts.getByRole("button").first().click();
  await textOf(app.source).toContain("mine 😀");
  expect(await app.page.evaluate(() => Object.keys(localStorage))).toHaveLength(1);
});

test("two tabs that edit one draft each keep their own", async () => {
  const app = await openPlayground();
  await app.paste(MINE);
  await app.page.reload();
  const other = await app.anotherTab();
  const stored = () => expect.poll(() => app.page.evaluate(() => JSON.stringify(localStorage)));
  await other.paste(THEIRS);
  await stored().toContain("theirs");
  await app.paste(`${MINE}// more`);
  await stored().toContain("// more");
  await stored().toContain("theirs");
});

test("a damaged, newer or oversized link gets a message and leaves the draft on screen", async () => {
  const app = await openPlayground();
  await app.paste(MINE);
  const good = await linkFragment(snapshotOf(THEIRS));
  const links = [
    [good.slice(0, -5), "damaged"],
    [good.replace("#v2", "#v3"), "newer release"],
    [packed('{"request":{"inputs":[{"name":"a","text":7}]}}'), "damaged"],
    [packed(JSON.stringify(snapshotOf(" ".repeat(9 << 20)))), "size limit"],
    ["#%%%", "damaged"],
  ] as const;
  for (const [fragment, message] of links) {
    await app.visit(fragment);
    await textOf(app.notices).toContain(message);
    await app.button("Dismiss").click();
  }
  await app.page.reload();
  await textOf(app.notices).toContain("damaged");
  await textOf(app.source).toContain("mine 😀");
});

test("a shader that is too big for a link is told so", async () => {
  const app = await openPlayground();
  await app.paste(
    `${MINE}/*${randomBytes(250_000)
      .toString("hex")
      .replace(/.{100}/g, "$&\n")}*/`,
  );
  await app.button("Share").click();
  await textOf(app.dialog.getByRole("alert")).toContain("too big for a link, which holds 256 KiB");
});

const STORAGE_FAULTS = {
  blocked: () => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    });
  },
  full: () => {
    for (let size = 1 << 23, filler = ""; size > 0; size >>= 1) {
      try {
        localStorage.setItem("filler", filler + "x".repeat(size));
        filler += "x".repeat(size);
      } catch {
        // Try half as much.
      }
    }
  },
};

test.for(["blocked", "full"] as const)("with storage %s, the page says so and loses nothing", async (fault) => {
  const app = await blankPlayground();
  await app.page.addInitScript(STORAGE_FAULTS[fault]);
  await app.visit();
  await app.paste(MINE);
  await textOf(app.notices).toContain("Your draft is not being saved");
  await textOf(app.output).toContain("tanh(");
  await app.example("Find the NaN");
  await app.button("Back to your draft").click();
  await textOf(app.source).toContain("mine 😀");
  expect(app.page.errors).toEqual([]);
});

test.for([
  ["link", 1],
  ["draft", 1],
  ["link", 2],
  ["draft", 2],
] as const)("a %s of version %i opens", async ([kind, version]) => {
  const app = await blankPlayground();
  if (kind === "draft")
    await app.page.addInitScript(
      (json) => localStorage.setItem("shaderlens.draft.1", json),
      fixture(`draft-v${version}.json`),
    );
  await app.visit(kind === "link" ? fixture(`link-v${version}.txt`) : "");
  await textOf(app.source.locator(".sl-selected").first()).toBe("tanh(pixel.x)");
  await textOf(app.currentStep).toBe("promote-variables");
  await textOf(app.output).toMatch(/#version[^]*samplerCube/);
  await textOf(app.page.getByRole("tab", { selected: true })).toContain("IR");
  const output = await app.wholeOutput();
  for (const part of ["0.125", "0.375", "0.625"]) expect(output).toContain(part);
  await app.tab("Options");
  const compiled = app.page.getByLabel(/^Compile /);
  expect(await compiled.evaluateAll((boxes: HTMLInputElement[]) => boxes.map((box) => box.checked))).toEqual([
    true,
    false,
    false,
  ]);
});

test("the Embed snippet makes a widget of what is on screen", async () => {
  const app = await openPlayground(
    snapshotOf(
      toy("colour = vec4(pixel.x < 1. && true ? GAIN : tanh(pixel.x));"),
      { passes: "port", defines: { GAIN: "0.375" } },
      { format: "glsl" },
    ),
  );
  await app.button("Embed").click();
  await app.dialog.getByLabel("Changes").uncheck();
  await app.dialog.getByLabel("Preview").uncheck();
  const snippet = await app.copied("Copy snippet");
  expect(snippet).toContain('passes="port"');
  const url = `${await siteUrl()}embedded.html`;
  await app.page.route(url, (route) => route.fulfill({ contentType: "text/html", body: `<!doctype html>${snippet}` }));
  await app.page.goto(url);
  await textOf(app.page.getByLabel("Output", { exact: true }).and(app.page.locator(".cm-content"))).toMatch(
    /#version[^]*0\.375[^]*tanh\(/,
  );
});
