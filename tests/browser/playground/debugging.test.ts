// The sanitizer, the profiler, the debugger and compute on the user's own data.

import { expect, test } from "vitest";
import { linkFragment } from "../../../web/src/share/link";
import type { Snapshot } from "../../../web/src/share/snapshot";
import { openPlayground, type Playground, snapshotOf, textOf, toy } from "./playground";

const findingsOf = (app: Playground) => app.page.getByRole("log", { name: "Findings" });

function variable(app: Playground, name: string) {
  const row = app.page.getByRole("group", { name: "Variables" }).getByRole("row");
  return textOf(row.filter({ has: app.page.getByText(name, { exact: true }) }).locator("td:nth-child(2)"));
}

test("a finding is underlined, paints its pixels, opens at its witness, and goes when it is mended", async () => {
  const app = await openPlayground();
  await app.paste(
    toy("float side = pixel.x / iResolution.x - 0.25;\nfloat root = sqrt(side);\ncolour = vec4(0, root, 0, 1);"),
  );
  await textOf(findingsOf(app)).toMatch(/3:14.*sqrt[^]*25%/);
  await textOf(app.source.locator(".cm-lintRange-warning")).toContain("sqrt");

  await app.button("Show its pixels").click();
  const redAt = (share: number) =>
    app.page
      .getByRole("img", { name: "Preview" })
      .evaluate(
        (canvas: HTMLCanvasElement, x) => canvas.getContext("2d")!.getImageData(x * canvas.width, 9, 1, 1).data[0],
        share,
      );
  await expect.poll(() => redAt(0.2)).toBeGreaterThan(150);
  expect(await redAt(0.3)).toBe(0);

  await app.button("Debug it").click();
  await textOf(app.source.locator(".sl-paused-line")).toContain("sqrt(side)");
  await variable(app, "side").toMatch(/^-0\.2/);

  await app.paste(toy("colour = vec4(0, sqrt(abs(pixel.x - 9.0)), 0, 1);"));
  await app.tab("Cost");
  await app.page.getByText("The sanitizer found nothing").waitFor();
  expect(await findingsOf(app).count()).toBe(0);
  expect(app.page.errors).toEqual([]);
});

const LOOP = `float twice(float x) {
    return 2.0 * x;
}
void mainImage(out vec4 colour, in vec2 pixel) {
    float sum = 1.0;
    for (int i = 0; i < 5; i++) {
        sum = twice(sum);
    }
    colour = vec4(sum * pixel.x);
}`;

test("the gutter and the tables count what runs", async () => {
  const app = await openPlayground(snapshotOf(LOOP, { passes: "none" }, { picture: "cost" }));
  await expect
    .poll(() => app.page.locator(".sl-heat").first().getAttribute("title"))
    .toContain("5 operations an invocation, in 5 runs");
  await textOf(app.page.getByRole("row", { name: "twice" })).toMatch(/twice\s+5\s+5\s+5/);
  await textOf(app.page.getByRole("table", { name: "Loops" })).toMatch(/line 6\s+5\s+5/);
  await textOf(app.step("lower")).toContain("executes");
});

test("a pixel is stepped through in both directions, and a link opens at the same stop", async () => {
  const app = await openPlayground();
  await app.paste(LOOP);
  await textOf(app.output).not.toContain("ridge");
  await app.button("Debug a pixel").click();
  await app.button("take the middle one").click();
  const line = textOf(app.source.locator(".sl-paused-line"));
  await app.page.getByText(/^Stop \d of/).waitFor();
  await app.pane("Source").locator(".cm-lineNumbers:visible").getByText("2", { exact: true }).click();
  for (const expected of ["1.0", "2.0", "4.0"]) {
    await app.button("On to a breakpoint").click();
    await variable(app, "x").toBe(expected);
  }
  await line.toContain("return 2.0 * x");
  await textOf(app.page.getByRole("table", { name: "Calls" })).toMatch(/twice[^]*mainImage/);
  await app.button("Back to a breakpoint").click();
  await variable(app, "x").toBe("2.0");

  const other = await openPlayground();
  await other.visit(await linkFragment(await app.shared()));
  await variable(other, "x").toBe("2.0");

  await app.button("mainImage").click();
  await app.button("Where did sum come from?").click();
  await textOf(app.source.locator(".sl-paused-line")).toContain("sum = twice(sum)");
  await variable(app, "sum").toBe("1.0");
  expect(app.page.errors).toEqual([]);
});

test("the debugger follows the uniforms, and leaves the user typing in another tab", async () => {
  const debugging = {
    picture: "debugger",
    step: 0,
    debugger: { invocation: [1, 1, 0], stop: 99 },
  } satisfies Partial<Snapshot>;
  const app = await openPlayground(
    snapshotOf(`uniform float gain;\n${toy("colour = vec4(2.0 * gain);")}`, {}, debugging),
  );
  const outputs = () => textOf(app.page.getByRole("table", { name: "Outputs" }));
  await outputs().toContain("1.0, 1.0");
  await app.tab("Preview");
  await app.page.getByLabel("gain", { exact: true }).fill("0.125");
  await app.tab("Debugger");
  await outputs().toContain("0.25, 0.25");

  await app.button("Step back").click();
  await app.source.locator(".sl-paused-line").waitFor();
  await app.tab("Rules");
  await app.append("sub(a, b) => add(a, neg(b))");
  await app.settled();
  await app.page.getByText(/^Stop \d+ of/).waitFor();
  await textOf(app.source).toContain("neg(b)");
});

test("a compute shader runs on typed numbers and files, and beside the GPU", async () => {
  const app = await openPlayground(
    snapshotOf(`@group(0) @binding(0) var<storage> given: array<f32>;
@group(0) @binding(1) var<storage, read_write> halves: array<f32, 4>;
@compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) { halves[id.x] = given[id.x] / 2; }`),
  );
  const last = () => textOf(app.page.getByRole("row", { name: "[3]" }).getByRole("cell").last());
  await app.page.getByLabel("Contents of given").fill("1, 2, 3, 9");
  await app.page.getByLabel("Workgroups along x").fill("2");
  await last().toBe("4.5");
  await app.button("Run on the GPU too").click();
  await app.page.getByText("The GPU gives the same values.").waitFor();
  expect(JSON.parse((await app.download(app.button("JSON"))).text)).toEqual([0.5, 1, 1.5, 4.5]);
  expect((await app.shared()).preview).toMatchObject({
    buffers: { given: { text: "1, 2, 3, 9" } },
    dispatch: [2, 1, 1],
  });

  const buffer = Buffer.from(new Float32Array([0, 0, 0, 7]).buffer);
  await app.page
    .getByLabel(/^Open raw bytes.*given/)
    .last()
    .setInputFiles({ name: "given.bin", mimeType: "", buffer });
  await last().toBe("3.5");
});

test("the gallery's missing barrier is found", async () => {
  const app = await openPlayground();
  await app.example("A missing barrier");
  await textOf(findingsOf(app)).toMatch(/sums[^]*workgroupBarrier/);
});
