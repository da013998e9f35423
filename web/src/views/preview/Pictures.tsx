import { batch } from "@preact/signals";
import type { JSX, Ref } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import { messageOf } from "../../client/crash";
import { hasCamera } from "../../player/camera";
import type { Gpu } from "../../player/gpu";
import { pointerShares, withKey, withPointer } from "../../player/moment";
import { hasRole, isAnimated } from "../../player/values";
import type { Wiring } from "../../player/wiring";
import { Button } from "../controls/Button";
import { Empty } from "../controls/Panel";
import { plural, stepName } from "../format";
import type { Lens } from "../lens";
import { useGpu } from "./device";
import { DIFFERENCE_GAIN, differenceOf, keepDrawing, paint } from "./frames";
import { Interpreted } from "./Interpreted";
import { Playback } from "./playback";
import { PICTURE_SIZE } from "./scene";

interface PicturesProps {
  lens: Lens;
  wiring: Wiring;
  comparing?: boolean;
  /** Drawn over what the pass that is being looked at draws. */
  overlay?: ImageData | undefined;
  /** The clock does not move. */
  isStill?: boolean;
  /** Takes a click, as shares of the picture from its bottom left, in place of the shader. */
  onPick?: ((shares: [number, number]) => void) | undefined;
}

/** Whether the picture changes by itself. The other passes of a project are taken to. */
export const moves = (lens: Lens, wiring: Wiring): boolean =>
  isAnimated(wiring) || lens.project.passes.value.length > 0;

/** The outcome of loading a step. The old one stays until the new one is there, so the picture does not blink. */
function useLoaded(lens: Lens, playback: Playback | undefined, gpu: Gpu | null | undefined, step: number) {
  const [loaded, setLoaded] = useState<{ gpu: Gpu; playback: Playback; error?: string }>();
  const { result, scene, project } = lens;
  useEffect(() => {
    if (!result.value || !gpu || !playback) return undefined;
    const load = (signal: AbortSignal): Promise<string | undefined> =>
      playback.load(gpu, step, signal).then(() => undefined, messageOf);
    return lens.ask(load, (error) => setLoaded({ gpu, playback, error }));
  }, [result.value, project.others.value, playback, gpu, step, scene.entry.value, scene.mesh.value]);
  return loaded?.gpu === gpu && loaded?.playback === playback ? loaded : undefined;
}

export function Pictures(props: PicturesProps): JSX.Element {
  const { held } = props.lens.scene;
  if (!held.value) return <Drawn {...props} />;
  return (
    <Empty>
      <Button label="Run the preview" icon="play" look="primary" onClick={() => (held.value = false)} />
      <p>It waits for you, because a heavy shader can stall the GPU.</p>
    </Empty>
  );
}

/** The current step on the GPU; when comparing, beside the shader as it was read and their difference. */
function Drawn({ lens, wiring, comparing = false, overlay, isStill = false, onPick }: PicturesProps): JSX.Element {
  const { scene } = lens;
  const step = lens.steps.value[lens.step.value];
  const gpu = useGpu(scene);
  const second = useMemo(() => (comparing ? new Playback(lens) : undefined), [comparing]);
  useEffect(() => () => second?.dispose(), [second]);
  const [current, original] = [useLoaded(lens, lens.playback, gpu, lens.step.value), useLoaded(lens, second, gpu, 0)];
  const frame = useRef<HTMLDivElement>(null);
  const [currentCanvas, originalCanvas, differenceCanvas] = [useCanvas(), useCanvas(), useCanvas()];
  const [hasDrawn, setDrawn] = useState(false);
  const [verdict, setVerdict] = useState("");
  const [failure, setFailure] = useState<{ of: unknown; message: string }>();
  const plays = moves(lens, wiring) && !isStill;
  const ownPass = overlay || onPick ? lens.result.value?.request.pass?.name : undefined;
  const error =
    gpu === null
      ? "This browser has neither WebGPU nor WebGL2."
      : (current?.error ?? original?.error ?? (failure?.of === current ? failure?.message : undefined));

  useEffect(() => {
    // The interpreter draws one moment.
    if (error !== undefined) return void (gpu === null && (scene.playing.value = false));
    // Both have to start from the same frame.
    if (!current || !frame.current || (comparing && !original)) return undefined;
    let isWanted = true;
    const stop = keepDrawing(frame.current, scene, plays, async () => {
      try {
        const [moment, pass] = [lens.moment(), ownPass ?? scene.viewed.peek()];
        const [after, before] = await Promise.all(
          [current, original].map(async (it) => it?.playback.draw(moment, pass)),
        );
        if (!isWanted || !after) return;
        paint(currentCanvas.current, after, overlay);
        setDrawn(true);
        if (before) {
          const { image, differing, largest } = differenceOf(before, after);
          paint(originalCanvas.current, before);
          paint(differenceCanvas.current, image);
          setVerdict(differing === 0 ? "none" : `${plural(differing, "pixel")}, up to ${largest}/255`);
        }
        await current.playback.giveWay();
      } catch (error) {
        if (isWanted) setFailure({ of: current, message: messageOf(error) });
      }
    });
    return () => {
      isWanted = false;
      stop();
    };
  }, [current, original, plays, error, overlay, ownPass]);

  if (error !== undefined) {
    return (
      <>
        <details class="sl-notice sl-preview-notice">
          <summary>The GPU cannot draw this, so the interpreter does.</summary>
          <pre>{error}</pre>
        </details>
        <Interpreted lens={lens} overlay={overlay} />
      </>
    );
  }
  const hands = onPick ? picking(onPick) : handlers(lens, wiring);
  return (
    <div class="sl-pictures" ref={frame} aria-busy={!hasDrawn} data-comparing={comparing} data-gpu={gpu?.name}>
      {comparing && <Picture key="original" name="Original" caption="Original" canvas={originalCanvas} hands={hands} />}
      <Picture
        key="current"
        name="Preview"
        caption={comparing && step ? `After ${stepName(step)}` : undefined}
        canvas={currentCanvas}
        hands={hands}
      />
      {comparing && (
        <Picture
          key="difference"
          name="Difference"
          caption={`Difference ×${DIFFERENCE_GAIN}: ${verdict}`}
          canvas={differenceCanvas}
          hands={hands}
        />
      )}
    </div>
  );
}

const useCanvas = () => useRef<HTMLCanvasElement>(null);

interface Hands {
  onPointer?: (event: PointerEvent) => void;
  onKey?: (event: KeyboardEvent) => void;
}

function picking(onPick: (shares: [number, number]) => void): Hands {
  return { onPointer: (event) => void (event.type === "pointerdown" && onPick(pointerShares(event))) };
}

function handlers({ scene, project }: Lens, wiring: Wiring): Hands {
  const passes = project.passes.value;

  function onPointer(event: PointerEvent): void {
    const { mouse, orbit } = withPointer({ mouse: scene.mouse.peek(), orbit: scene.orbit.peek() }, event);
    batch(() => {
      scene.mouse.value = mouse;
      if (hasCamera(wiring)) scene.orbit.value = orbit;
    });
  }

  function onKey(event: KeyboardEvent): void {
    // The way out of the picture, and the browser's own shortcuts, stay.
    if (event.key !== "Tab" && !event.ctrlKey && !event.metaKey) event.preventDefault();
    scene.keys.value = withKey(scene.keys.peek(), event);
  }

  return {
    ...((passes.length > 0 || hasRole(wiring, "mouse") || hasCamera(wiring)) && { onPointer }),
    ...(passes.some(({ feeds }) => feeds.some(({ kind }) => kind === "keyboard")) && { onKey }),
  };
}

interface PictureProps {
  name: string;
  caption: string | undefined;
  canvas: Ref<HTMLCanvasElement>;
  hands: Hands;
}

function Picture({ name, caption, canvas, hands: { onPointer, onKey } }: PictureProps): JSX.Element {
  return (
    <figure class="sl-picture">
      <canvas
        ref={canvas}
        role="img"
        aria-label={name}
        title={onKey && "Click the picture to give it the keyboard"}
        tabIndex={onKey && 0}
        width={PICTURE_SIZE[0]}
        height={PICTURE_SIZE[1]}
        data-draggable={onPointer !== undefined}
        onPointerDown={onPointer}
        onPointerMove={onPointer}
        onLostPointerCapture={onPointer}
        onKeyDown={onKey}
        onKeyUp={onKey}
      />
      {caption && <figcaption>{caption}</figcaption>}
    </figure>
  );
}
