// The playground as a user sees it: by roles, labels and text.

import { readFile } from "node:fs/promises";
import type { BrowserContextOptions, Locator } from "playwright-core";
import { expect } from "vitest";

import type { Options } from "../../../web/src/client";
import { linkFragment } from "../../../web/src/share/link";
import { readLink } from "../../../web/src/share/read";
import type { Snapshot } from "../../../web/src/share/snapshot";
import { openPage, serve, type Site, type TestPage } from "../support";

export const PHONE = { width: 390, height: 800 };

let site: Promise<Site> | undefined;

export async function siteUrl(): Promise<string> {
  return (await (site ??= serve())).url;
}

/** A Shadertoy shader around a body, which starts on line 2. */
export function toy(body: string): string {
  return `void mainImage(out vec4 colour, in vec2 pixel) {\n${body}\n}\n`;
}

export function snapshotOf(text: string, options: Options = {}, view: Partial<Snapshot> = {}): Snapshot {
  return { request: { inputs: [{ name: "shader", text }], options }, ...view };
}

/** A page that has not gone anywhere yet. The preview stands still, which spares the software GPU. */
export async function blankPlayground(options: BrowserContextOptions = {}): Promise<Playground> {
  const permissions = ["clipboard-read", "clipboard-write"];
  return new Playground(
    await openPage(undefined, { reducedMotion: "reduce", serviceWorkers: "block", permissions, ...options }),
  );
}

/** Opens the playground, on a snapshot if there is one, and waits for its first result. */
export async function openPlayground(snapshot?: Snapshot, options?: BrowserContextOptions): Promise<Playground> {
  const playground = await blankPlayground(options);
  await playground.visit(snapshot && (await linkFragment(snapshot)));
  return playground;
}

/** Polls the text that an element shows. */
export function textOf(locator: Locator): ReturnType<typeof expect.poll<string>> {
  return expect.poll(async () => (await locator.allInnerTexts()).join("\n"));
}

export class Playground {
  constructor(readonly page: TestPage) {}

  pane(title: "Source" | "Passes" | "Details" | "Output" | "IR" | "Preview"): Locator {
    return this.page.getByRole("region", { name: `${title} pane` });
  }

  get source(): Locator {
    return this.pane("Source").locator(".cm-content:visible");
  }

  get output(): Locator {
    return this.pane("Output").locator(".cm-content");
  }

  get ir(): Locator {
    return this.pane("IR").locator(".cm-content");
  }

  get problems(): Locator {
    return this.page.getByRole("log", { name: "Problems" });
  }

  get status(): Locator {
    return this.page.locator(".pg-status");
  }

  get notices(): Locator {
    return this.page.getByRole("complementary", { name: "Notices" });
  }

  get dialog(): Locator {
    return this.page.getByRole("dialog");
  }

  get currentStep(): Locator {
    return this.page.locator(".sl-step[aria-selected=true] .sl-step-name");
  }

  /** The first row of the timeline for a pass. */
  step(pass: string): Locator {
    return this.page.locator(`.sl-step[data-pass="${pass}"]`).first();
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async tab(name: string | RegExp): Promise<void> {
    await this.page.getByRole("tab", { name, exact: true }).first().click();
  }

  async choose(label: string, option: string): Promise<void> {
    await this.page.getByRole("combobox", { name: label, exact: true }).selectOption({ label: option });
  }

  async preset(name: string): Promise<void> {
    await this.page.getByRole("radio", { name, exact: true }).click();
    await this.settled();
  }

  async example(title: string): Promise<void> {
    await this.button("Examples").click();
    await this.dialog.locator(".pg-card", { hasText: title }).click();
    await this.settled();
  }

  async visit(fragment = ""): Promise<void> {
    await this.page.goto((await siteUrl()) + fragment);
    await this.settled();
  }

  async settled(): Promise<void> {
    await this.page.locator(".pg-status:not([data-status=compiling])").waitFor({ state: "attached" });
  }

  /** Replaces the text of the editor in view. */
  async paste(text: string): Promise<void> {
    await this.source.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.source.evaluate((editor, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, text);
  }

  /** Types at the end of the editor in view. */
  async append(text: string): Promise<void> {
    await this.source.press("ControlOrMeta+End");
    await this.page.keyboard.insertText(text);
  }

  /** The playground in a second tab of the same browser. */
  async anotherTab(): Promise<Playground> {
    const other = new Playground(Object.assign(await this.page.context().newPage(), { errors: [] }));
    await other.visit();
    return other;
  }

  /** From the next visit on, the browser has neither WebGPU nor WebGL2. */
  async withoutGpu(): Promise<void> {
    await this.page.addInitScript(() => {
      Reflect.deleteProperty(Navigator.prototype, "gpu");
      for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
        const original = Reflect.get(prototype, "getContext") as (...args: unknown[]) => unknown;
        Reflect.set(prototype, "getContext", function (this: unknown, ...args: unknown[]) {
          return args[0] === "2d" ? original.apply(this, args) : null;
        });
      }
    });
  }

  /** What a share link would hold now. */
  async shared(): Promise<Snapshot> {
    await this.button("Share").click();
    const link = await this.copied("Copy link");
    await this.page.keyboard.press("Escape");
    return readLink(new URL(link).hash);
  }

  /** Moves the mouse to the first character of some text in an editor, the `nth` time that it occurs. */
  async pointAt(editor: Locator, text: string, nth = 0): Promise<void> {
    await textOf(editor).toContain(text);
    // Remarks arrive after the step that they belong to, and move the lines.
    await this.settled();
    await expect.poll(() => this.page.locator(".sl-source[aria-busy=true]").count()).toBe(0);
    const { x, y } = await editor.evaluate(
      async (element, [wanted, nth]) => {
        // The editor measures and scrolls in the frame after a change.
        await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
        const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
        const nodes: Text[] = [];
        while (walker.nextNode()) nodes.push(walker.currentNode as Text);
        let offset = element.textContent.split(wanted, nth + 1).join(wanted).length;
        const node = nodes.find(({ length }) => offset < length || void (offset -= length)) as Text;
        node.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
        const range = new Range();
        range.setStart(node, offset);
        range.setEnd(node, offset + 1);
        const { left, width, top, height } = range.getBoundingClientRect();
        return { x: left + 0.7 * width, y: top + height / 2 };
      },
      [text, nth] as const,
    );
    await this.page.mouse.move(x, y);
  }

  async clickOn(editor: Locator, text: string, nth = 0): Promise<void> {
    await this.pointAt(editor, text, nth);
    await this.page.mouse.down();
    await this.page.mouse.up();
  }

  async download(trigger: Locator): Promise<{ name: string; bytes: Buffer; text: string }> {
    // Chromium drops the eleventh download that a page starts within a second.
    await this.page.waitForTimeout(120);
    const [download] = await Promise.all([this.page.waitForEvent("download"), trigger.click()]);
    const bytes = await readFile(await download.path());
    return { name: download.suggestedFilename(), bytes, text: bytes.toString() };
  }

  async copied(label: string): Promise<string> {
    await this.button(label).click();
    await this.button("Copied").waitFor();
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** The whole output, of which the page holds only the lines in sight. */
  async wholeOutput(): Promise<string> {
    return (await this.download(this.button("Download output"))).text;
  }

  async drop(files: Record<string, string | Uint8Array>): Promise<void> {
    const contents = Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]] as const);
    const dataTransfer = await this.page.evaluateHandle((contents) => {
      const transfer = new DataTransfer();
      for (const [name, bytes] of contents) transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    }, contents);
    await this.pane("Source").dispatchEvent("drop", { dataTransfer });
  }
}
