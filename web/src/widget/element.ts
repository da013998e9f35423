import { ATTRIBUTES, type Attributes } from "./attributes.js";
import type { Emit } from "./events.js";
import type { Session } from "./session.js";
import { Shell } from "./shell.js";
import { sourceIn } from "./source.js";

const NEAR_VIEWPORT = "400px";

/** The playground is beside this script, unless a bundler has moved the script. */
function playgroundBesideScript(): string | undefined {
  return /^(.*\/)widget\.js(\?|$)/.exec(import.meta.url)?.[1];
}

/** `<shader-lens>`. It shows its children until it nears the viewport and the viewer has loaded. */
export class ShaderLensElement extends HTMLElement {
  static readonly observedAttributes: readonly string[] = ATTRIBUTES;

  readonly #root = this.attachShadow({ mode: "open" });
  readonly #shell = new Shell(this.#root);
  readonly #nearness = new IntersectionObserver(
    (entries) => {
      if (entries.at(-1)?.isIntersecting) void this.#start();
    },
    { rootMargin: NEAR_VIEWPORT },
  );
  readonly #children = new MutationObserver(() => this.#update());
  #session: Session | undefined;
  #assigned: string | undefined;
  /** What the reader typed, and over which source, so that it survives a move to another place in the page. */
  #draft: { over: string | undefined; text: string } | undefined;

  constructor() {
    super();
    // Frameworks may set the property before the element is defined.
    if (Object.hasOwn(this, "source")) {
      const { source } = this;
      Reflect.deleteProperty(this, "source");
      this.source = source;
    }
  }

  /** The text in the editor. Setting it overrides the children and `src`. */
  get source(): string {
    return this.#session?.text.peek() ?? this.#givenSource() ?? "";
  }

  set source(text: string) {
    this.#assigned = text;
    this.#update();
    this.#session?.revert();
  }

  connectedCallback(): void {
    this.#children.observe(this, { childList: true, characterData: true, subtree: true });
    if (this.#session) return;
    this.#update();
    this.#nearness.observe(this);
  }

  disconnectedCallback(): void {
    this.#nearness.disconnect();
    this.#children.disconnect();
    // An element that is only being moved is back by then.
    queueMicrotask(() => this.isConnected || this.#stop());
  }

  attributeChangedCallback(name: string): void {
    if (name === "src") this.#assigned = undefined;
    this.#update();
  }

  #givenSource(): string | undefined {
    return this.#assigned ?? (this.hasAttribute("src") ? undefined : sourceIn(this.children));
  }

  readonly #emit: Emit = (type, detail) => {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  };

  async #start(): Promise<void> {
    this.#nearness.disconnect();
    try {
      const { Session } = await import("./session.js");
      if (!this.isConnected || this.#session) return;
      this.#session = new Session(this.#root, this.#emit, () => this.#fallBack());
      this.#shell.show(this.#session.frame);
    } catch (error) {
      const message = `The shader viewer could not be loaded: ${String(error)}`;
      this.#shell.giveUp(Object.assign(document.createElement("small"), { role: "alert", textContent: message }));
      return this.#emit("shaderlens-error", { message });
    }
    this.#update();
    if (this.#draft && this.#draft.over === this.#givenSource()) this.#session.restore(this.#draft.text);
  }

  #update(): void {
    const source = this.#givenSource();
    this.#shell.fit(source ?? sourceIn(this.children));
    if (!this.#session) return;
    const attributes: Attributes = { playground: playgroundBesideScript() };
    for (const name of ATTRIBUTES) attributes[name] = this.getAttribute(name) ?? attributes[name];
    this.#session.update(attributes, source);
  }

  #stop(): void {
    if (!this.#session) return;
    const text = this.#session.draft.peek();
    this.#draft = text === undefined ? undefined : { over: this.#givenSource(), text };
    this.#session.dispose();
    this.#session = undefined;
    this.#shell.show();
  }

  #fallBack(): void {
    this.#stop();
    this.#shell.giveUp();
  }
}
