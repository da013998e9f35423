// Projects and meshes, in the preview and in the downloaded page, against a plain WebGL2 player.

import path from "node:path";
import { writeFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import type { Locator } from "playwright-core";
import { describe, expect, test } from "vitest";
import { blankPlayground, openPlayground, type Playground, textOf } from "../playground/playground";
import { openPage } from "../support";
import { temporaryFolder } from "../support/folder";
import { openHost } from "../widget/host";
import { type PlainPass, playPlainly } from "./plain-player";

const SIZE: [number, number] = [512, 288];
const KEY_A = 65;

const image = (body: string): string =>
  `void mainImage(out vec4 c, in vec2 p) { vec2 uv = p / iResolution.xy; ${body} }`;

const FEEDBACK: PlainPass[] = [
  {
    type: "buffer",
    code: image(
      `c = iFrame == 0 ? vec4(40.0 * uv, -3, 0) : texelFetch(iChannel0, ivec2(p.x, max(p.y - 20.0, 0.0)), 0) + vec4(0, 0, 1, 0);`,
    ),
    channels: [{ source: 0, filter: "nearest" }],
  },
  {
    type: "image",
    code: image(
      `vec4 held = texture(iChannel0, p / iChannelResolution[0].xy); c = vec4(held.xy / 40.0, -held.z / 4.0, 0);`,
    ),
    channels: [{ source: 0, filter: "linear" }],
  },
];

const PROJECTS: Record<string, { passes: PlainPass[]; keys: (number | null)[] }> = {
  feedback: { passes: FEEDBACK, keys: [null, null, null] },
  "a cube map": {
    passes: [
      {
        type: "cubemap",
        code: "void mainCubemap(out vec4 c, vec2 p, vec3 from, vec3 ray) { c = vec4(ray * float(iFrame + 1), 1); }",
        channels: [],
      },
      {
        type: "image",
        code: image(
          `vec2 a = uv * vec2(6.283, 3.14); c = 0.5 + 0.25 * texture(iChannel0, vec3(cos(a.x) * sin(a.y), cos(a.y), sin(a.x) * sin(a.y)));`,
        ),
        channels: [{ source: 0, filter: "linear" }],
      },
    ],
    keys: [null, null],
  },
  mipmaps: {
    passes: [
      { type: "buffer", code: image(`c = vec4(ivec2(p) / (2 + 2 * iFrame) % 2, uv.y, 1);`), channels: [] },
      {
        type: "image",
        code: image(`c = textureLod(iChannel0, uv, 4.0 * uv.x);`),
        channels: [{ source: 0, filter: "mipmap" }],
      },
    ],
    keys: [null, null],
  },
  "the keyboard": {
    passes: [
      {
        type: "buffer",
        code: image(
          `c = texelFetch(iChannel0, ivec2(p), 0) + 0.3 * texelFetch(iChannel1, ivec2(${KEY_A}, 3.0 * uv.y), 0).x;`,
        ),
        channels: [
          { source: 0, filter: "nearest" },
          { source: "keyboard", filter: "nearest" },
        ],
      },
      { type: "image", code: image("c = texture(iChannel0, uv);"), channels: [{ source: 0, filter: "nearest" }] },
    ],
    keys: [null, KEY_A, KEY_A, null],
  },
};

function exportOf(passes: PlainPass[], common = ""): string {
  const idOf = (index: number): string => (passes[index]!.type === "cubemap" ? "4dX3Rr" : "4dXGR8");
  const renderpass = passes.map(({ type, code, channels }, index) => ({
    type,
    code,
    outputs: type === "image" ? [] : [{ id: idOf(index) }],
    inputs: channels.map(({ source, filter }, channel) => ({
      channel,
      ...(source === "keyboard" ? { type: source } : { type: passes[source]!.type, id: idOf(source) }),
      sampler: { filter, wrap: "clamp" },
    })),
  }));
  return JSON.stringify({
    info: { name: "Test" },
    renderpass: [...renderpass, ...(common ? [{ type: "common", code: common }] : [])],
  });
}

async function plainFrames(passes: PlainPass[], keys: (number | null)[]): Promise<Buffer[]> {
  const frames = await (await openPage()).evaluate(playPlainly, { passes, size: SIZE, keys });
  return frames.map((frame) => Buffer.from(frame, "base64"));
}

/** Runs in the page. In a downloaded page it first lets one frame be drawn. */
async function grab(canvas: HTMLCanvasElement): Promise<string> {
  await (globalThis as { nextFrame?: () => Promise<void> }).nextFrame?.();
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d")!;
  copy.drawImage(canvas, 0, 0);
  return btoa(
    Array.from(copy.getImageData(0, 0, canvas.width, canvas.height).data, (it) => String.fromCharCode(it)).join(""),
  );
}

/** The percentage of colour channels that are more than 3/255 off. */
async function mismatch(canvas: Locator, expected: Buffer): Promise<number> {
  const found = Buffer.from(await canvas.evaluate(grab), "base64");
  const isOff = (byte: number, at: number): boolean => at % 4 < 3 && !(Math.abs(byte - found[at]!) <= 3);
  return (100 * expected.filter(isOff).length) / expected.length;
}

const withoutWebGpu = (): boolean => Reflect.deleteProperty(Navigator.prototype, "gpu");

function frameByFrame(): void {
  const waiting: FrameRequestCallback[] = [];
  globalThis.requestAnimationFrame = (callback) => waiting.push(callback);
  async function nextFrame(): Promise<void> {
    while (waiting.length === 0) await new Promise((resolve) => setTimeout(resolve, 5));
    waiting.shift()!(0);
    await Promise.resolve();
  }
  Object.assign(globalThis, { nextFrame });
}

describe.each(["WebGPU", "WebGL2"])("with %s", (backEnd) => {
  async function opened(files: Record<string, string>): Promise<Playground> {
    const app = await blankPlayground();
    if (backEnd === "WebGL2") await app.page.addInitScript(withoutWebGpu);
    await app.visit();
    await app.drop(files);
    await textOf(app.source).not.toContain("ridge");
    await app.settled();
    await app.page.locator(`[data-gpu="${backEnd}"]`).waitFor();
    return app;
  }

  async function downloaded(app: Playground): Promise<Locator> {
    const file = path.join(temporaryFolder(), "page.html");
    await writeFile(file, (await app.download(app.button("Download as a runnable page"))).bytes);
    const page = await openPage(undefined, { viewport: { width: SIZE[0], height: SIZE[1] }, offline: true });
    await page.addInitScript(frameByFrame);
    if (backEnd === "WebGL2") await page.addInitScript(withoutWebGpu);
    await page.goto(pathToFileURL(file).href);
    return page.locator("canvas");
  }

  test.each(Object.keys(PROJECTS))("%s is played frame by frame", async (name) => {
    const { passes, keys } = PROJECTS[name]!;
    const [frames, app] = [await plainFrames(passes, keys), await opened({ "test.json": exportOf(passes) })];
    expect(frames[1]).not.toEqual(frames[0]);
    const hold = async (canvas: Locator, frame: number): Promise<void> => {
      if (keys[frame] === (keys[frame - 1] ?? null)) return;
      await canvas.focus();
      await canvas.page().keyboard[keys[frame] === null ? "up" : "down"]("a");
    };

    const preview = app.page.getByRole("img", { name: "Preview" });
    for (const [frame, expected] of frames.entries()) {
      if (frame > 0) await app.button("Next frame").click();
      await hold(preview, frame);
      await expect.poll(() => mismatch(preview, expected), { message: `frame ${frame}` }).toBeLessThan(0.1);
    }

    const canvas = await downloaded(app);
    for (const [frame, expected] of frames.entries()) {
      await hold(canvas, frame);
      expect(await mismatch(canvas, expected), `frame ${frame} of the page`).toBeLessThan(0.1);
    }
    expect(app.page.errors).toEqual([]);
  });

  test("a pair is drawn on a lit sphere, with depth and a camera", async () => {
    const light = "vec3 lit(vec3 n) { return (0.5 + 0.4 * n) * (0.6 + 0.4 * dot(n, vec3(0.6, 0.8, 0.0))); }";
    const traced =
      image(`vec3 ray = normalize(vec3((2.0 * p - iResolution.xy) / iResolution.y * tan(radians(22.5)), -1));
      float along = -3.6 * ray.z, gap = 1.0 - 3.6 * 3.6 + along * along;
      c = gap < 0.0 ? vec4(0) : vec4(lit(vec3(0, 0, 3.6) + ray * (along - sqrt(gap))), 1);`);
    const [expected] = await plainFrames([{ type: "image", code: light + traced, channels: [] }], [null]);
    const app = await opened({
      "vertex.glsl": `attribute vec3 aPosition, aNormal; attribute float aWeight; uniform mat4 uModelView, uProjection; uniform mat3 uNormalMatrix;
        varying vec3 facing; void main() { facing = uNormalMatrix * aNormal; gl_Position = uProjection * uModelView * vec4(aPosition + aWeight, 1); }`,
      "fragment.glsl": `precision highp float; varying vec3 facing; ${light} void main() { gl_FragColor = vec4(lit(normalize(facing)), 1); }`,
      "README.md": "void main() {}",
    });
    await app.page.getByText("The mesh has nothing for aWeight").waitFor();
    // The outline of a mesh is not that of a sphere.
    await expect.poll(() => mismatch(app.page.getByRole("img", { name: "Preview" }), expected!)).toBeLessThan(0.5);
    expect(await mismatch(await downloaded(app), expected!)).toBeLessThan(0.5);
  });
});

test("each pass is inspected on its buffers' real contents, and a link holds the project", async () => {
  const app = await openPlayground();
  await app.paste(exportOf(FEEDBACK, "// Nothing in common"));
  await app.page.getByText("Channels of Image").waitFor();
  await app.page.getByText("frame 0").waitFor();
  const [first, second] = await plainFrames(FEEDBACK, [null, null]);
  const preview = app.page.getByRole("img", { name: "Preview" });
  await expect.poll(() => mismatch(preview, first!)).toBeLessThan(0.1);
  await app.button("Next frame").click();
  await expect.poll(() => mismatch(preview, second!)).toBeLessThan(0.1);
  await app.tab("Picture of a value");
  await app.clickOn(app.source, "texture(");
  await app.choose("Lane", "z");
  await textOf(app.page.locator(".sl-probe-range")).toBe("-2 to -2");

  await app.tab("Buffer A");
  await textOf(app.output).toContain("textureLoad");
  const { projectPasses, pass } = await app.shared();
  expect([projectPasses?.map(({ name }) => name), pass]).toEqual([["buffer-a", "image"], "buffer-a"]);

  await app.tab("Common");
  await app.append("\nfloat broken = nothing;");
  await expect.poll(() => app.problems.locator(".sl-message-error").count()).toBeGreaterThan(0);
  expect(await app.page.getByRole("tab", { name: /error/ }).count()).toBe(0);
  expect(app.page.errors).toEqual([]);
});

test("a lone shader gains a buffer, and a channel reads it", async () => {
  const app = await openPlayground();
  await app.paste(image("c = texture(iChannel0, uv).bgra;"));
  await app.settled();
  await app.tab("Options");
  await app.button("Buffer A").click();
  await app.tab("Image");
  await app.page.getByText("Channels of Image").click();
  await app.choose("Source of iChannel0", "Buffer A");
  const red = Buffer.alloc(4 * SIZE[0] * SIZE[1], Buffer.from([255, 0, 0, 255]));
  await expect.poll(() => mismatch(app.page.getByRole("img", { name: "Preview" }), red)).toBe(0);
});

test("a damaged export says why, and stays in the editor", async () => {
  const app = await openPlayground();
  await app.paste('{"renderpass": [{"type": "image"}]}');
  await textOf(app.notices).toContain("has no `code`");
  await textOf(app.source).toContain("renderpass");
});

test("a widget plays the export that it names", async () => {
  const [first] = await plainFrames(FEEDBACK, [null]);
  const { page } = await openHost('<shader-lens src="toy.json" panes="preview"></shader-lens>', {
    files: { "toy.json": exportOf(FEEDBACK) },
    context: { reducedMotion: "reduce" },
  });
  await expect.poll(() => mismatch(page.getByRole("img", { name: "Preview" }), first!)).toBeLessThan(0.1);
  await page.getByLabel("Tab", { exact: true }).selectOption("Buffer A");
  await textOf(page.locator(".sl-source")).toContain("texelFetch");
});

test("a RetroArch shader fills the picture, upright", async () => {
  const [expected] = await plainFrames(
    [{ type: "image", code: image("c = vec4(uv.x, 1.0 - uv.y, 0.4, 1);"), channels: [] }],
    [null],
  );
  const app = await openPlayground();
  await app.paste(`#version 450
layout(binding = 0) uniform Frame { mat4 MVP; float blue; } frame;
#pragma parameter blue "Blue" 0.4 0.0 1.0 0.1
#pragma stage vertex
layout(location = 0) in vec4 Position; layout(location = 1) in vec2 TexCoord; layout(location = 0) out vec2 place;
void main() { gl_Position = frame.MVP * Position; place = TexCoord; }
#pragma stage fragment
layout(location = 0) in vec2 place; layout(location = 0) out vec4 colour;
void main() { colour = vec4(place, frame.blue, 1); }`);
  await expect.poll(() => mismatch(app.page.getByRole("img", { name: "Preview" }), expected!)).toBeLessThan(0.1);
});

test("a filter's header gives its controls and passes, and a library's function is drawn", async () => {
  const app = await openPlayground();
  const isAll = (colour: number[]) =>
    expect.poll(() =>
      mismatch(
        app.page.getByRole("img", { name: "Preview" }),
        Buffer.alloc(4 * SIZE[0] * SIZE[1], Buffer.from(colour)),
      ),
    );
  await app.paste(`/*{ "INPUTS": [{"NAME": "level", "LABEL": "Level", "TYPE": "float", "DEFAULT": 4, "MIN": 2, "MAX": 10}],
    "PASSES": [{"TARGET": "first", "FLOAT": true, "WIDTH": "$WIDTH / 4"}, {}] }*/
    void main() { gl_FragColor = PASSINDEX == 0 ? vec4(level, RENDERSIZE.x, 0, 1) : IMG_THIS_NORM_PIXEL(first) / vec4(10, 640, 1, 1); }`);
  await isAll([102, 51, 0, 255]).toBe(0);
  await app.page.getByLabel("level slider").fill("10");
  await isAll([255, 51, 0, 255]).toBe(0);

  await app.paste("vec3 teal(vec2 st) { return vec3(0.0, 0.6, 0.6); }");
  await app.choose("Function to draw", "teal(vec2<f32>)");
  await isAll([0, 153, 153, 255]).toBe(0);
});
