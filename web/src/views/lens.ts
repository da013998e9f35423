// The state that all views of one shader share. Nothing here is global, so a page can hold any number of lenses.

import { batch, computed, effect, type ReadonlySignal, type Signal, signal, untracked } from "@preact/signals";

import type {
  Catalog,
  Check,
  Client,
  Format,
  Highlight,
  Message,
  Options,
  ProjectPass,
  Range,
  RemoteCompilation,
  Request,
  Selection,
  Step,
} from "../client";
import { CompilerCrash } from "../client";
import { messageOf } from "../client/crash";
import type { Moment } from "../player/moment";
import { hasState } from "../player/passes";
import { restorePreview, storePreview } from "../share/preview";
import type { View } from "../share/view";
import { Analysis } from "./debug/analysis";
import { Debugger } from "./debug/debugger";
import { Playback } from "./preview/playback";
import { Scene } from "./preview/scene";
import { mayListPasses, Project, requestFor } from "./project";
import { asInEditor } from "./request";
import { StepChoice } from "./step-choice";
import { nameOfStep, type StepName, stepNamed } from "./steps";
import { Twin } from "./twin";

export type Status =
  | { kind: "compiling"; pass?: string }
  | { kind: "ready" | "failed" | "cancelled" }
  /** The worker panicked, hung or did not load, and has been started again; or it refused a malformed request. */
  | { kind: "crashed"; cause: CompilerCrash["kind"] | "refused"; message: string; pass?: string | undefined };

export type StepCheck = Omit<Check, "verdict"> & Pick<Check["verdict"], "kind">;

export interface LensClients {
  client: Client;
  /** Runs the interpreter, so that typing never queues behind it. */
  background?: Client;
  /** Runs the sanitizer and the profiler. With one, they run unasked. */
  analyst?: Client;
}

/** A lone shader, or the files of a project with its passes. */
export interface Whole {
  request: Request;
  projectPasses?: ProjectPass[] | undefined;
}

/** Checks wait for a pause in typing. */
const CHECK_DELAY_MS = 600;
/** Keys that are closer together than this are typing. */
const TYPING_PAUSE_MS = 250;
/** Drawing the name of every pass would take longer than most compilations. */
const PROGRESS_INTERVAL_MS = 200;

const sameSelection = (a: Selection | undefined, b: Selection | undefined): boolean =>
  JSON.stringify(a) === JSON.stringify(b);

export class Lens {
  readonly status = signal<Status>({ kind: "compiling" });
  /** The interpreter's jobs end with the key press, and not with its result, which they would hold up. */
  readonly isCompiling = computed(() => this.status.value.kind === "compiling");
  readonly catalog = signal<Catalog>();
  /** The newest compilation, good or not. */
  readonly latest = signal<RemoteCompilation>();
  /** The newest compilation that has steps to show. */
  readonly result = signal<RemoteCompilation>();
  readonly problems = computed((): Message[] => this.latest.value?.summary.diagnostics ?? []);
  readonly steps = computed((): Step[] => this.result.value?.summary.steps ?? []);
  /** Whether the result is of an older text, and will stay so. */
  readonly stale = signal(false);
  /** Whether a result is being replaced or just was, so that another key is likely. */
  readonly isTyping = signal(false);

  /** The format that the result's last steps prepare for. */
  readonly target = computed(() => this.result.value?.request.options?.to);
  /** The preset's last step that changed anything. A graph is nothing like that, so there the target's steps count too. */
  readonly finalStep = computed((): number => {
    const isGraph = /nnef|onnx/.test(this.target.value ?? "");
    return Math.max(
      0,
      this.steps.value.findLastIndex(({ changed, phase }) => changed && (isGraph || phase !== "target")),
    );
  });
  private readonly choices = { step: new StepChoice(), base: new StepChoice() };
  /** The step that the user picked; without one, the final one is shown. */
  readonly chosenStep = this.choices.step.index;
  readonly step = computed((): number =>
    Math.max(0, Math.min(this.chosenStep.value ?? this.finalStep.value, this.steps.value.length - 1)),
  );
  /** The step to compare with; without one, the step before. */
  readonly chosenBase = this.choices.base.index;
  readonly base = computed((): number =>
    Math.max(0, Math.min(this.chosenBase.value ?? this.step.value - 1, this.steps.value.length - 1)),
  );
  /** The steps that were asked for and that a good result does not have. */
  readonly missingSteps = computed((): { step?: StepName; base?: StepName } =>
    this.result.value?.summary.ok && !this.awaitedView.value
      ? { step: this.choices.step.missing.value, base: this.choices.base.missing.value }
      : {},
  );
  /** The function that listings are limited to. */
  readonly functionName = signal<string>();
  /** The function that was picked in the graph, until a selection leads the graph elsewhere. */
  readonly graphFunction = signal<string>();
  /** The pass of a project that the user picked; without one, the last that is drawn. */
  readonly pass = signal<string>();
  readonly format = signal<Format>("wgsl");
  readonly inlineRemarks = signal<"none" | "step" | "all">("step");

  readonly selection = signal<Selection>();
  readonly selected = signal<Highlight>();
  readonly hovered = signal<Highlight>();
  /** A place that the source editor is asked to move its cursor to. */
  readonly jump = signal<{ name: string; offset: number }>();
  /** A selection that was made for the user, which the source editor should bring into sight. */
  readonly revealed = signal<{ name: string }>();
  /** A file whose tab should come forward, though the user is working elsewhere. */
  readonly shownFile = signal<string>();

  /** By step, as they come in. The verdict on the output follows the last step's. */
  readonly checks = signal<ReadonlyMap<number, StepCheck>>(new Map());
  /** The first step whose check failed. */
  readonly faultyStep = computed(
    () => [...this.checks.value].find(([step, { kind }]) => kind === "differs" && step < this.steps.value.length)?.[0],
  );
  readonly checking = signal(true);
  readonly scene = new Scene();
  readonly playback = new Playback(this);
  readonly debugger = new Debugger(this);
  readonly project: Project;
  readonly analysis: Analysis;
  /** What was last given to `setRequest`. */
  whole: Whole | undefined;

  /** A stored view, until there are steps in which to look its names up. */
  private readonly awaitedView = signal<View>();
  private readonly pointedAt = signal<Selection>();
  private readonly cleanups: (() => void)[];
  private request: Request | undefined;
  private compiledFormat: Format | undefined;
  private checkedResult: RemoteCompilation | undefined;
  private stopCompiling: (() => void) | undefined;
  private stopReading: (() => void) | undefined;
  private readonly twins: Record<"background" | "analyst", Twin>;

  constructor(private readonly clients: LensClients) {
    this.twins = { background: new Twin(clients.background), analyst: new Twin(clients.analyst) };
    this.project = new Project(clients.client);
    this.analysis = new Analysis(this, this.twins.analyst);
    this.analysis.isOn.value = clients.analyst !== undefined;
    this.cleanups = [
      this.keepHighlighted(this.selection, this.selected),
      this.keepHighlighted(this.pointedAt, this.hovered),
      effect(() => this.followTyping()),
      effect(() => this.checkSteps()),
      effect(() => this.followFormat()),
      effect(() => this.followPass()),
      this.debugger.follow(),
      ...this.analysis.start(),
    ];
  }

  /** Compiles, dropping whatever was being compiled before. With passes, the inputs are the files of them all. */
  setRequest(request: Request, projectPasses?: ProjectPass[]): void {
    this.stopReading?.();
    this.whole = { request, projectPasses };
    if (projectPasses || !mayListPasses(request)) return this.setProject(request, projectPasses ?? []);
    this.status.value = { kind: "compiling" };
    this.stopReading = this.ask(
      // The compiler says what is wrong with the header.
      () => this.clients.client.readProjects(request.inputs).catch(() => []),
      ([found]) => this.setProject(request, found?.passes.filter(({ role }) => role) ?? []),
    );
  }

  /** What the preview and the interpreter run with now. */
  moment(): Moment {
    return this.scene.moment(hasState(this.project.passes.peek()));
  }

  /** Picks what a link, a draft or a page asks for. Steps are looked up in the next result. */
  show(view: View): void {
    batch(() => {
      this.pick(view);
      this.functionName.value = view.functionName;
      this.graphFunction.value = view.graphFunction;
      this.format.value = view.format ?? "wgsl";
      this.pass.value = view.pass;
      this.debugger.restore(view.debugger);
      restorePreview(this.scene, view.preview);
    });
  }

  /** Like `show`, for only the steps and the selection. */
  pick(view: View): void {
    this.awaitedView.value = view;
    this.selection.value = view.selection?.kind === "source" ? view.selection : undefined;
  }

  /** What is picked, with steps by name. */
  view(): View {
    const [awaited, steps, selection] = [this.awaitedView.value, this.steps.value, this.selection.value];
    const named =
      selection?.kind === "instruction"
        ? { ...selection, step: nameOfStep(steps, selection.step) ?? selection.step }
        : selection;
    return {
      step: awaited ? awaited.step : this.choices.step.nameIn(steps),
      base: awaited ? awaited.base : this.choices.base.nameIn(steps),
      functionName: this.functionName.value,
      graphFunction: this.graphFunction.value,
      selection: named ?? (awaited?.selection?.kind === "instruction" ? awaited.selection : undefined),
      format: this.format.value,
      pass: this.pass.value,
      debugger: this.debugger.stored(),
      preview: storePreview(this.scene),
    };
  }

  /** Looks the awaited steps up in the result that is there, unless a newer one is on its way. */
  lookUpSteps(): void {
    if (this.result.peek() && this.status.peek().kind === "ready") batch(() => this.followView(this.steps.peek()));
  }

  retry(): void {
    if (this.whole) this.setRequest(this.whole.request, this.whole.projectPasses);
  }

  cancel(): void {
    this.stopCompiling?.();
    this.status.value = { kind: "cancelled" };
    this.stale.value = true;
  }

  /** Forgets the results and what was picked in them, before an unrelated shader is compiled. */
  reset(): void {
    this.stopReading?.();
    this.request = this.whole = undefined;
    batch(() => {
      this.forgetResults();
      this.pass.value = this.awaitedView.value = this.jump.value = this.revealed.value = undefined;
      this.project.update({ inputs: [] }, [], undefined);
      this.playback.dispose();
      this.scene.reset();
    });
  }

  /** Going to the final step goes back to following it, so that an edit does not leave the output short of the end. */
  selectStep(step: number | undefined): void {
    batch(() => {
      this.choices.step.pick(step === this.finalStep.peek() && step > 0 ? undefined : step);
      const awaited = this.awaitedView.peek();
      if (awaited) this.awaitedView.value = { ...awaited, step: this.choices.step.nameIn(this.steps.peek()) };
    });
  }

  forgetSteps(): void {
    this.selectStep(undefined);
    this.choices.base.pick(undefined);
  }

  select(selection: Selection | undefined): void {
    if (sameSelection(selection, this.selection.peek())) return;
    batch(() => {
      this.selection.value = selection;
      if (selection) this.graphFunction.value = undefined;
    });
  }

  hover(selection: Selection | undefined): void {
    if (!sameSelection(selection, this.pointedAt.peek())) this.pointedAt.value = selection;
  }

  jumpTo({ file, from }: Range): void {
    const name = this.latest.peek()?.summary.files[file]?.name;
    if (name !== undefined) this.jump.value = { name, offset: from };
  }

  /** Selects a range, and asks for it to be shown. */
  reveal({ file, from, to }: Range): void {
    this.select({ kind: "source", file, from, to });
    const name = this.result.peek()?.summary.files[file]?.name;
    if (name !== undefined) this.revealed.value = { name };
  }

  /** Compiles a result's shader again with other options. The caller disposes of it. */
  variant({ request }: Pick<RemoteCompilation, "request">, options: Options): Promise<RemoteCompilation> {
    return this.clients.client.compile({ ...request, options: { ...request.options, ...options } });
  }

  /** Runs a job and hands over its value, unless the returned function has been called by then. A failure shows in `status`. */
  ask<T>(job: (signal: AbortSignal) => Promise<T>, receive: (value: T) => unknown): () => void {
    const stop = new AbortController();
    job(stop.signal).then(
      (value) => stop.signal.aborted || receive(value),
      (error: unknown) => {
        if (!stop.signal.aborted) this.reportCrash(error);
      },
    );
    return () => {
      stop.abort();
    };
  }

  /** The same compilation in the worker that runs the interpreter. */
  interpreter(of: RemoteCompilation): Promise<RemoteCompilation> {
    return this.twins.background.of(of);
  }

  dispose(): void {
    for (const cleanup of this.cleanups) cleanup();
    this.reset();
    this.isTyping.value = false;
  }

  private forgetResults(): void {
    this.stopCompiling?.();
    this.replaceCompilations(undefined, undefined);
    this.forgetSteps();
    this.debugger.restore(undefined);
    this.functionName.value = this.graphFunction.value = this.selection.value = undefined;
  }

  private setProject(whole: Request, passes: ProjectPass[]): void {
    const pass =
      passes.find(({ name }) => name === this.pass.peek()) ?? passes.findLast(({ role }) => role !== "sound");
    const request = requestFor(whole, pass ?? passes[0]);
    batch(() => {
      const isAwaited = this.selection.peek() === this.awaitedView.peek()?.selection;
      // Another pass's result is no last good result of this one.
      if (this.request?.pass && pass && this.request.pass.name !== pass.name) this.forgetResults();
      else if (this.request && !isAwaited && !this.keepsSelection(request)) this.select(undefined);
      this.start(request);
      this.project.update(asInEditor(whole), passes, request.pass?.name);
    });
  }

  private followTyping(): (() => void) | undefined {
    if (this.isCompiling.value) return void (this.isTyping.value = this.result.peek() !== undefined);
    const timer = setTimeout(() => (this.isTyping.value = false), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }

  private followPass(): void {
    const [name, { whole, request }] = [this.pass.value, this];
    if (whole && request?.pass && name !== request.pass.name)
      untracked(() => this.setProject(whole.request, this.project.passes.value));
  }

  private start(request: Request): void {
    this.stopCompiling?.();
    this.hover(undefined);
    this.status.value = { kind: "compiling" };
    this.request = request;
    this.compiledFormat = this.format.peek();
    const stop = new AbortController();
    this.stopCompiling = () => {
      stop.abort();
    };
    const options = { ...request.options, to: request.options?.to ?? this.compiledFormat };
    void this.compile(asInEditor({ ...request, options: { ...options, trace: true } }), stop.signal);
  }

  /** The last steps are those of the output's format, so another format is another compilation. */
  private followFormat(): void {
    const [format, request] = [this.format.value, this.request];
    if (!request || format === this.compiledFormat) return;
    untracked(() => {
      const selection = this.selection.value;
      if (selection?.kind === "instruction" && this.steps.value[selection.step]?.phase === "target")
        this.select(undefined);
      this.start(request);
    });
  }

  /** A place in the source outlives a change of passes; an instruction outlives nothing. */
  private keepsSelection({ inputs, files, options }: Request): boolean {
    const old = this.request;
    const sameInputs = old?.inputs.length === inputs.length && old.inputs.every((input, at) => input === inputs[at]);
    const sameTexts = sameInputs && old.files === files && old.options?.prelude === options?.prelude;
    return sameTexts && this.selection.peek()?.kind === "source";
  }

  private async compile(request: Request, signal: AbortSignal): Promise<void> {
    try {
      this.catalog.value = this.catalog.peek() ?? (await this.clients.client.catalog());
      const compilation = await this.compileWithProgress(request, signal);
      this.accept(compilation, signal, { kind: compilation.summary.ok ? "ready" : "failed" });
    } catch (error) {
      if (signal.aborted) return;
      this.reportCrash(error);
      this.stale.value = true;
      if (error instanceof CompilerCrash && error.step) await this.salvage(request, error.step - 1, signal);
    }
  }

  private async compileWithProgress(request: Request, signal: AbortSignal): Promise<RemoteCompilation> {
    let pass: string | undefined;
    const timer = setInterval(() => {
      if (pass && !signal.aborted) this.status.value = { kind: "compiling", pass };
    }, PROGRESS_INTERVAL_MS);
    try {
      return await this.clients.client.compile(request, { signal, onProgress: (started) => (pass = started) });
    } finally {
      clearInterval(timer);
    }
  }

  /** After a pass crashed, runs the steps before it again so that they can be looked at. */
  private async salvage(request: Request, stopAfter: number, signal: AbortSignal): Promise<void> {
    const shortened = { ...request, options: { ...request.options, stopAfter } };
    const compilation = await this.clients.client.compile(shortened, { signal }).catch(() => undefined);
    if (compilation) this.accept(compilation, signal, this.status.peek());
  }

  private accept(compilation: RemoteCompilation, signal: AbortSignal, status: Status): void {
    if (signal.aborted) {
      compilation.dispose();
      return;
    }
    const { steps, ok } = compilation.summary;
    // A mistake in a rule or in the list of passes leaves only lowering, which is less use than the last good result.
    const isShown = steps.length > (ok || !this.result.peek() ? 0 : 1);
    batch(() => {
      if (isShown) this.followView(steps);
      this.replaceCompilations(compilation, isShown ? compilation : this.result.peek());
      this.stale.value = !isShown;
      this.status.value = status;
    });
  }

  /** Keeps each choice on its pass in a new result. */
  private followView(steps: Step[]): void {
    const { step, base } = untracked(() => this.view());
    const stored = this.awaitedView.peek()?.selection;
    this.awaitedView.value = undefined;
    this.choices.step.lookUp(step, steps);
    this.choices.base.lookUp(base, steps);
    if (stored?.kind !== "instruction") return;
    const at = stepNamed(steps, stored.step);
    if (at !== undefined) this.selection.value = { ...stored, step: at };
  }

  private replaceCompilations(latest: RemoteCompilation | undefined, result: RemoteCompilation | undefined): void {
    for (const old of new Set([this.latest.peek(), this.result.peek()])) if (old !== result) old?.dispose();
    for (const twin of Object.values(this.twins)) twin.keepOnly(result);
    this.latest.value = latest;
    this.result.value = result;
  }

  private reportCrash(error: unknown): void {
    if (error instanceof DOMException && error.name === "AbortError") return;
    const { kind = "refused" as const, pass } = error instanceof CompilerCrash ? error : {};
    this.status.value = { kind: "crashed", cause: kind, message: messageOf(error), pass };
  }

  private keepHighlighted(
    source: ReadonlySignal<Selection | undefined>,
    target: Signal<Highlight | undefined>,
  ): () => void {
    return effect(() => {
      const [compilation, selection, step] = [this.result.value, source.value, this.step.value];
      if (!compilation || !selection) {
        target.value = undefined;
        return undefined;
      }
      return this.ask(
        (signal) => compilation.call("highlight", [step, selection], { signal }),
        (highlight) => (target.value = highlight),
      );
    });
  }

  private checkSteps(): (() => void) | undefined {
    const result = this.result.value;
    if (result !== this.checkedResult) this.checks.value = new Map();
    this.checkedResult = result;
    if (!result || !this.checking.value || this.isCompiling.value) return undefined;
    const stop = new AbortController();
    const timer = setTimeout(() => void this.checkEach(result, stop.signal), CHECK_DELAY_MS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }

  private async checkEach(result: RemoteCompilation, signal: AbortSignal): Promise<void> {
    const { steps, checksOutput } = result.summary;
    const wanted = [...steps.keys()].filter((step) => step > 0 && steps[step]?.changed);
    if (checksOutput) wanted.push(steps.length);
    for (const step of wanted) {
      if (this.checks.peek().has(step)) continue;
      const check = await this.interpreter(result)
        .then((compilation) => compilation.call("check", [step], { signal }))
        .then(({ verdict, ...rest }): StepCheck => ({ kind: verdict.kind, ...rest }))
        .catch((error: unknown): StepCheck => ({
          kind: "notChecked",
          text: `not checked: ${messageOf(error)}`,
          details: [],
        }));
      if (signal.aborted) return;
      this.checks.value = new Map(this.checks.peek()).set(step, check);
    }
  }
}
