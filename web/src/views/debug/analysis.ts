// The sanitizer and the profiler, which run by themselves after each pause in typing.

import { computed, effect, signal } from "@preact/signals";

import type { Attempt, Finding, Findings, Profile, RemoteCompilation } from "../../client";
import { messageOf } from "../../client/crash";
import type { Size } from "../../player/gpu";
import type { Lens } from "../lens";
import { type Setting, settingOf, SMALL_SIZE } from "../preview/inputs";
import type { Twin } from "../twin";

/** Every step is profiled, so at fewer pixels than one is sanitized at. */
const PROFILE_SIZE: Size = [64, 36];
/** The gutter is what the user sees first. */
const DELAYS_MS = { profile: 500, findings: 800, steps: 1400 };

const NO_BUFFERS = "it reads buffers, and the preview is not running on a GPU";

interface Outcome<T> {
  of: RemoteCompilation;
  step: number;
  attempt: Attempt<T>;
  setting?: Setting;
}

type Job<T> = (twin: RemoteCompilation, setting: Setting, options: JobOptions) => Promise<Attempt<T>>;
interface JobOptions {
  signal: AbortSignal;
  onShare: (share: number) => void;
}

export class Analysis {
  readonly isOn = signal(false);
  /** From 0 to 1 while the sanitizer runs. */
  readonly progress = signal<number>();

  private readonly sanitized = signal<Outcome<Findings>>();
  private readonly profiled = signal<Outcome<Profile>>();
  private readonly stepCosts = signal<Outcome<ReadonlyMap<number, number>>>();
  private readonly picked = signal<Finding>();
  private readonly repeats = signal(0);
  private readonly answered: Partial<Record<keyof typeof DELAYS_MS, unknown[]>> = {};

  /** Each is of the result that is shown, or else missing. */
  readonly findings = computed(() => this.fresh(this.sanitized.value));
  readonly profile = computed(() =>
    this.profiled.value?.step === this.lens.step.value ? this.fresh(this.profiled.value) : undefined,
  );
  /** The executed cost of one invocation, at lowering and after each step that changed anything. */
  readonly executed = computed(() => doneIn(this.fresh(this.stepCosts.value)));
  readonly list = computed(() => doneIn(this.findings.value)?.findings ?? []);
  /** The finding whose pixels the preview paints. */
  readonly shown = computed(() => this.list.value.find((finding) => finding === this.picked.value));

  constructor(
    private readonly lens: Lens,
    private readonly twin: Twin,
  ) {}

  start(): (() => void)[] {
    return [
      effect(() => {
        const step = this.lens.step.value;
        const job: Job<Profile> = (twin, { inputs }, options) => twin.call("profile", [step, inputs], options);
        return this.schedule("profile", step, job, (outcome) => (this.profiled.value = outcome));
      }),
      effect(() => {
        const job: Job<Findings> = (twin, { inputs }, options) => twin.call("sanitize", [inputs], options);
        return this.schedule("findings", 0, job, (outcome) => this.acceptFindings(outcome));
      }),
      effect(() => this.schedule("steps", 0, costOfEachStep, (outcome) => (this.stepCosts.value = outcome))),
    ];
  }

  /** Looks again, at the moment that the clock has come to. */
  repeat(): void {
    this.isOn.value = true;
    this.repeats.value++;
  }

  show(finding: Finding | undefined): void {
    this.picked.value = finding;
    if (finding) this.goToMoment();
  }

  /** Stops the clock at the time that was sanitized, so that the preview shows what was found. */
  goToMoment(): void {
    const { scene } = this.lens;
    const { moment, readsBuffers } = this.findings.peek()?.setting ?? {};
    if (moment && !readsBuffers) scene.time.value = moment.time;
    scene.playing.value = false;
  }

  /** The same finding stays shown when it is found again. */
  private acceptFindings(outcome: Outcome<Findings>): void {
    const { kind, message } = this.shown.peek() ?? {};
    const isSame = (other: Finding): boolean =>
      other.kind === kind && other.message.range?.from === message?.range?.from;
    this.picked.value = doneIn(outcome)?.findings.find(isSame);
    this.sanitized.value = outcome;
  }

  private fresh<T>(outcome: Outcome<T> | undefined): Outcome<T> | undefined {
    return outcome?.of === this.lens.result.value ? outcome : undefined;
  }

  private schedule<T>(
    kind: keyof typeof DELAYS_MS,
    step: number,
    job: Job<T>,
    receive: (outcome: Outcome<T>) => unknown,
  ): (() => void) | undefined {
    const { lens } = this;
    const of = lens.result.value;
    if (!of || !this.isOn.value || lens.isCompiling.value) return undefined;
    const question = [of, step, ...lens.scene.settings(), lens.project.others.value, this.repeats.value];
    // An edit that does not compile leaves the result, and so the answer, as it was.
    const answered = this.answered[kind];
    if (answered?.length === question.length && answered.every((it, at) => it === question[at])) return undefined;
    const stop = new AbortController();
    const report = (share: number | undefined): void => void (kind === "findings" && (this.progress.value = share));

    const run = async (): Promise<Outcome<T>> => {
      report(0);
      const twin = await this.twin.of(of);
      if (of.request.pass?.feeds.some((feed) => feed.kind === "cube-buffer"))
        return { of, step, attempt: { failed: "it reads Cube A, which is too large to copy after each edit" } };
      const setting = await settingOf(lens, twin, kind === "findings" ? SMALL_SIZE : PROFILE_SIZE, kind === "findings");
      if (setting.lacksBuffers) return { of, step, attempt: { failed: NO_BUFFERS } };
      const onShare = (share: number): void => void (stop.signal.aborted || report(share));
      return { of, step, setting, attempt: await job(twin, setting, { signal: stop.signal, onShare }) };
    };
    const timer = setTimeout(() => {
      void run()
        .catch((error: unknown): Outcome<T> => ({ of, step, attempt: { failed: messageOf(error) } }))
        .then((outcome) => {
          if (stop.signal.aborted) return;
          report(undefined);
          this.answered[kind] = question;
          receive(outcome);
        });
    }, DELAYS_MS[kind]);
    return () => {
      clearTimeout(timer);
      stop.abort();
      report(undefined);
    };
  }
}

export function doneIn<T>(outcome: { attempt: Attempt<T> } | undefined): T | undefined {
  return outcome && "done" in outcome.attempt ? outcome.attempt.done : undefined;
}

const costOfEachStep: Job<ReadonlyMap<number, number>> = async (twin, { inputs, readsBuffers }, options) => {
  if (readsBuffers) return { failed: "each step would have to run at the size of its buffers" };
  const costs = new Map<number, number>();
  for (const [step, { changed, phase }] of twin.summary.steps.entries()) {
    // The target's steps change what the inputs are called.
    if (step > 0 && (!changed || phase === "target")) continue;
    const attempt = await twin.call("profile", [step, inputs], options);
    if ("failed" in attempt) return attempt;
    costs.set(step, attempt.done.cost);
  }
  return { done: costs };
};
