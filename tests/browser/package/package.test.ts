// The tarball, installed in an empty project outside the checkout.

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import type * as Api from "../../../web/src/api";
import manifest from "../../../web/package/package.json";
import { openPage, ROOT, serve } from "../support";
import { temporaryFolder } from "../support/folder";
import { textIn, TOY, widget } from "../widget/host";

const CONSUMER = `import { check, compile, reflect, run, ShaderError, trace, type Diagnostic } from "shaderlens";
import "shaderlens/widget";

const source = ${JSON.stringify(TOY)};
const text: string = (await compile(source, { to: "glsl", defines: { FAST: "1" } })).text;
const passes: string[] = (await trace(source)).map((step) => step.pass);
const isSame: boolean = (await check(source)).every(({ verdict }) => verdict.kind === "same");
const group: number | undefined = (await reflect(source)).bindings[0]?.group;
const result = await run(source, { size: [1, 1] });
const problems: Diagnostic[] = await compile("?").then(() => [], (error) => (error instanceof ShaderError ? error.diagnostics : []));
// @ts-expect-error There is no such format.
export const unknownFormat = () => compile(source, { to: "cg" });

const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
const fromWorker = await new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
const element = document.querySelector("shader-lens");
element?.addEventListener("shaderlens-step", ({ detail }) => (document.title = detail.pass));
const pixels = result.kind === "picture" && result.pixels;
document.body.dataset.results = JSON.stringify({ text, passes, isSame, group, pixels, problems, fromWorker, source: element?.source });
`;

const project = temporaryFolder({
  "package.json": '{ "type": "module", "private": true }',
  "tsconfig.json": JSON.stringify({
    compilerOptions: {
      strict: true,
      module: "nodenext",
      target: "es2022",
      types: [],
      noEmit: true,
      skipLibCheck: false,
    },
  }),
  "index.html": `<!doctype html><script type="module" src="./main.ts"></script>${widget('panes="output graph"')}`,
  "main.ts": CONSUMER,
  "worker.ts": `import { compile } from "shaderlens";\nvoid compile("fn one() -> f32 { return 1; }", { to: "msl" }).then(({ text }) => postMessage(text));`,
  "imports.ts": `/// <reference types="shaderlens/client" />\nimport text from "./sky.frag";\nexport const length: number = text.length;`,
  "script.js": `import { compile } from "shaderlens";\nconsole.log((await compile(process.argv[2])).text);`,
});

function inProject(command: string, ...args: string[]): string {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd: project, encoding: "utf8" });
  if (status !== 0) throw new Error(`${command} failed:\n${stdout}${stderr}`);
  return stdout;
}

const tool = (name: string): string => path.join(ROOT, "node_modules/.bin", name);

beforeAll(() => {
  inProject(
    "npm",
    "install",
    "--offline",
    "--no-audit",
    "--no-fund",
    path.join(ROOT, `dist/shaderlens-${manifest.version}.tgz`),
  );
});

test("the package has the crate's version", () => {
  expect(readFileSync(path.join(ROOT, "crate/Cargo.toml"), "utf8")).toContain(`\nversion = "${manifest.version}"\n`);
});

test("the package holds the wasm once, and exports it", () => {
  const folder = path.join(project, "node_modules/shaderlens");
  const found = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".wasm"));
  const exported = createRequire(path.join(project, "script.js")).resolve("shaderlens/shaderlens.wasm");
  expect(found).toEqual([exported.split("node_modules/shaderlens/").at(-1)]);
});

test("a Node.js script compiles a shader", () => {
  expect(inProject(process.execPath, "script.js", TOY)).toMatch(/@fragment[^]*0\.75/);
});

test("a strict TypeScript consumer type-checks", () => {
  expect(inProject(tool("tsc"))).toBe("");
});

test("a Vite production build runs the API in a page and a worker, and the widget", async () => {
  inProject(tool("vite"), "build", "--base", "./");
  const page = await openPage((await serve(path.join(project, "dist"))).url);
  expect(JSON.parse((await page.locator("body[data-results]").getAttribute("data-results")) ?? "")).toMatchObject({
    text: expect.stringContaining("#version 300 es") as string,
    passes: expect.arrayContaining(["remove-dead-code"]) as string[],
    isSame: true,
    group: 0,
    pixels: [0.5, 0.25, 0.75, 1],
    problems: [{ severity: "error", range: { line: 1, column: 1 } }],
    fromWorker: expect.stringContaining("metal") as string,
    source: TOY,
  });
  await expect.poll(() => textIn(page, "Output")).toContain("0.75");
  await page.getByRole("tab", { name: "Graph" }).click();
  await page.locator(".sl-graph-drawing .node").first().waitFor();
  expect(page.errors).toEqual([]);
});

test("the package's site is the playground", async () => {
  const site = await serve(path.join(project, "node_modules/shaderlens/site"));
  const page = await openPage(site.url, { reducedMotion: "reduce", serviceWorkers: "block" });
  await expect.poll(() => textIn(page, "Output")).toContain("@fragment");
});

describe("the API in Node.js", () => {
  let api: typeof Api;
  beforeAll(async () => {
    api = (await import(createRequire(path.join(project, "script.js")).resolve("shaderlens"))) as typeof Api;
  });

  test("a refused shader is a ShaderError with its place in UTF-16", async () => {
    const text = TOY.replace("0.25", "/* 😀 */ missing");
    const error: unknown = await api.compile({ name: "sky.frag", text }).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(api.ShaderError);
    expect(error).toBeInstanceOf(Error);
    const from = text.indexOf("missing");
    expect(error).toMatchObject({
      message: expect.stringMatching(/^sky\.frag:4:\d+: .*missing/) as string,
      diagnostics: [{ file: "sky.frag", range: { from, to: from + 7 } }],
    });
    await expect(api.compile("@compute @workgroup_size(1) fn main() {}", { to: "nnef" })).rejects.toThrow(
      api.ShaderError,
    );
    await expect(api.run("fn helper() {}")).rejects.toThrow(api.ShaderError);
  });

  test("a shader is sanitized and profiled, and a project compiles pass by pass", async () => {
    const root = "void mainImage(out vec4 c, vec2 p) {\nc = vec4(sqrt(p.x - 1.0));\n}";
    const { findings } = await api.sanitize(root, { size: [4, 2] });
    expect(findings).toMatchObject([{ kind: "domain", share: 0.25, range: { line: 2 } }]);
    expect((await api.profile(root, { passes: "none" })).lines).toMatchObject([{ line: 2, cost: 5 }]);

    const tabs = [
      { name: "image.glsl", text: "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p * HALF); }" },
      { name: "Buffer A.glsl", text: "void mainImage(out vec4 c, vec2 p) { c = vec4(p.y * HALF); }" },
      { name: "common.glsl", text: "const float HALF = 0.5;" },
    ];
    const [project] = await api.compileProjects(tabs);
    expect(project?.passes).toMatchObject([{ name: "buffer-a" }, { name: "image", feeds: [{ source: "buffer-a" }] }]);
    // Its rows stay in OpenGL's order, so the first is that of the least y.
    expect(await api.run(project!.passes[0]!.text, { size: [1, 2] })).toMatchObject({
      pixels: [0.25, 0.25, 0.25, 0.25, 0.75, 0.75, 0.75, 0.75],
    });
    await expect(api.compileProjects('{"renderpass": 1}')).rejects.toThrow(api.ShaderError);
  });

  test("a bad option is a TypeError that names it, and an undefined one is left out", async () => {
    await expect(api.compile(TOY, { pases: "min" } as never)).rejects.toThrow(/pases/);
    await expect(api.compile(TOY, { to: "cg" } as never)).rejects.toThrow(TypeError);
    expect(await api.compile(TOY, { passes: undefined })).toEqual(await api.compile(TOY));
  });

  test("bytes go out and in, and a source can name other files", async () => {
    const { bytes, fileName } = await api.compile({ name: "sky.frag", text: TOY }, { to: "spirv" });
    expect([fileName, new DataView(bytes.buffer).getUint32(0, true)]).toEqual(["sky.spv", 0x07230203]);
    expect(await api.compile(bytes)).toMatchObject({
      language: "spirv",
      text: expect.stringContaining("0.75") as string,
    });
    const words = new Uint32Array([0, ...new Uint32Array(bytes.buffer), 0]).subarray(1, -1);
    const expected = (await api.compile(bytes)).text;
    for (const source of [bytes.buffer, words, { name: "sky.spv", bytes: words }])
      expect((await api.compile(source)).text).toBe(expected);
    const files = [{ name: "level.glsl", text: "#define LEVEL 0.875" }];
    expect((await api.compile(`#include "level.glsl"\n${TOY.replace("0.75", "LEVEL")}`, { files })).text).toContain(
      "0.875",
    );
  });

  test("a source can name files that are read on demand, and its source map lists them", async () => {
    const readFile = (name: string): Uint8Array | undefined =>
      name === "lib/level.glsl" ? Buffer.from("float level(float x) { return sin(x); }") : undefined;
    const source = `#include "level.glsl"\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(level(p.x)); }`;
    const { sourceMap } = await api.compile(source, { readFile, includeDirs: ["lib"], sourceMap: true });
    expect(JSON.parse(sourceMap ?? "")).toMatchObject({ version: 3, sources: ["shader", "lib/level.glsl"] });
  });

  test("rules and fragments of the user's own are applied, traced and checked", async () => {
    const source = TOY.replace("0.25", "sin(level)");
    const rules = "fragment cubic(x) = x - x * x * x / 6.0\nsin(a) => cubic(a)";
    const steps = await api.trace(source, { rules });
    expect(steps[0]?.ir).toContain("sin(");
    expect(steps.at(-1)?.ir).not.toContain("sin(");
    const differing = (await api.check(source, { rules })).filter(({ verdict }) => verdict.kind === "differs");
    expect(differing.map(({ pass }) => pass)).toEqual(["user-rules"]);
    expect((await api.catalog()).passes.map(({ name }) => name)).toContain("user-rules");
  });

  test("run takes uniforms and an image", async () => {
    const source = "void mainImage(out vec4 c, in vec2 p) { c = vec4(texture(iChannel0, p).rgb, iTime); }";
    const image = { width: 1, height: 1, rgba: new Uint8Array([255, 0, 255, 255]) };
    expect(await api.run(source, { size: [1, 1], set: { iTime: "2" }, image })).toMatchObject({ pixels: [1, 0, 1, 2] });
  });

  test("a crash is an Error, and the next call works", async () => {
    const clock = vi.spyOn(performance, "now").mockImplementation(() => {
      clock.mockRestore();
      throw new WebAssembly.RuntimeError("unreachable");
    });
    onTestFinished(() => clock.mockRestore());
    await expect(api.trace(TOY)).rejects.toThrow("internal error in shaderlens: unreachable");
    expect((await api.compile(TOY)).text).toContain("0.75");
  });
});
