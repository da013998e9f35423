// Runs shaders on Chromium's own WebGPU and WebGL2. The halves that run in the page are in `in-page/`.
import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Page } from "playwright-core";
import { transformWithOxc } from "vite";
import { browser } from "./browser";
import { afterFile } from "./cleanup";
import type * as Pipelines from "./in-page/pipelines";
import type * as WebGl from "./in-page/webgl";
import type * as WebGpu from "./in-page/webgpu";
import { serve } from "./server";

export type { GlslDrawing } from "./in-page/webgl";
export type { ComputeJob, Resource, WgslDrawing } from "./in-page/webgpu";

type Modules = { pipelines: typeof Pipelines; webgl: typeof WebGl; webgpu: typeof WebGpu };

async function openGpuPage(): Promise<Page> {
  const site = await serve(null);
  for (const name of ["pipelines", "webgl", "webgpu"]) {
    const file = path.join(import.meta.dirname, "in-page", `${name}.ts`);
    site.files[`${name}.js`] = (await transformWithOxc(await readFile(file, "utf8"), file)).code;
  }
  site.files[""] = `<script type="module">
    import * as pipelines from './pipelines.js';
    import * as webgl from './webgl.js';
    import * as webgpu from './webgpu.js';
    globalThis.modules = { pipelines, webgl, webgpu };
  </script>`;
  const page = await (await browser()).newPage();
  await page.goto(site.url);
  await page.waitForFunction(() => "modules" in globalThis);
  afterFile(() => (gpuPage = undefined));
  return page;
}

let gpuPage: Promise<Page> | undefined;

type Remote<F> = F extends (...args: infer A) => infer R ? (...args: A) => Promise<Awaited<R>> : never;

function inPage<M extends keyof Modules, N extends keyof Modules[M] & string>(
  module: M,
  name: N,
): Remote<Modules[M][N]> {
  type Loaded = Record<string, Record<string, (...args: unknown[]) => unknown>>;
  const call = async (...args: unknown[]) =>
    (await (gpuPage ??= openGpuPage())).evaluate(
      ({ module, name, args }) => (globalThis as unknown as { modules: Loaded }).modules[module]![name]!(...args),
      { module: module, name: name, args },
    );
  return call as Remote<Modules[M][N]>;
}

export const gpuFeatures = inPage("webgpu", "gpuFeatures");
export const wgslErrors = inPage("webgpu", "wgslErrors");
export const runCompute = inPage("webgpu", "runCompute");
export const drawWgsl = inPage("webgpu", "drawWgsl");
export const bindingErrors = inPage("pipelines", "bindingErrors");
export const drawGlsl = inPage("webgl", "drawGlsl");

/** Makes a complete WebGL2 fragment shader of a Shadertoy one. */
export function wrapShadertoy(source: string): string {
  return `#version 300 es
precision highp float;
precision highp int;
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate;
uniform float iChannelTime[4];
uniform int iFrame;
uniform vec3 iResolution;
uniform vec3 iChannelResolution[4];
uniform vec4 iMouse, iDate;
uniform highp sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
out vec4 drawnColor;
${source}
void main() {
  drawnColor = vec4(0, 0, 0, 1);
  mainImage(drawnColor, gl_FragCoord.xy);
}`;
}

/** The share of pixels in which some channel differs by more than `tolerance`. NaN equals only NaN. */
export function shareThatDiffers(expected: ArrayLike<number>, actual: ArrayLike<number>, tolerance = 1e-4): number {
  if (expected.length !== actual.length)
    throw new Error(`pictures of ${expected.length} and ${actual.length} channels`);
  const differs = (at: number) =>
    !Object.is(expected[at], actual[at]) && !(Math.abs(expected[at]! - actual[at]!) <= tolerance);
  let differing = 0;
  for (let at = 0; at < expected.length; at += 4) if ([at, at + 1, at + 2, at + 3].some(differs)) differing++;
  return differing / (expected.length / 4);
}
