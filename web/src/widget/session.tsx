// A widget from the moment it nears the viewport until it leaves the page.

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { render } from "preact";

import type { InputFile, Request } from "../client";
import { messageOf } from "../client/crash";
import { Lens } from "../views";
import { stepNamed } from "../views/steps";
import type { Attributes } from "./element";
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

  private readonly sourceProblem = signal<string>();
  private readonly stepProblem = signal<string>();
  readonly problems = computed(() =>
    [...this.settings.value.problems, this.sourceProblem.value, this.stepProblem.value].filter(
      (problem) => problem !== undefined,
    ),
  );

  private readonly frame = Object.assign(document.createElement("div"), { className: "sl-frame" });
  private readonly cleanups: (() => void)[];
  private origin: { text: string | undefined; src: string | undefined; stop: AbortController } | undefined;

  constructor(
    private readonly root: ShadowRoot,
    private readonly emit: Emit,
  ) {
    this.lens.checking.value = false;
    this.cleanups = [this.keepFormat(), this.keepCompiled(), this.keepStep(), ...this.keepReporting()];
    if (!root.adoptedStyleSheets.includes(STYLE)) root.adoptedStyleSheets = [...root.adoptedStyleSheets, STYLE];
    root.replaceChildren(this.frame);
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
    render(<Viewer session={this} host={this.root.host} />, this.frame);
  }

  edit(source: string): void {
    this.restore(source);
    this.emit("shaderlens-edit", { source });
  }

  restore(text: string): void {
    this.draft.value = text;
  }

  revert(): void {
    this.draft.value = undefined;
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
    this.revert();
    this.sourceProblem.value = undefined;
    this.given.value = src === undefined ? { text: text ?? "" } : undefined;
    if (src === undefined) return;
    this.lens.reset();
    fetchContent(src, stop.signal).then(
      (content) => stop.signal.aborted || (this.given.value = content),
      (error: unknown) =>
        stop.signal.aborted || (this.sourceProblem.value = `\`${src}\` could not be loaded: ${messageOf(error)}.`),
    );
  }

  private keepCompiled(): () => void {
    const optionsText = computed(() => JSON.stringify(this.settings.value.options));
    return effect(() => {
      const [name, given, text] = [this.name.value, this.given.value, this.text.value];
      const request: Request = {
        inputs: [text === undefined ? { name, ...given } : { name, text }],
        options: JSON.parse(optionsText.value) as Request["options"],
      };
      if (given) untracked(() => this.lens.setRequest(request));
    });
  }

  /** Shows the step that the page asks for once it exists, and from then on leaves the choice to the reader. */
  private keepStep(): () => void {
    const { lens } = this;
    const [step, passes] = [
      computed(() => this.attributes.value.step?.trim()),
      computed(() => this.settings.value.options.passes),
    ];
    const wish = computed(() => ({ step: step.value, passes: passes.value, given: this.given.value }));
    let granted: unknown;
    return effect(() => {
      const [wanted, steps] = [wish.value, lens.steps.value];
      if (wanted === granted || lens.status.value.kind !== "ready") return;
      granted = wanted;
      const index = wanted.step ? stepNamed(steps, wanted.step) : undefined;
      this.stepProblem.value =
        wanted.step && index === undefined ? `\`step\` cannot be \`${wanted.step}\`: no such pass ran.` : undefined;
      lens.selectStep(index);
    });
  }

  private keepFormat(): () => void {
    return computed(() => this.settings.value.format).subscribe((format) => (this.lens.format.value = format));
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
