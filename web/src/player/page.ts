// The script of a downloaded page: it plays a project on the whole window, on WebGPU or else WebGL2.

import type { ProjectPass } from "../client";
import type { Gpu, Size } from "./gpu";
import { afterFrame, FRAMES_PER_SECOND, type Moment, NO_KEYS, withKey, withPointer } from "./moment";
import { Player } from "./player";
import type { BuiltInTexture, Picture } from "./textures";
import { openWebGl } from "./webgl";
import { openWebGpu } from "./webgpu";
import type { Wiring } from "./wiring";

export interface PageProject extends Pick<Moment, "mesh" | "orbit"> {
  title: string;
  passes: (ProjectPass & { wiring: Wiring })[];
  /** The user's own are RGBA bytes, gzipped into a data URL. */
  pictures: [key: string, picture: BuiltInTexture | { width: number; url: string }][];
}

export interface PageShader {
  wgsl: string;
  glsl?: string | undefined;
  glslVertex?: string | undefined;
}

async function unpacked(picture: PageProject["pictures"][number][1]): Promise<Picture> {
  if (typeof picture === "string") return picture;
  const bytes = (await (await fetch(picture.url)).blob()).stream().pipeThrough(new DecompressionStream("gzip"));
  return new ImageData(new Uint8ClampedArray(await new Response(bytes).arrayBuffer()), picture.width);
}

async function load(gpu: Gpu, { passes }: PageProject, shaders: PageShader[]): Promise<Player> {
  const player = new Player(gpu);
  await player.load(
    passes.map(({ wiring, ...pass }, at) => {
      const code = shaders[at]?.[gpu.format];
      if (code === undefined) throw new Error("This page needs a browser with WebGPU.");
      return { ...pass, shader: { code, vertexCode: shaders[at]?.glslVertex, wiring } };
    }),
  );
  return player;
}

function followHands(canvas: HTMLCanvasElement, moment: Moment): void {
  for (const type of ["pointerdown", "pointermove", "lostpointercapture"] as const)
    canvas.addEventListener(type, (event) => Object.assign(moment, withPointer(moment, event)));
  for (const type of ["keydown", "keyup"] as const)
    addEventListener(type, (event) => (moment.keys = withKey(moment.keys, event)));
}

async function run(canvas: HTMLCanvasElement, project: PageProject, shaders: PageShader[], values: Moment["values"]) {
  const gpu = (await openWebGpu(canvas).catch(() => undefined)) ?? openWebGl(canvas);
  if (!gpu) throw new Error("This page needs a browser with WebGPU or WebGL2.");
  const player = await load(gpu, project, shaders);
  const pictures = new Map<string, Picture>();
  for (const [key, picture] of project.pictures) pictures.set(key, await unpacked(picture));
  const { mesh, orbit } = project;
  const clock = { time: 0, timeDelta: 1 / FRAMES_PER_SECOND, frame: 0, date: 0 };
  const moment: Moment = { ...clock, mouse: [0, 0, 0, 0], keys: NO_KEYS, mesh, orbit, values, pictures };
  followHands(canvas, moment);

  for (let last: number | undefined; ; moment.frame++) {
    const now = await new Promise(requestAnimationFrame);
    if (last !== undefined) moment.time += moment.timeDelta = (now - last) / 1000;
    [last, moment.date] = [now, Date.now()];
    const side = (length: number): number => Math.max(1, Math.round(length * devicePixelRatio));
    const size: Size = [side(canvas.clientWidth), side(canvas.clientHeight)];
    if (size[0] !== canvas.width || size[1] !== canvas.height) {
      [canvas.width, canvas.height] = size;
      // Buffers of a new size are empty, and shaders fill them in frame 0.
      moment.frame = 0;
    }
    const drawn = player.draw(moment, size);
    const output = player.output();
    if (output) gpu.present(output.texture, output.isBottomUp);
    moment.keys = afterFrame(moment.keys);
    await drawn;
  }
}

export function play(
  canvas: HTMLCanvasElement,
  project: PageProject,
  shaders: PageShader[],
  values: Record<string, number[]>,
): void {
  document.title = project.title;
  run(canvas, project, shaders, new Map(Object.entries(values))).catch(
    (error: Error) => (document.body.textContent = error.message),
  );
}
