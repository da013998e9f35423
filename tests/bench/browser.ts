// The browser's part of `scripts/bench`.

import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { test } from "vitest";
import { openPlayground, snapshotOf } from "../browser/playground/playground";
import { SITE } from "../browser/support";
import { openBindings } from "../browser/support/bindings";

/** The milliseconds that each file takes natively under `opt` with the trace, by its path. */
const nativeTimes = JSON.parse(readFileSync(process.env.NATIVE_TIMES ?? "", "utf8")) as Record<string, number>;
const shaders = Object.entries(nativeTimes)
  .map(([name, native]) => ({ name, native, text: readFileSync(name, "utf8") }))
  .sort((a, b) => a.native - b.native);

const EDITS = 21;

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
const total = (values: number[]): number => values.reduce((sum, value) => sum + value, 0);
const millis = (value: number): string => `${value.toFixed(2).padStart(9)} ms`;

test("size", () => {
  const wasm = readdirSync(path.join(SITE, "assets")).filter((name) => name.endsWith(".wasm"));
  for (const file of [...wasm.map((name) => `assets/${name}`), "../wasm/shaderlens_bg.wasm", "widget.js"]) {
    console.log(
      `${file}: ${(gzipSync(readFileSync(path.join(SITE, file)), { level: 9 }).length / 1000).toFixed(1)} kB gzipped`,
    );
  }
});

test("wasm against native", async () => {
  const worker = await openBindings();
  const [, times = []] = await worker.evaluate((files) => {
    function time(file: (typeof files)[number]): number {
      const start = performance.now();
      const compilation = new shaderlens.Compilation({ inputs: [file], options: { trace: true } });
      compilation.output(undefined, "wgsl");
      compilation.free();
      return performance.now() - start;
    }
    // The first round is for the engine to optimise the wasm.
    return [1, 3].map((runs) => files.map((file) => Math.min(...Array.from({ length: runs }, () => time(file)))));
  }, shaders);
  console.log(`wasm in Chromium, against native (${shaders.length} shaders)`);
  for (const [name, of] of Object.entries({ median, total })) {
    const [wasm, native] = [of(times), of(shaders.map((shader) => shader.native))];
    console.log(
      `  ${name.padEnd(6)} ${millis(wasm)} against ${millis(native)}: ${(wasm / native).toFixed(2)} times its time`,
    );
  }
});

type Edit = Record<"toCompile" | "compile" | "toPage" | "toScreen" | "longestTask", number>;

/** Runs in the page: times from the next key until the listing is painted anew, and the longest task meanwhile. */
function watchEdit(listing: Element): { measured: Promise<Edit> } {
  const measured = new Promise<Edit>((resolve) => {
    let [pressedAt, sentAt, compiledAt] = [NaN, NaN, NaN];
    const tasks: number[] = [];
    const longTasks = new PerformanceObserver((list) =>
      tasks.push(...list.getEntries().map(({ duration }) => duration)),
    );
    longTasks.observe({ type: "longtask" });
    addEventListener("keydown", () => (pressedAt = performance.now()), { once: true, capture: true });
    const post = Reflect.get(Worker.prototype, "postMessage");
    Worker.prototype.postMessage = function (this: Worker, message: { request?: unknown }, transfer: unknown) {
      if (message.request && Number.isNaN(sentAt)) {
        sentAt = performance.now();
        this.addEventListener("message", ({ data, timeStamp }: MessageEvent<{ kind: string }>) => {
          if (data.kind === "done" && Number.isNaN(compiledAt)) compiledAt = timeStamp;
        });
      }
      Reflect.apply(post, this, [message, transfer]);
    };
    const before = listing.textContent;
    const changes = new MutationObserver(() => {
      if (listing.textContent === before) return;
      const toPage = performance.now() - compiledAt;
      changes.disconnect();
      Worker.prototype.postMessage = post;
      // A task that is queued from an animation frame runs after its paint.
      requestAnimationFrame(() =>
        setTimeout(() => {
          tasks.push(...longTasks.takeRecords().map(({ duration }) => duration));
          longTasks.disconnect();
          resolve({
            toCompile: sentAt - pressedAt,
            compile: compiledAt - sentAt,
            toPage,
            toScreen: performance.now() - compiledAt,
            longestTask: Math.max(0, ...tasks),
          });
        }),
      );
    });
    changes.observe(listing, { childList: true, characterData: true, subtree: true });
  });
  return { measured };
}

test("edit to updated IR", async () => {
  const { name, native, text } = shaders[shaders.length >> 1] ?? { name: "", native: NaN, text: "" };
  // Each key lengthens the name of a uniform, which is at the top of the listing and which no pass can remove.
  const source = `#define EDITED edited\nuniform float EDITED;\n${text.replace(/\bmainImage\b/g, "unedited")}
void mainImage(out vec4 color, in vec2 pixel) { unedited(color, pixel); color += EDITED; }`;
  const playground = await openPlayground(snapshotOf(source, {}, { panel: "ir" }));
  await playground.ir.getByText("edited").first().waitFor();
  await playground.source.press("ControlOrMeta+Home");
  await playground.source.press("End");
  const edits = [];
  while (edits.length < EDITS) {
    const watch = await playground.ir.evaluateHandle(watchEdit);
    await playground.page.keyboard.press("x");
    edits.push(await watch.evaluate(({ measured }) => measured));
  }
  const longest = Math.max(...edits.map(({ longestTask }) => longestTask));
  console.log(`Edit to updated IR, median of ${EDITS} keys (${path.basename(name)}, ${native.toFixed(2)} ms natively)`);
  console.log(`  from the key to the start of the compile ${millis(median(edits.map(({ toCompile }) => toCompile)))}`);
  console.log(`  from there until its end is heard of     ${millis(median(edits.map(({ compile }) => compile)))}`);
  console.log(`  from there to the IR in the page         ${millis(median(edits.map(({ toPage }) => toPage)))}`);
  console.log(`  from the same end to its paint           ${millis(median(edits.map(({ toScreen }) => toScreen)))}`);
  console.log(`  longest main-thread task                 ${longest > 0 ? millis(longest) : "under 50 ms"}`);
});
