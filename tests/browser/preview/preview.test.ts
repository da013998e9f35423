import { pathToFileURL } from "node:url";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { openPage, type TestPage } from "../support";
import { temporaryFolder } from "../support/folder";
import { openHost, replaceSource, widget } from "../widget/host";

declare global {
  /** What `watchGpus` keeps: the number of draws, and a way to lose the newest device. */
  var gpuWatch: { draws: number; lose(): void };
}

function watchGpus(hasWebGpu: boolean): void {
  globalThis.gpuWatch = { draws: 0, lose: () => undefined };
  function watch<Owner extends object>(owner: Owner, method: keyof Owner, note: (self: Owner) => void): void {
    const original = owner[method] as (...args: unknown[]) => unknown;
    Reflect.set(owner, method, function (this: Owner, ...args: unknown[]) {
      note(this);
      return original.apply(this, args);
    });
  }
  watch(
    GPUDevice.prototype,
    "createCommandEncoder",
    (device) => (gpuWatch = { draws: gpuWatch.draws + 1, lose: () => device.destroy() }),
  );
  watch(
    WebGL2RenderingContext.prototype,
    "drawArrays",
    (gl) =>
      (gpuWatch = { draws: gpuWatch.draws + 1, lose: () => gl.getExtension("WEBGL_lose_context")?.loseContext() }),
  );
  if (!hasWebGpu) Reflect.deleteProperty(Navigator.prototype, "gpu");
}

const toy = (colour: string, declarations = ""): string => `${declarations}
void mainImage(out vec4 color, in vec2 pixel) {
    vec2 uv = pixel / iResolution.xy;
    color = vec4(${colour}, 1.0);
}`;

/** Red, green and blue in tenths, at shares of the picture's width and height from its top left. */
function colourAt(page: TestPage, x = 0.5, y = 0.5, name = "Preview"): Promise<number[]> {
  return page.getByRole("img", { name, exact: true }).evaluate(
    (canvas: HTMLCanvasElement, at) => {
      const bytes = canvas.getContext("2d")?.getImageData(at.x * canvas.width, at.y * canvas.height, 1, 1).data ?? [];
      return [...bytes].slice(0, 3).map((byte) => Math.round(byte / 25.5));
    },
    { x, y },
  );
}

const frames = (page: TestPage, count: number): Promise<void> =>
  page.evaluate(async (left) => {
    while (left-- > 0) await new Promise(requestAnimationFrame);
  }, count);

async function openPreview(backEnd: string, source: string, attributes = "", after = ""): Promise<TestPage> {
  const { page } = await openHost(widget(`panes="preview" ${attributes}`, source) + after, {
    prepare: (page) => page.addInitScript(watchGpus, backEnd === "WebGPU"),
    context: { reducedMotion: "reduce" },
  });
  await page.locator(`[data-gpu="${backEnd}"]`).waitFor();
  return page;
}

describe.each(["WebGPU", "WebGL2"])("with %s", (backEnd) => {
  test("each kind of fragment shader is drawn upright, and an edit shows", async () => {
    const page = await openPreview(backEnd, toy("uv, 1.0"));
    await expect.poll(() => colourAt(page, 0.2, 0.1)).toEqual([2, 9, 10]);
    await replaceSource(
      page,
      "precision mediump float; varying vec2 vUv;\nvoid main() { gl_FragColor = vec4(0.3, vUv, 1.0); }",
    );
    await expect.poll(() => colourAt(page, 0.2, 0.1)).toEqual([3, 2, 9]);
    await replaceSource(
      page,
      `struct Look { size: vec2f, turn: mat2x2f }
@group(1) @binding(3) var<uniform> look: Look;
@vertex fn corner() -> @builtin(position) vec4f { return vec4f(); }
@fragment fn paint(@builtin(position) at: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
  return vec4f(at.y / 288, (look.turn * uv).y, look.size.y, 1);
}`,
    );
    await expect.poll(() => colourAt(page, 0.2, 0.3)).toEqual([3, 3, 5]);
    await page.locator(`[data-gpu="${backEnd}"]`).waitFor();
    expect(page.errors).toEqual([]);
  });

  test("the clock is scrubbed, plays, pauses, and stops off screen", async () => {
    const page = await openPreview(backEnd, toy("iTime / 10.0, 1.0, 0.0"), "", '<p style="margin-top: 3000px">End</p>');
    const clock = page.getByRole("slider", { name: "Time" });
    await expect.poll(() => colourAt(page)).toEqual([0, 10, 0]);
    await clock.fill("7");
    await expect.poll(() => colourAt(page)).toEqual([7, 10, 0]);
    await page.getByRole("button", { name: "Rewind" }).click();
    await expect.poll(() => colourAt(page)).toEqual([0, 10, 0]);

    async function drawsInSomeFrames(): Promise<number> {
      const before = await page.evaluate(() => gpuWatch.draws);
      await frames(page, 40);
      return (await page.evaluate(() => gpuWatch.draws)) - before;
    }
    await page.getByRole("button", { name: "Play" }).click();
    await expect.poll(async () => (await colourAt(page))[0]).toBeGreaterThan(0);
    await page.getByText("End", { exact: true }).scrollIntoViewIfNeeded();
    await expect.poll(drawsInSomeFrames).toBe(0);
    await clock.scrollIntoViewIfNeeded();
    await expect.poll(drawsInSomeFrames).toBeGreaterThan(0);
    await page.getByRole("button", { name: "Pause" }).click();
    await expect.poll(drawsInSomeFrames).toBe(0);
  });

  test("uniforms have controls, and the mouse is followed", async () => {
    const uniforms = "uniform float gain; uniform vec3 tint; uniform bool swap; uniform int steps[2];";
    const page = await openPreview(
      backEnd,
      toy(
        "uv.x < 0.3 ? (swap ? tint.bgr : tint) : uv.x < 0.6 ? vec3(gain, steps[0], steps[1]) / vec3(1, 10, 10) : vec3(iMouse.xy / iResolution.xy, iMouse.z < 0.0)",
        uniforms,
      ),
    );
    await page.getByLabel("tint picker").fill("#ff3300");
    await expect.poll(() => colourAt(page, 0.1)).toEqual([10, 2, 0]);
    await page.getByLabel("swap").check();
    await expect.poll(() => colourAt(page, 0.1)).toEqual([0, 2, 10]);
    await page.getByLabel("gain slider").fill("0.8");
    await page.getByLabel("steps").fill("3, 6");
    await expect.poll(() => colourAt(page)).toEqual([8, 3, 6]);
    await page.getByLabel("steps").fill("3, 0.5");
    expect(await page.getByLabel("steps").getAttribute("aria-invalid")).toBe("true");

    const picture = page.getByRole("img", { name: "Preview" });
    const { width = 0, height = 0 } = (await picture.boundingBox()) ?? {};
    const drawnHeight = Math.min(height, (width * 9) / 16);
    await picture.click({ position: { x: width / 2, y: height / 2 - 0.3 * drawnHeight } });
    await expect.poll(() => colourAt(page, 0.9)).toEqual([5, 8, 10]);
  });

  test("a texture is a built-in pattern or the user's image, upright", async () => {
    const page = await openPreview(backEnd, toy("texture(iChannel0, uv).rgb"));
    await page.getByLabel("Picture for iChannel0").selectOption("UV gradient");
    await expect.poll(() => colourAt(page, 0.3, 0.2)).toEqual([3, 8, 0]);
    const redOverBlue = await page.evaluate(() => {
      const canvas = document.createElement("canvas");
      for (const [row, fillStyle] of ["red", "blue"].entries())
        Object.assign(canvas.getContext("2d") as CanvasRenderingContext2D, { fillStyle }).fillRect(
          0,
          row * 75,
          300,
          75,
        );
      return canvas.toDataURL().split(",")[1] ?? "";
    });
    const input = page.locator("input[type=file]");
    await input.setInputFiles({ name: "flag.png", mimeType: "image/png", buffer: Buffer.from(redOverBlue, "base64") });
    await expect.poll(() => colourAt(page, 0.5, 0.2)).toEqual([10, 0, 0]);
    expect(await colourAt(page, 0.5, 0.8)).toEqual([0, 0, 10]);
    await input.setInputFiles({ name: "notes.png", mimeType: "image/png", buffer: Buffer.from("text") });
    expect(await page.getByRole("alert").textContent()).toContain("notes.png is not an image");
  });

  test("a step is shown beside the original, with their difference", async () => {
    const wrongRule = `options='{"rules": "sin(a) => cos(a)"}'`;
    const page = await openPreview(backEnd, toy("sin(iTime), 0.2, 0.2"), wrongRule);
    await page.getByLabel("Compare").check();
    await expect.poll(() => colourAt(page, 0.5, 0.5, "Difference")).toEqual([10, 0, 0]);
    expect([await colourAt(page, 0.5, 0.5, "Original"), await colourAt(page)]).toEqual([
      [0, 2, 2],
      [10, 2, 2],
    ]);
    await page.getByText("147,456 pixels, up to 255/255").waitFor();
    await page.getByLabel("Step shown").selectOption({ index: 0 });
    await page.getByText("Difference ×8: none").waitFor();
    expect(await colourAt(page)).toEqual([0, 2, 2]);
  });

  test("a lost context is replaced; lost again at once, the preview waits for a click", async () => {
    const page = await openPreview(backEnd, toy("iTime / 10.0, 1.0, 0.0"));
    await expect.poll(() => colourAt(page)).toEqual([0, 10, 0]);
    await page.evaluate(() => gpuWatch.lose());
    await page.getByRole("slider", { name: "Time" }).fill("4");
    await expect.poll(() => colourAt(page)).toEqual([4, 10, 0]);
    await page.evaluate(() => {
      // However slow the machine, no time has passed.
      performance.now = () => 0;
      gpuWatch.lose();
    });
    await page.getByRole("button", { name: "Run the preview" }).click();
    await expect.poll(() => colourAt(page)).toEqual([4, 10, 0]);
    await page.locator(`[data-gpu="${backEnd}"]`).waitFor();
  });
});

test("what the GPU cannot draw, the interpreter does, with the same inputs", async () => {
  const page = await openPreview("WebGPU", toy("uv, 1.0"));
  await replaceSource(
    page,
    `@group(0) @binding(0) var image: texture_2d<f32>;
@fragment fn paint() -> @location(0) vec2f { return textureLoad(image, vec2(51, 204), 0).xy; }`,
  );
  await page.getByText("The GPU cannot draw this").waitFor();
  await page.getByLabel("Picture for image").selectOption("UV gradient");
  await expect.poll(() => colourAt(page)).toEqual([2, 8, 0]);
});

test("compute and vertex shaders show a table that follows their uniforms", async () => {
  const source = `@group(0) @binding(0) var<uniform> scale: u32;
@group(0) @binding(1) var<storage, read_write> squares: array<u32, 4>;
@compute @workgroup_size(4) fn square(@builtin(local_invocation_index) i: u32) { squares[i] = i * i * scale; }
@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i * scale), 0, 0, 1); }`;
  const { page } = await openHost(widget('panes="preview"', source));
  await page.getByLabel("scale", { exact: true }).fill("7");
  const cells = (row: string): Promise<string[]> =>
    page.getByRole("row", { name: row }).getByRole("cell").allTextContents();
  await expect.poll(async () => (await cells("[3]")).at(-1)).toBe("63");
  await page.getByLabel("Entry point").selectOption("corner (vertex)");
  await expect.poll(() => cells("21")).toEqual(["3", expect.stringMatching(/21.*0.*0.*1/)]);
});

test("the downloaded page draws the shader from a file, with the settings and the user's text intact", async () => {
  const comment = "// </script><!-- <script> ${alert(1)} `$SETTINGS` \\n\n";
  const page = await openPreview(
    "WebGPU",
    comment + toy("texture(iChannel0, uv).rg, gain * float(iTime > 0.0)", "uniform float gain;"),
    'passes="port"',
  );
  await page.getByLabel("gain", { exact: true }).fill("0.6");
  await page.getByLabel("Picture for iChannel0").selectOption("UV gradient");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download as a runnable page" }).click(),
  ]);
  const file = path.join(temporaryFolder(), download.suggestedFilename());
  await download.saveAs(file);

  const running = await openPage(pathToFileURL(file).href, { viewport: { width: 100, height: 100 }, offline: true });
  expect(await running.locator("script").textContent()).toContain("`$SETTINGS`".replace(/[`$]/g, "\\$&"));
  const colour = (): Promise<number[]> =>
    running.locator("canvas").evaluate(async (canvas: HTMLCanvasElement) => {
      await new Promise(requestAnimationFrame);
      const copy = new OffscreenCanvas(100, 100).getContext("2d") as OffscreenCanvasRenderingContext2D;
      copy.drawImage(canvas, 0, 0);
      return [...copy.getImageData(30, 20, 1, 1).data].slice(0, 3).map((byte) => Math.round(byte / 25.5));
    });
  await expect.poll(colour).toEqual([3, 8, 6]);
  expect(running.errors).toEqual([]);
});
