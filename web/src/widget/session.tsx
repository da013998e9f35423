// A widget from the moment it nears the viewport until it leaves the page.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { render } from "preact";

import type { InputFile, ReadProject, Request } from "../client";
import { messageOf } from "../client/crash";
import { restorePreview } from "../share/preview";
import type { View } from "../share/view";
import { Lens } from "../views";
import { mayBeExport } from "../views/project";
import { type Attributes, VIEW_ATTRIBUTES } from "./attributes";
import type { Emit } from "./events";
import { settingsOf } from "./settings";
import { borrowClient } from "./shared-client";
import { Viewer } from "./Viewer";
import css from "./widget.css?inline";

const STYLE = new CSSStyleSheet();
STYLE.replaceSync(css);

type Content = Omit<InputFile, "name">;

async function fetchContent(url: string, signal: AbortSignal): Promise<Content> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`status ${response.status}`);
  const bytes = new Uint8Array(await response.arrayBuffer());
  return bytes.includes(0) ? { bytes } : { text: new TextDecoder().decode(bytes) };
}

export class Session {
  private readonly loan = borrowClient();
  readonly lens = new Lens({ client: this.loan.client });

  private readonly attributes = signal<Attributes>({});
  readonly settings = computed(() => settingsOf(this.attributes.value));
  readonly name = computed(
    () =>
      this.attributes.value.name ??
      /[^/]+$/.exec(this.attributes.value.src?.replace(/[?#].*/, "") ?? "")?.[0] ??
      "shader",
  );
  /** What the page gave, once it is there. */
  readonly given = signal<Content>();
  /** What the reader has made of it. */
  readonly draft = signal<string>();
  readonly text = computed(() => this.draft.value ?? this.given.value?.text);
  /** What a Shadertoy export holds, with the reader's edits to its tabs. */
  readonly project = signal<ReadProject>();
  private exported: ReadProject | undefined;
  readonly isEdited = computed(() => this.draft.value !== undefined || this.project.value !== this.exported);

  private readonly sourceProblem = signal<string>();
  /** Only of steps that the page asked for: the reader's own may well be gone after an edit. */
  private readonly stepProblems = computed(() =>
    (["step", "base"] as const).map((field) => {
      const missing = this.lens.missingSteps.value[field];
      const isAsked = missing !== undefined && missing === this.settings.value.view[field];
      return isAsked ? `\`${VIEW_ATTRIBUTES[field]}\` cannot be \`${missing}\`: no such pass ran.` : undefined;
    }),
  );
  readonly problems = computed(() =>
    [...this.settings.value.problems, this.sourceProblem.value, ...this.stepProblems.value].filter(
      (problem) => problem !== undefined,
    ),
  );

  readonly frame = Object.assign(document.createElement("div"), { className: "sl-frame" });
  private readonly cleanups: (() => void)[];
  private origin: { text: string | undefined; src: string | undefined; stop: AbortController } | undefined;

  constructor(
    private readonly root: ShadowRoot,
    private readonly emit: Emit,
    fallBack: () => void,
  ) {
    this.lens.checking.value = false;
    this.cleanups = [this.keepCompiled(), ...this.keepView(), this.watchForExcerpt(fallBack), ...this.keepReporting()];
    if (!root.adoptedStyleSheets.includes(STYLE)) root.adoptedStyleSheets = [...root.adoptedStyleSheets, STYLE];
    // From outside, a key seems to be pressed on no text field, and would set off the site's shortcuts.
    for (const type of ["keydown", "keypress", "keyup"])
      this.frame.addEventListener(type, (event) => event.stopPropagation());
  }

  update(attributes: Attributes, text: string | undefined): void {
    const src = text === undefined ? attributes.src : undefined;
    batch(() => {
      this.attributes.value = attributes;
      if (!this.origin || this.origin.text !== text || this.origin.src !== src) this.open(text, src);
    });
    // Not before the batch has started any compilation that it calls for: a step is looked up in the new result.
    this.lens.lookUpSteps();
    render(<Viewer session={this} host={this.root.host} />, this.frame);
  }

  edit(source: string): void {
    this.restore(source);
    this.emit("shaderlens-edit", { source });
  }

  /** The name of Common is `prelude`. */
  editTab(name: string, source: string): void {
    const project = this.project.peek();
    if (!project) return;
    const files = project.files.map(([file, text]): [string, string] => [file, file === name ? source : text]);
    this.project.value = { ...project, files, common: name === "prelude" ? source : project.common };
    this.emit("shaderlens-edit", { source });
  }

  restore(text: string): void {
    this.draft.value = text;
  }

  /** The reader's way back to the page's source. */
  reset(): void {
    this.revert();
    this.emit("shaderlens-edit", { source: this.text.peek() ?? "" });
  }

  revert(): void {
    this.draft.value = undefined;
    this.project.value = this.exported;
  }

  dispose(): void {
    this.origin?.stop.abort();
    for (const cleanup of this.cleanups) cleanup();
    render(null, this.frame);
    this.lens.dispose();
    this.loan.release();
  }

  private open(text: string | undefined, src: string | undefined): void {
    this.origin?.stop.abort();
    const { stop } = (this.origin = { text, src, stop: new AbortController() });
    this.exported = undefined;
    this.revert();
    this.sourceProblem.value = undefined;
    this.given.value = src === undefined ? { text: text ?? "" } : undefined;
    if (src === undefined) return;
    this.lens.reset();
    this.lens.show(this.settings.peek().view);
    this.load(src, stop.signal).catch((error: unknown) => {
      if (!stop.signal.aborted) this.sourceProblem.value = `\`${src}\` could not be loaded: ${messageOf(error)}.`;
    });
  }

  private async load(src: string, signal: AbortSignal): Promise<void> {
    const content = await fetchContent(src, signal);
    const isExport = mayBeExport(content.text ?? "");
    const [project] = isExport ? await this.loan.client.readProjects([{ name: this.name.peek(), ...content }]) : [];
    if (signal.aborted) return;
    batch(() => {
      this.project.value = this.exported = project;
      this.given.value = content;
    });
  }

  private keepCompiled(): () => void {
    const optionsText = computed(() => JSON.stringify(this.settings.value.options));
    return effect(() => {
      const [name, given, text] = [this.name.value, this.given.value, this.text.value];
      const [options, project] = [JSON.parse(optionsText.value) as Request["options"], this.project.value];
      const request: Request = project
        ? {
            inputs: project.files.map(([name, text]) => ({ name, text })),
            options: { ...options, prelude: project.common },
          }
        : { inputs: [text === undefined ? { name, ...given } : { name, text }], options };
      if (given) untracked(() => this.lens.setRequest(request, project?.passes));
    });
  }

  /** Shows each part of the view that the page asks for when that changes, and otherwise leaves it to the reader. */
  private keepView(): (() => void)[] {
    const { lens } = this;
    const follow = (part: (view: View) => unknown, show: (view: View) => unknown): (() => void) =>
      computed(() => JSON.stringify(part(this.settings.value.view))).subscribe(() => show(this.settings.peek().view));
    return [
      follow(
        ({ format }) => format,
        ({ format = "wgsl" }) => (lens.format.value = format),
      ),
      follow(
        ({ functionName }) => functionName,
        ({ functionName }) => (lens.functionName.value = functionName),
      ),
      follow(
        ({ graphFunction }) => graphFunction,
        ({ graphFunction }) => (lens.graphFunction.value = graphFunction),
      ),
      follow(
        ({ pass }) => pass,
        ({ pass }) => (lens.pass.value = pass),
      ),
      follow(
        (view) => view.debugger,
        (view) => lens.debugger.restore(view.debugger),
      ),
      follow(
        ({ preview }) => preview,
        ({ preview }) => restorePreview(lens.scene, preview),
      ),
      follow(
        ({ step, base, selection }) => [
          step,
          base,
          selection,
          this.settings.value.options.passes,
          this.given.value?.text,
        ],
        (view) => lens.pick(view),
      ),
    ];
  }

  /** With `fallback`, a source that has errors as the page gave it is left as the page's own code block. */
  private watchForExcerpt(fallBack: () => void): () => void {
    const { lens } = this;
    let isFirst = true;
    return lens.latest.subscribe((compilation) => {
      if (!compilation || !isFirst) return;
      isFirst = false;
      const isRefused = compilation.summary.diagnostics.some(({ severity, range }) => severity === "error" && range);
      if (isRefused && this.settings.peek().fallsBack && this.draft.peek() === undefined) queueMicrotask(fallBack);
    });
  }

  private keepReporting(): (() => void)[] {
    const { lens } = this;
    // Later, so that a listener which changes the widget does not do so in the middle of an update.
    const emit: Emit = (type, detail) => queueMicrotask(() => this.emit(type, detail));
    const shown = computed(
      () => lens.steps.value[lens.step.value] && `${lens.step.value} ${lens.steps.value[lens.step.value]?.pass}`,
    );
    return [
      lens.latest.subscribe(
        (compilation) => compilation && emit("shaderlens-compile", structuredClone(compilation.summary)),
      ),
      shown.subscribe(() => {
        const pass = lens.steps.value[lens.step.value]?.pass;
        if (pass) emit("shaderlens-step", { step: lens.step.value, pass });
      }),
      lens.status.subscribe(
        (status) => status.kind === "crashed" && emit("shaderlens-error", { message: status.message }),
      ),
      computed(() => this.problems.value.join("\n")).subscribe(
        (message) => message && emit("shaderlens-error", { message }),
      ),
    ];
  }
}
