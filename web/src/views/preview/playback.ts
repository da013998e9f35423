// A player for a lens. It outlasts the preview, since the interpreter reads its buffers while another view is open.

import { effect } from "@preact/signals";

import type { Feed, Texture as TextureData } from "../../client";
import type { Gpu, Texture } from "../../player/gpu";
import type { Moment } from "../../player/moment";
import { Player } from "../../player/player";
import { upsideDown } from "../../player/textures";
import type { Lens } from "../lens";
import { sharedGpu } from "./device";
import { PICTURE_SIZE } from "./scene";
import { passesToDraw } from "./shaders";

/** A GPU that takes longer for a frame is busy enough, or enough of a CPU, to hold up the page. */
const SLOW_FRAME_MS = 33;

export type Contents = Omit<TextureData, "filter" | "wrap">;

async function contentsOf(texture: Texture | undefined, { kind }: Feed): Promise<Contents> {
  const { width = 1, height = 1, layers = kind === "cube-buffer" ? 6 : 1 } = texture?.shape ?? {};
  const read = texture ? await Promise.all(Array.from({ length: layers }, (_, layer) => texture.read(layer))) : [];
  const texels = new Float32Array(4 * width * height * layers);
  read.forEach((channels, layer) =>
    texels.set(
      channels instanceof Float32Array ? channels : Float32Array.from(channels, (byte) => byte / 255),
      4 * width * height * layer,
    ),
  );
  return { width, height, layers, texels: new Uint8Array(texels.buffer) };
}

export class Playback {
  private player: Player | undefined;
  private loading: Promise<unknown> = Promise.resolve();
  private frameMs = 0;

  constructor(private readonly lens: Lens) {}

  /** Waits for a pause in typing, if drawing is slow. */
  async giveWay(): Promise<void> {
    if (this.frameMs <= SLOW_FRAME_MS) return;
    let stop: (() => void) | undefined;
    await new Promise<void>((resolve) => (stop = effect(() => void (this.lens.isTyping.value || resolve()))));
    stop?.();
  }

  /** Gives the player the shaders of a step, after any that it is being given. */
  load(gpu: Gpu, step: number, signal?: AbortSignal): Promise<void> {
    const loaded = this.loading.then(async () => {
      await this.giveWay();
      signal?.throwIfAborted();
      const passes = await passesToDraw(this.lens, step, gpu.format);
      signal?.throwIfAborted();
      if (this.player?.gpu !== gpu) {
        this.dispose();
        this.player = new Player(gpu);
        // Its buffers are empty.
        this.lens.scene.frame.value = 0;
      }
      await this.player.load(passes);
    });
    this.loading = loaded.catch(() => undefined);
    return loaded;
  }

  /** Draws a frame, and gives what a pass drew, upright. Without a pass, it is the picture. */
  async draw(moment: Moment, pass: string | undefined): Promise<ImageData | undefined> {
    const started = performance.now();
    const drawn = this.player?.draw(moment, PICTURE_SIZE);
    const output = this.player?.output(pass);
    const [channels] = await Promise.all([output?.texture.read(0), drawn]);
    this.frameMs = performance.now() - started;
    if (!output || !channels) return undefined;
    const { width } = output.texture.shape;
    const bytes = channels instanceof Float32Array ? Uint8ClampedArray.from(channels, (it) => it * 255) : channels;
    return new ImageData(output.isBottomUp ? upsideDown(bytes, width) : bytes, width);
  }

  /** What a pass reads from buffers at this moment, and that moment. `undefined` if the GPU cannot or may not draw. */
  async buffers(pass: string, feeds: Feed[]): Promise<{ contents: Contents[]; moment: Moment } | undefined> {
    const gpu = this.lens.scene.held.peek() ? undefined : await sharedGpu();
    const isLoaded = await (gpu && this.load(gpu, this.lens.step.peek()))?.then(
      () => true,
      () => false,
    );
    const { player } = this;
    if (!isLoaded || !player) return undefined;
    const moment = this.lens.moment();
    const drawn = player.draw(moment, PICTURE_SIZE);
    const reads = feeds.map((feed) => contentsOf(player.bufferFor(pass, feed), feed));
    const [contents] = await Promise.all([Promise.all(reads), drawn]);
    return { contents, moment };
  }

  dispose(): void {
    this.player?.dispose();
    this.player = undefined;
    this.frameMs = 0;
  }
}
