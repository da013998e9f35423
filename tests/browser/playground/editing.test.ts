import { readFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";

import { ROOT, wgslErrors } from "../support";
import { openPlayground, siteUrl, snapshotOf, textOf, toy } from "./playground";

const WGSL = `@fragment fn main(@location(0) x: f32) -> @location(0) vec4f {
  let unused = tan(x);
  return vec4f(sin(x));
}
`;

test("it opens on a compiled Shadertoy example, and asks nothing of another host", async () => {
  const app = await openPlayground();
  await textOf(app.source).toContain("mainImage");
  await textOf(app.status).toMatch(/^Shadertoy · cost \d+ → \d+ · \d+ → \d+ instructions/);
  await textOf(app.source.locator(".tok-type")).toContain("vec3");
  expect(await wgslErrors(await app.wholeOutput())).toEqual([]);
  const asked = await app.page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  const home = await siteUrl();
  expect(asked.filter((url) => !url.startsWith(home))).toEqual([]);
  expect(app.page.errors).toEqual([]);
});

test("a pasted shader is stepped to a pass, whose diff and JSON graph show its work", async () => {
  const app = await openPlayground();
  await app.paste(WGSL);
  await textOf(app.status).toMatch(/^WGSL/);
  await app.step("remove-dead-code").click();
  await textOf(app.ir.locator(".sl-row-removed")).toMatch(/^\s*%unused\b.*tan\(%x\.\d+\)$/);
  expect(await app.ir.locator(".sl-row-added").count()).toBe(0);

  const opsAt = async (pass: string): Promise<string> => {
    await app.step(pass).click();
    await app.button("Download").click();
    const { name, text } = await app.download(app.button(/^JSON graph/));
    await app.page.keyboard.press("Escape");
    expect(name).toBe("shader.json");
    expect(JSON.parse(text)).toMatchObject({ version: 2 });
    return text;
  };
  expect(await opsAt("lower")).toContain('"tan"');
  const after = await opsAt("remove-dead-code");
  expect(after).toContain('"sin"');
  expect(after).not.toContain('"tan"');
});

test("an error shows at its place while the last good result stays, dimmed", async () => {
  const app = await openPlayground(snapshotOf(toy("colour = vec4(sin(pixel.x));")));
  await app.paste(`\ufeff// größe 😀\r\n${toy("\t/* 😀 */ colour = vec4(missing);").replaceAll("\n", "\r\n")}`);
  await textOf(app.problems).toMatch(/error 3:25 .*missing/);
  await textOf(app.source.locator(".cm-lintRange-error")).toBe("missing");
  await textOf(app.status).toContain("1 error · showing the last good result");
  await textOf(app.output).toContain("sin(");
  const opacity = () =>
    app
      .pane("Output")
      .locator(".sl-panel-body")
      .evaluate((body) => Number(getComputedStyle(body).opacity));
  await expect.poll(opacity).toBeLessThan(0.7);

  await app.problems.getByRole("button", { name: "3:25" }).click();
  await expect.poll(() => app.source.evaluate((editor) => editor.matches(":focus"))).toBe(true);
  for (let left = "missing".length; left > 0; left--) await app.page.keyboard.press("Delete");
  await app.page.keyboard.type("cos(pixel.y)");
  await textOf(app.output).toContain("cos(");
  await expect.poll(opacity).toBe(1);
  expect(await app.source.locator(".cm-lintRange-error").count()).toBe(0);
});

test("defines, an include and a prelude are added in the page", async () => {
  const app = await openPlayground(
    snapshotOf(`#include "common.glsl"\n${toy("colour = vec4(RED, green(), blue(), 1);")}`),
  );
  await textOf(app.problems).toContain("common.glsl");
  await app.tab("Options");
  await app.page.getByLabel("Defines").fill("RED = 0.125");
  await app.button("Include").click();
  await app.paste("float green() { return 0.375; }");
  await app.tab("Options");
  await app.button("Prelude").click();
  await app.paste("float blue() { return oops; }");
  await textOf(app.problems).toContain("prelude:1:23");

  await app.tab("shader");
  await app.problems.getByRole("button", { name: "prelude:1:23" }).click();
  await textOf(app.source.locator(".cm-lintRange-error")).toBe("oops");
  await app.paste("float blue() { return 0.625; }");
  await textOf(app.output).toMatch(/0\.125, 0\.375, 0\.625/);

  await app.tab("Options");
  await app.button("Remove common.glsl").click();
  await textOf(app.problems).toContain("common.glsl");
  await app.button("Undo").click();
  await textOf(app.status).toContain("instruction");
});

test("options choose channels, fixed uniforms, the origin, the dialect and the stage", async () => {
  const app = await openPlayground(snapshotOf(toy("colour = iTime * texture(iChannel1, vec3(pixel, 1));")));
  await app.tab("Options");
  await app.choose("iChannel1", "Volume");
  await textOf(app.output).toContain("texture_3d");
  await app.choose("iChannel1", "Cube map");
  await textOf(app.output).toContain("texture_cube");
  await app.page.getByLabel("Fixed uniforms").fill("iTime=7.5");
  await textOf(app.output).toContain("7.5");

  await app.tab("shader");
  await app.paste("#version 330\nout vec4 colour;\nvoid main() { colour = gl_FragCoord * 2; }");
  await app.tab("Options");
  await app.page.getByLabel("Fixed uniforms").fill("");
  await app.choose("Pixel origin", "Bottom left (OpenGL)");
  await textOf(app.output).toMatch(/ - \w+\.y/);
  await app.choose("Pixel origin", "Top left (WebGPU, Vulkan)");
  await textOf(app.output).not.toMatch(/ - \w+\.y/);
  await app.choose("Stage", "Vertex");
  await textOf(app.problems).toContain("gl_FragCoord");
  await app.choose("Stage", "Automatic");
  await app.choose("GLSL dialect", "ES 3.00 (WebGL 2)");
  await textOf(app.problems).toMatch(/vec4.*int/);
});

test("dropped files open as a pair with its include, whatever their order", async () => {
  const app = await openPlayground();
  await app.drop({
    "tint.glsl": "const float TINT = 0.375;",
    "flat.FRAG":
      '\ufeff#include "tint.glsl"\r\nvarying float shade;\r\nvoid main() { gl_FragColor = vec4(shade * TINT); }',
    "flat.vert": "attribute vec4 corner; varying float shade; void main() { shade = corner.x; gl_Position = corner; }",
  });
  await textOf(app.output).toContain("@vertex");
  await app.tab("Options");
  const before = await app.wholeOutput();
  expect(before).toMatch(/@fragment[^]*(0\.375|TINT)/);
  await app.choose("Depth range", "0 to 1 (WebGPU, Vulkan)");
  await app.settled();
  const kept = await app.wholeOutput();
  await app.choose("Depth range", "−1 to 1 (OpenGL)");
  await expect.poll(() => app.wholeOutput()).not.toBe(kept);
});

test("every format downloads, and SPIR-V and NNEF open again", async () => {
  const app = await openPlayground(snapshotOf(toy("colour = vec4(0.375 * sin(pixel.x), 0, 0, 1);")));
  await app.button("Download").click();
  const expected = {
    WGSL: ["wgsl", "@fragment"],
    GLSL: ["glsl", "#version 300 es"],
    HLSL: ["hlsl", "SV_Target0"],
    MSL: ["metal", "metal::sin"],
    "IR text": ["slir", "slir 2"],
    DOT: ["dot", "digraph"],
    Reflection: ["reflection.json", '"entryPoints"'],
    "Runnable page": ["html", "navigator.gpu"],
  } as const;
  for (const [title, [extension, content]] of Object.entries(expected)) {
    const { name, text } = await app.download(app.dialog.getByText(title, { exact: true }));
    expect([name, text]).toEqual([`shader.${extension}`, expect.stringContaining(content)]);
  }
  const save = (title: string) => app.download(app.dialog.getByText(title, { exact: true }));
  const { steps } = JSON.parse((await save("Whole trace")).text) as { steps: { pass: string }[] };
  expect(steps.map(({ pass }) => pass)).toEqual(expect.arrayContaining(["lower", "promote-variables"]));
  const [spirv, nnef, tract] = [await save("SPIR-V"), await save("NNEF"), await save("NNEF for tract")];
  expect(spirv.bytes.readUInt32LE()).toBe(0x07230203);
  for (const { bytes } of [nnef, tract]) expect(gunzipSync(bytes).toString()).toMatch(/graph\.nnef[^]*sin\(/);
  await app.page.keyboard.press("Escape");
  expect(await app.copied("Copy output")).toBe(await app.wholeOutput());

  await app.page
    .getByLabel("Open", { exact: true })
    .setInputFiles({ name: spirv.name, mimeType: "", buffer: spirv.bytes });
  await textOf(app.status).toMatch(/^SPIR-V · cost \d/);
  await textOf(app.output).toContain("0.375");
  await app.drop({ [nnef.name]: nnef.bytes });
  await textOf(app.status).toMatch(/^NNEF · cost \d/);
  await textOf(app.source).toContain("external<scalar>");
  await textOf(app.output).toContain("0.375");
});

test("a format that is refused says why, at its line", async () => {
  const app = await openPlayground(snapshotOf(toy("colour = texture(iChannel0, pixel);")));
  await app.button("Download").click();
  await app.dialog.getByText("NNEF", { exact: true }).click();
  await textOf(app.dialog.getByRole("log")).toMatch(/error 2:\d+ .*texture/);
});

/** A tensor file of 32-bit floats. */
function tensor(shape: number[], values: number[]): Buffer {
  const header = Buffer.alloc(128);
  header.set([0x4e, 0xef, 1, 0]);
  [4 * values.length, shape.length, ...shape].forEach((word, index) => header.writeUInt32LE(word, 4 + 4 * index));
  header.writeUInt32LE(32, 44);
  return Buffer.concat([header, Buffer.from(Float32Array.from(values).buffer)]);
}

test("a graph names the tensor that it lacks, and compiles once that is dropped", async () => {
  const app = await openPlayground();
  await app.drop({
    "graph.nnef": `version 1.0;
graph net(point) -> (shade) {
  point = external<scalar>(shape = [1, 2]);
  weights = variable<scalar>(shape = [1, 2], label = 'weights');
  shade = linear(point, weights);
}`,
  });
  await textOf(app.problems).toMatch(/4:\d+ .*weights\.dat/);
  await app.drop({ "weights.dat": tensor([1, 2], [0.375, 0.625]) });
  await textOf(app.output).toMatch(/0\.375[^]*0\.625/);
});

test("each example compiles without a message", async () => {
  const app = await openPlayground();
  await app.button("Examples").click();
  const titles = await app.dialog.locator(".pg-card strong").allInnerTexts();
  await app.page.keyboard.press("Escape");
  expect(titles.length).toBeGreaterThanOrEqual(10);
  for (const title of titles) {
    await app.example(title);
    expect([title, await app.status.getAttribute("data-status"), await app.problems.innerText()]).toEqual([
      title,
      "ready",
      "",
    ]);
    await textOf(app.output).toMatch(/\S{4}/);
  }
  expect(app.page.errors).toEqual([]);
});

test("pasting over an example leaves its options behind", async () => {
  const app = await openPlayground();
  await app.example("Includes, defines and a prelude");
  await app.paste(
    `${readFileSync(path.join(ROOT, "web/examples/prelude.glsl"), "utf8")}${toy("float PETALS = 0.375; colour = vec4(PETALS);")}`,
  );
  await textOf(app.output).toContain("0.375");
});

test("the op reference is searched, and an op in the IR explains itself", async () => {
  const app = await openPlayground(snapshotOf(toy("colour = vec4(inversesqrt(pixel.x));"), {}, { panel: "ir" }));
  await app.pointAt(app.ir, "inverse_sqrt");
  await textOf(app.page.locator(".cm-tooltip .sl-op")).toMatch(/inverse_sqrt\(.*core[^]*inverseSqrt[^]*inversesqrt/s);
  await app.button("Op reference").click();
  await app.page.getByLabel("Search the ops").fill("smoothstep");
  await textOf(app.dialog.getByRole("listitem").first()).toMatch(/^smoothstep\(/);
  await app.page.getByLabel("Search the ops").fill("softmax");
  await app.choose("Registry", "nnef");
  await textOf(app.dialog.getByRole("listitem").first()).toMatch(/^softmax.*nnef/s);
});
