// When to draw, and what to do with the pixels.

import { effect } from "@preact/signals";

import type { Scene } from "./scene";

/** After a longer gap, as when the tab was hidden, the clock does not catch up. */
const LONGEST_FRAME_MS = 1000;

/**
 * Calls `draw` whenever the scene changes, at most once a frame and never before the last call has finished, and
 * moves the clock on while it plays. Nothing happens while `element` is out of sight. Returns the way to stop.
 */
export function keepDrawing(
  element: Element,
  scene: Scene,
  isAnimated: boolean,
  draw: () => Promise<void>,
): () => void {
  let [isVisible, isDirty, isBusy] = [false, true, false];
  let lastFrameAt: number | undefined;

  async function run(): Promise<void> {
    if (isBusy) return;
    isBusy = true;
    while (isVisible && isDirty) {
      const now = await new Promise(requestAnimationFrame);
      if (!isVisible) break;
      const isPlaying = isAnimated && scene.playing.peek();
      if (isPlaying && lastFrameAt !== undefined) scene.advance(Math.min(now - lastFrameAt, LONGEST_FRAME_MS) / 1000);
      lastFrameAt = isPlaying ? now : undefined;
      isDirty = isPlaying;
      const drawn = draw();
      if (isPlaying) scene.endKeyPresses();
      await drawn;
    }
    [isBusy, lastFrameAt] = [false, undefined];
  }

  const observer = new IntersectionObserver((entries) => {
    isVisible = entries.at(-1)?.isIntersecting ?? false;
    void run();
  });
  observer.observe(element);
  const stopWatching = effect(() => {
    void [scene.settings(), scene.time.value, scene.keys.value, scene.viewed.value];
    isDirty = true;
    void run();
  });
  return () => {
    isVisible = false;
    observer.disconnect();
    stopWatching();
  };
}

/** Shows colours without their alpha, which most shaders leave to chance. */
export function paint(canvas: HTMLCanvasElement | null, image: ImageData, overlay?: ImageData): void {
  const context = canvas?.getContext("2d");
  if (!canvas || !context) return;
  for (let alpha = 3; alpha < image.data.length; alpha += 4) image.data[alpha] = 255;
  if (canvas.width !== image.width || canvas.height !== image.height)
    [canvas.width, canvas.height] = [image.width, image.height];
  context.putImageData(image, 0, 0);
  if (!overlay) return;
  const layer = new OffscreenCanvas(overlay.width, overlay.height);
  layer.getContext("2d")?.putImageData(overlay, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(layer, 0, 0, canvas.width, canvas.height);
}

/** Rounding differences would be invisible otherwise. */
export const DIFFERENCE_GAIN = 8;

export function differenceOf(
  { data: first, width, height }: ImageData,
  { data: second }: ImageData,
): { image: ImageData; differing: number; largest: number } {
  const image = new ImageData(width, height);
  let [differing, largest] = [0, 0];
  for (let pixel = 0; pixel < first.length; pixel += 4) {
    let most = 0;
    for (let at = pixel; at < pixel + 3; at++) {
      const gap = Math.abs((first[at] ?? 0) - (second[at] ?? 0));
      image.data[at] = gap * DIFFERENCE_GAIN;
      most = Math.max(most, gap);
    }
    if (most > 0) differing++;
    largest = Math.max(largest, most);
  }
  return { image, differing, largest };
}
