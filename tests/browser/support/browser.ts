import { existsSync } from "node:fs";
import path from "node:path";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";
import { onTestFinished } from "vitest";
import { afterFile } from "./cleanup";

const SOFTWARE_GPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];
const NO_BACKGROUND_TRAFFIC = ["--disable-quic", "--disable-background-networking", "--disable-component-update"];
const ACTION_TIMEOUT_MS = 60_000;

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found =
    process.env.CHROMIUM ?? names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(existsSync);
  if (!found) throw new Error("Chromium is not on PATH: install it, or set CHROMIUM to its path");
  return found;
}

let launched: Promise<Browser> | undefined;

/** The one Chromium of the current test file. */
export function browser(): Promise<Browser> {
  if (!launched) {
    const launching = chromium.launch({
      executablePath: findChromium(),
      args: [...SOFTWARE_GPU, ...NO_BACKGROUND_TRAFFIC],
    });
    launched = launching;
    afterFile(async () => {
      launched = undefined;
      await (await launching).close();
    });
  }
  return launched;
}

/** A page, with the uncaught exceptions and console errors that it has had. */
export type TestPage = Page & { errors: string[] };

/** Opens a page with a profile of its own, until the current test ends. Without `url`, it stays blank. */
export async function openPage(url?: string, options: BrowserContextOptions = {}): Promise<TestPage> {
  const context = await (await browser()).newContext({ viewport: { width: 1440, height: 900 }, ...options });
  onTestFinished(() => context.close());
  context.setDefaultTimeout(ACTION_TIMEOUT_MS);
  const page = Object.assign(await context.newPage(), { errors: [] as string[] });
  page.on("pageerror", (error) => page.errors.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error") page.errors.push(message.text());
  });
  if (url) await page.goto(url);
  return page;
}
