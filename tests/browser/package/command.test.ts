// `npx shaderlens` from the tarball, beside the native command, and source maps as Node.js reads them.

import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { SourceMap, type SourceMapPayload } from "node:module";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import manifest from "../../../web/package/package.json";
import { BINARY, ROOT } from "../support/cli";
import { temporaryFolder } from "../support/folder";

const FILES = {
  "package.json": '{ "private": true }',
  "in/sky.frag": `\uFEFF#include "lib/wave.glsl"\r
void mainImage(out vec4 color, in vec2 pixel) {\r
  /* 😀 */ color = vec4(wave(pixel.x), tan(pixel.y), 0, 1);\r
}`,
  "in/lib/wave.glsl": "float wave(float x) {\n  return sin(x * 0.1);\n}",
  "in/sum.wgsl": "@group(0) @binding(0) var<storage, read_write> n: u32;\n@compute @workgroup_size(1) fn f() { n++; }",
  "bad.wgsl": "fn f() { nothing(); }",
};
const [project, beside] = [temporaryFolder(FILES), temporaryFolder(FILES)];

beforeAll(() => {
  const tarball = path.join(ROOT, `dist/shaderlens-${manifest.version}.tgz`);
  execFileSync("npm", ["install", "--offline", "--no-audit", "--no-fund", tarball], { cwd: project });
});

function run(cwd: string, command: string[], line: string) {
  const [program = "", ...words] = [...command, ...line.split(" ")];
  const { status, stdout, stderr } = spawnSync(program, words, { cwd, input: FILES["in/sum.wgsl"] });
  const entries = readdirSync(cwd, { recursive: true, withFileTypes: true });
  const written = entries
    .filter((entry) => entry.isFile() && path.relative(cwd, entry.parentPath).startsWith("out"))
    .map(({ parentPath, name }) => [name, readFileSync(path.join(parentPath, name), "latin1")]);
  return { status, stdout: stdout.toString("latin1"), stderr: stderr.toString(), written: written.sort() };
}

const npx = (line: string) => run(project, ["npx", "--offline", "shaderlens"], line);

test.for<[string, number]>([
  ["compile in/sky.frag --passes port", 0],
  ["compile - --to spirv", 0],
  ["compile in -o out --source-map", 0],
  ["compile in -o out --check --passes min", 1],
  ["run in/sky.frag --size 4x2 -o out/sky.png", 0],
  ["check in/sky.frag", 0],
  ["compile bad.wgsl", 1],
  ["compile bad.wgsl --diagnostics json", 1],
  ["compile absent.wgsl", 1],
  ["compile in/sum.wgsl -o in/sum.wgsl", 1],
  ["compile in/sky.frag --pases min", 2],
  ["--version", 0],
])("npx shaderlens %s does what the native command does", ([line, status]) => {
  const ours = npx(line);
  expect(ours).toEqual(run(beside, [BINARY], line));
  expect(ours.status).toBe(status);
});

test.for([
  ["wgsl", "port"],
  ["wgsl", "min"],
  ["glsl", "opt"],
])("the source map of %s under %s leads from each call to where it was written", ([format, passes]) => {
  expect(npx(`compile in --to ${format} --passes ${passes} -o maps --source-map`).status).toBe(0);
  const read = (name: string): string => readFileSync(path.join(project, "maps", name), "utf8");
  const lines = read(`sky.${format}`).split("\n");
  const map = new SourceMap(JSON.parse(read(`sky.${format}.map`)) as SourceMapPayload);
  for (const call of ["sin(", "tan("]) {
    const line = lines.findIndex((text) => text.includes(call));
    const entry = map.findEntry(line, lines[line]?.indexOf(call) ?? 0);
    if (!("originalSource" in entry)) throw new Error(`${call} is not mapped`);
    const written = read(entry.originalSource).split("\n")[entry.originalLine];
    expect(written?.slice(entry.originalColumn, entry.originalColumn + call.length)).toBe(call);
  }
});
