// Pages of someone else's site that hold widgets.

import type { BrowserContextOptions, Locator, Page } from "playwright-core";
import { openPage, serve, SITE, type Site, type TestPage } from "../support";

export const ANY_ORIGIN = { "access-control-allow-origin": "*" };

export const TOY = `void mainImage(out vec4 color, in vec2 pixel) {
    float unused = sin(pixel.x);
    float level = pixel.y / iResolution.y;
    color = vec4(level, 0.25, 0.75, 1.0);
}`;

export function widget(attributes = "", source = TOY): string {
  return `<shader-lens ${attributes}><pre>${source.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</pre></shader-lens>`;
}

export interface HostOptions {
  /** Where widget.js comes from; by default, the built site on an origin of its own. */
  cdn?: Site;
  headers?: Record<string, string>;
  files?: Record<string, string>;
  context?: BrowserContextOptions;
  /** Runs before the page loads. */
  prepare?: (page: TestPage) => Promise<unknown>;
}

export async function openHost(body: string, options: HostOptions = {}): Promise<{ page: TestPage; cdn: Site }> {
  const cdn = options.cdn ?? (await serve(SITE, ANY_ORIGIN));
  const host = await serve(null, options.headers);
  const script = `<script type="module" src="${cdn.url}widget.js"></script>`;
  Object.assign(host.files, options.files, {
    "": `<!doctype html><html lang="en"><title>Host</title>${script}<main>${body}</main>`,
  });
  const page = await openPage(undefined, options.context);
  await options.prepare?.(page);
  await page.goto(host.url);
  return { page, cdn };
}

/** The text in sight of the editor with this label, or "" while there is none. */
export async function textIn(scope: Locator | Page, label: string | RegExp): Promise<string> {
  return (await scope.getByRole("textbox", { name: label, exact: true }).locator(".cm-line").allTextContents()).join(
    "\n",
  );
}

export async function replaceSource(scope: Locator | Page, text: string): Promise<void> {
  const editor = scope.getByRole("textbox", { name: /^Source of/ });
  await editor.press("ControlOrMeta+a");
  await editor.page().keyboard.insertText(text);
}

/** The pieces of the compiler that were asked for, by name and once for each request. */
export function partsAmong(requests: string[]): string[] {
  return requests.flatMap((file) => /\/(?:part-)?([a-z-]+)-[\w-]{8}\.wasm/.exec(file)?.[1] ?? []).sort();
}
