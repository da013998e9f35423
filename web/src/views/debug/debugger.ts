// Stepping through one invocation. The recording lives in the worker, and is made again if that is replaced.

import { batch, computed, effect, signal, untracked } from "@preact/signals";

import type { Attempt, DebugTarget, Finding, Motion, Pause, RemoteCompilation } from "../../client";
import { messageOf } from "../../client/crash";
import type { Lens } from "../lens";
import { type Setting, settingOf, SMALL_SIZE } from "../preview/inputs";
import { PICTURE_SIZE } from "../preview/scene";

/** What a link keeps of the debugger. */
export interface StoredDebugger {
  invocation: DebugTarget["invocation"];
  /** Set for a finding's witness, which runs on the sanitizer's inputs. */
  trial?: number | undefined;
  stop?: number | undefined;
  /** Files and lines. */
  breakpoints?: [number, number][] | undefined;
}

interface Target extends StoredDebugger {
  /** For a witness: where it is, and the very inputs that it was found with. */
  witness?: { of: RemoteCompilation; start: Finding["start"]; setting: Setting };
}

/** Given the stop that the debugger is at: where to start, how to move, and which call to show. */
type Query = (from: number) => [from: number, motion: Motion, frame: number];

export class Debugger {
  readonly target = signal<Target>();
  readonly breakpoints = signal<[number, number][]>([]);
  /** Missing while the invocation is being recorded. */
  readonly state = signal<{ attempt: Attempt<Pause>; frame: number; setting?: Setting }>();
  readonly pause = computed(() => {
    const attempt = this.state.value?.attempt;
    return attempt && "done" in attempt ? attempt.done : undefined;
  });
  /** The source of the call whose variables are shown. */
  readonly place = computed(() => this.pause.value?.stack[this.state.value?.frame ?? 0]?.range);

  private session: { ask(query: Query): void } | undefined;
  private stop: { at: number | undefined; step: number } = { at: undefined, step: 0 };

  /** Whether the user asked for the pause that is on its way. One that follows an edit leaves them where they are. */
  private isAsked = false;
  private recorded: RemoteCompilation | undefined;
  private recordedTarget: Target | undefined;

  constructor(private readonly lens: Lens) {}

  /** Returns the way to stop following the lens. */
  follow(): () => void {
    return effect(() => {
      const [target, result, step] = [this.target.value, this.lens.result.value, this.lens.step.value];
      this.state.value = this.session = undefined;
      if (this.recorded && this.recorded !== result && target === this.recordedTarget) this.isAsked = false;
      [this.recorded, this.recordedTarget] = [result, target];
      if (!target || !result) return undefined;
      const { values, pictures, buffers, dispatch, entry, playing, time } = this.lens.scene;
      // A witness keeps the inputs that it was found with.
      if (target.witness?.of !== result)
        void [values.value, pictures.value, buffers.value, dispatch.value, entry.value, playing.value || time.value];
      const life = new AbortController();
      untracked(() => this.open(target, result, step, life.signal));
      return () => life.abort();
    });
  }

  /** Starts at the shader as it was read, where every variable is still there. */
  start(target: Target): void {
    batch(() => {
      this.lens.scene.playing.value = false;
      this.lens.selectStep(0);
      [this.stop, this.isAsked] = [{ at: undefined, step: 0 }, true];
      this.target.value = target;
    });
  }

  startAt({ invocation, trial, start }: Finding): void {
    const { of, setting } = this.lens.analysis.findings.peek() ?? {};
    this.lens.analysis.goToMoment();
    if (of && setting) this.start({ invocation, trial, witness: { of, start, setting } });
  }

  /** Another invocation, on the same inputs and at the same step. */
  retarget(invocation: DebugTarget["invocation"]): void {
    [this.stop.at, this.isAsked] = [undefined, true];
    this.target.value = { invocation, trial: this.target.peek()?.trial };
  }

  restore(stored: StoredDebugger | undefined): void {
    this.stop = { at: stored?.stop, step: -1 };
    this.isAsked = stored !== undefined;
    this.breakpoints.value = stored?.breakpoints ?? [];
    this.target.value = stored && { invocation: stored.invocation, trial: stored.trial };
  }

  stored(): StoredDebugger | undefined {
    const [target, breakpoints] = [this.target.value, this.breakpoints.value];
    const stop = this.pause.value?.stop ?? this.stop.at;
    return target && { invocation: target.invocation, trial: target.trial, stop, breakpoints };
  }

  move(motion: Motion): void {
    this.ask((from) => [from, motion, 0]);
  }

  goTo(stop: number): void {
    this.ask(() => [stop, "stay", 0]);
  }

  showFrame(frame: number): void {
    this.ask((from) => [from, "stay", frame]);
  }

  toggleBreakpoint(file: number, line: number): void {
    const others = this.breakpoints.peek().filter((point) => point[0] !== file || point[1] !== line);
    this.breakpoints.value = others.length < this.breakpoints.peek().length ? others : [...others, [file, line]];
  }

  private ask(query: Query): void {
    this.isAsked = true;
    this.session?.ask(query);
  }

  private open(target: Target, result: RemoteCompilation, step: number, signal: AbortSignal): void {
    const { lens } = this;
    const witness = target.witness?.of === result ? target.witness : undefined;
    const isWitness = target.trial !== undefined;
    // Another step has other stops.
    if (this.stop.step !== step && this.stop.step >= 0) this.stop.at = undefined;
    this.stop.step = step;
    let setting = witness?.setting;

    const ask = async (query: Query): Promise<void> => {
      const twin = await lens.interpreter(result);
      const isFirst = this.state.peek() === undefined;
      setting ??= await settingOf(lens, twin, isWitness ? SMALL_SIZE : PICTURE_SIZE, isWitness);
      const pauseAt = (start: number): Promise<Pause | undefined> => {
        const [from, motion, frame] = query(this.stop.at ?? start);
        return twin.call("pause", [{ from, motion, frame, breakpoints: this.breakpoints.peek() }], { signal });
      };
      let pause = isFirst ? undefined : await pauseAt(0);
      if (!pause) {
        const place = { invocation: target.invocation, start: step === 0 ? witness?.start : undefined };
        const recorded = await twin.call("record", [step, { ...setting.inputs, trial: target.trial }, place], {
          signal,
        });
        if ("failed" in recorded) throw new Error(recorded.failed);
        pause = await pauseAt(recorded.done);
      }
      if (pause && !signal.aborted) this.accept(pause, query(0)[2], step, setting);
    };

    let queue = Promise.resolve();
    this.session = {
      ask: (query) => {
        queue = queue
          .then(() => ask(query))
          .catch((error: unknown) => {
            if (!signal.aborted) this.state.value = { attempt: { failed: messageOf(error) }, frame: 0, setting };
          });
      },
    };
    this.session.ask((from) => [from, "stay", 0]);
  }

  private accept(pause: Pause, frame: number, step: number, setting: Setting | undefined): void {
    const { lens } = this;
    const { instruction, range } = pause.stack[frame] ?? {};
    const name = lens.result.peek()?.summary.files[range?.file ?? -1]?.name;
    this.stop.at = pause.stop;
    batch(() => {
      this.state.value = { attempt: { done: pause }, frame, setting };
      if (!this.isAsked) return;
      lens.select(instruction === undefined ? undefined : { kind: "instruction", step, instruction });
      if (name !== undefined) lens.shownFile.value = name;
    });
  }
}
