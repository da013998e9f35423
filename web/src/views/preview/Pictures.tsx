import type { JSX, Ref } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import { messageOf } from "../../client/crash";
import { plural, stepName } from "../format";
import type { Lens } from "../lens";
import { useGpu } from "./device";
import { DIFFERENCE_GAIN, differenceOf, keepDrawing, paint } from "./frames";
import { PICTURE_SIZE } from "./gpu";
import { Interpreted } from "./Interpreted";
import { useProgram } from "./program";
import type { Scene } from "./scene";
import { hasRole, type Wiring } from "./uniforms";

/** The current step on the GPU; when comparing, beside the shader as it was read and their difference. */
export function Pictures({ lens, wiring, comparing }: { lens: Lens; wiring: Wiring; comparing: boolean }): JSX.Element {
  const { scene } = lens;
  const step = lens.steps.value[lens.step.value];
  const gpu = useGpu(scene);
  const current = useProgram(lens, gpu, lens.step.value);
  const original = useProgram(lens, gpu, comparing ? 0 : undefined);
  const frame = useRef<HTMLDivElement>(null);
  const [currentCanvas, originalCanvas, differenceCanvas] = [useCanvas(), useCanvas(), useCanvas()];
  const [verdict, setVerdict] = useState("");
  const [failure, setFailure] = useState<{ of: unknown; message: string }>();
  const isAnimated = hasRole(wiring, "time", "frame");
  const error =
    gpu === null
      ? "This browser has neither WebGPU nor WebGL2."
      : (current?.error ?? original?.error ?? (failure?.of === current ? failure?.message : undefined));

  useEffect(() => {
    const program = current?.program;
    if (!program || !frame.current || error !== undefined) return undefined;
    let isWanted = true;
    const stop = keepDrawing(frame.current, scene, isAnimated, async () => {
      try {
        const [after, before] = await Promise.all([program.draw(scene), original?.program?.draw(scene)]);
        if (!isWanted) return;
        paint(currentCanvas.current, after);
        if (!before) return;
        const { pixels, differing, largest } = differenceOf(before, after);
        paint(originalCanvas.current, before);
        paint(differenceCanvas.current, pixels);
        setVerdict(differing === 0 ? "none" : `${plural(differing, "pixel")}, up to ${largest}/255`);
      } catch (error) {
        if (isWanted) setFailure({ of: current, message: messageOf(error) });
      }
    });
    return () => {
      isWanted = false;
      stop();
    };
  }, [current, original, isAnimated, error]);

  if (error !== undefined) {
    return (
      <>
        <details class="sl-notice sl-preview-notice">
          <summary>The GPU cannot draw this, so the interpreter does.</summary>
          <pre>{error}</pre>
        </details>
        <Interpreted lens={lens} wiring={wiring} />
      </>
    );
  }
  const mouse = hasRole(wiring, "mouse") ? scene : undefined;
  return (
    <div class="sl-pictures" ref={frame} data-comparing={comparing} data-gpu={gpu?.name}>
      {comparing && <Picture key="original" name="Original" caption="Original" canvas={originalCanvas} mouse={mouse} />}
      <Picture
        key="current"
        name="Preview"
        caption={comparing && step ? `After ${stepName(step)}` : undefined}
        canvas={currentCanvas}
        mouse={mouse}
      />
      {comparing && (
        <Picture
          key="difference"
          name="Difference"
          caption={`Difference ×${DIFFERENCE_GAIN}: ${verdict}`}
          canvas={differenceCanvas}
          mouse={mouse}
        />
      )}
    </div>
  );
}

const useCanvas = () => useRef<HTMLCanvasElement>(null);

interface PictureProps {
  name: string;
  caption: string | undefined;
  canvas: Ref<HTMLCanvasElement>;
  /** The scene whose mouse a drag moves. */
  mouse: Scene | undefined;
}

function Picture({ name, caption, canvas, mouse }: PictureProps): JSX.Element {
  const follow = mouse && ((event: PointerEvent): void => followPointer(mouse, event));
  return (
    <figure class="sl-picture">
      <canvas
        ref={canvas}
        role="img"
        aria-label={name}
        width={PICTURE_SIZE[0]}
        height={PICTURE_SIZE[1]}
        data-draggable={mouse !== undefined}
        onPointerDown={follow}
        onPointerMove={follow}
        onLostPointerCapture={follow}
      />
      {caption && <figcaption>{caption}</figcaption>}
    </figure>
  );
}

/** As on Shadertoy: the place of the drag, then where it began, which turns negative when the button goes up. */
function followPointer(scene: Scene, event: PointerEvent): void {
  const canvas = event.currentTarget as HTMLCanvasElement;
  const box = canvas.getBoundingClientRect();
  // The picture keeps its proportions inside the element.
  const scale = Math.min(box.width / canvas.width, box.height / canvas.height);
  const within = (share: number): number => Math.min(1, Math.max(0, 0.5 + share));
  const x = within((event.clientX - box.left - box.width / 2) / (canvas.width * scale));
  const y = within((box.top + box.height / 2 - event.clientY) / (canvas.height * scale));
  const [lastX = 0, lastY = 0, pressX = 0, pressY = 0] = scene.mouse.peek();
  if (event.type === "pointerdown") {
    canvas.setPointerCapture(event.pointerId);
    scene.mouse.value = [x, y, x, y];
  } else if (event.type === "lostpointercapture") {
    scene.mouse.value = [lastX, lastY, -Math.abs(pressX), -Math.abs(pressY)];
  } else if (canvas.hasPointerCapture(event.pointerId)) {
    scene.mouse.value = [x, y, pressX, -Math.abs(pressY)];
  }
}
