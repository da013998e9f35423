// The box that a widget keeps in its page. It has its final size before the viewer loads, so that nothing moves.

// A constructed sheet, unlike a <style>, is allowed under any Content-Security-Policy.
const SHELL_STYLE = new CSSStyleSheet();

// A container has no width of its own. The track offers one to a parent that asks, and lets it shrink to any other.
SHELL_STYLE.replaceSync(`
:host { display: grid; grid-template-columns: minmax(0, 1fr); margin-block: 1em }
:host([hidden]) { display: none }
.sl-shell { container-type: inline-size; contain-intrinsic-inline-size: 960px }
.sl-box {
  --sl-text-height: calc(var(--sl-lines) * 1.6 * var(--shaderlens-code-size, 12.5px) + 84px);
  --sl-source-height: clamp(150px, var(--sl-text-height), var(--shaderlens-height, 340px));
  height: calc(var(--sl-source-height) + var(--shaderlens-height, 340px) + 52px);
}
@container (width >= 780px) {
  .sl-box { height: calc(var(--shaderlens-height, clamp(340px, var(--sl-text-height), 520px)) + 32px) }
}
.sl-box:has(> slot) { overflow: auto }
@media print { .sl-box:has(> slot) { height: auto } }
`);

/** The height of a source that is still to be fetched. */
const USUAL_LINES = 16;

const div = (className: string): HTMLElement => Object.assign(document.createElement("div"), { className });

export class Shell {
  private readonly box = div("sl-box");
  private readonly container = div("sl-shell");

  constructor(private readonly root: ShadowRoot) {
    root.adoptedStyleSheets = [SHELL_STYLE];
    this.container.append(this.box);
    this.show();
  }

  fit(source: string | undefined): void {
    this.box.style.setProperty("--sl-lines", String(source?.split("\n").length ?? USUAL_LINES));
  }

  /** Shows the viewer, or without one the element's children in the room that it will take. */
  show(content: Node = document.createElement("slot")): void {
    this.box.replaceChildren(content);
    this.root.replaceChildren(this.container);
  }

  /** Shows the children at their own size, and keeps the place that a link led to where it is. */
  giveUp(...notes: Node[]): void {
    const target = document.querySelector(":target");
    const top = target?.getBoundingClientRect().top ?? NaN;
    this.root.replaceChildren(document.createElement("slot"), ...notes);
    if (target && top > -1 && top < innerHeight)
      scrollBy({ top: target.getBoundingClientRect().top - top, behavior: "instant" });
  }
}
