import { readFile } from "node:fs/promises";
import path from "node:path";
import { expect, test } from "vitest";

import { linkFragment } from "../../../web/src/share/link";
import { SITE } from "../support";
import { blankPlayground, type Playground, siteUrl, snapshotOf, textOf, toy } from "./playground";

const SHADER = toy("float unused; unused = tan(pixel.y);\ncolour = vec4(tanh(pixel.x));");
const PASSES = "promote-variables,number-values,remove-dead-code";

/** Runs a function at the start of every compiler worker. */
async function inWorkers<T>(app: Playground, prepare: (argument: T) => void, argument: T): Promise<void> {
  await app.page.route("**/worker-*.js", async (route) => {
    const script = await readFile(path.join(SITE, "assets", path.basename(route.request().url())), "utf8");
    await route.fulfill({
      contentType: "text/javascript",
      body: `(${prepare.toString()})(${JSON.stringify(argument)});\n${script}`,
    });
  });
}

/** Makes one pass trap or spin, inside the wasm's call to the clock. */
function breakPass({ pass, how }: { pass: string; how: "panic" | "hang" }): void {
  const [post, now] = [Reflect.get(MessagePort.prototype, "postMessage"), performance.now.bind(performance)];
  let running: string | undefined;
  MessagePort.prototype.postMessage = function (this: MessagePort, position: { pass: string }) {
    running = position.pass;
    post.call(this, position);
  };
  performance.now = () => {
    if (running === pass && how === "panic") throw new WebAssembly.RuntimeError("unreachable");
    while (running === pass) now();
    return now();
  };
}

async function openBroken(how: "panic" | "hang"): Promise<Playground> {
  const app = await blankPlayground();
  await inWorkers(app, breakPass, { pass: "number-values", how });
  await app.page.clock.install();
  await app.page.goto((await siteUrl()) + (await linkFragment(snapshotOf(SHADER, { passes: PASSES }))));
  return app;
}

test("the editor works before the wasm arrives, and a failed download is tried again", async () => {
  const app = await blankPlayground();
  let arrive = (): void => undefined;
  const arrival = new Promise<void>((resolve) => (arrive = resolve));
  await app.page.route("**/*.wasm", (route) => arrival.then(() => route.abort()), { times: 1 });
  await app.page.goto(await siteUrl());
  await app.paste(SHADER);
  await app.page.keyboard.type("// typed early");
  await textOf(app.source).toContain("// typed early");
  await textOf(app.status).toBe("Loading the compiler…");
  arrive();
  await textOf(app.problems).toContain("could not be loaded");
  await app.button("Try again").click();
  await textOf(app.output).toContain("tanh(");
  await app.preset("port");
});

test("an internal error names its pass, keeps the text and the steps before, and links to itself", async () => {
  const app = await openBroken("panic");
  await textOf(app.problems).toContain("Internal error in number-values. The compiler was restarted");
  await textOf(app.page.locator(".sl-step .sl-step-name")).toBe("lower\npromote-variables");
  await textOf(app.ir).toContain("tan(");
  await textOf(app.source).toContain("tanh(pixel.x)");
  const link = await app.page.getByRole("link", { name: "A link that reproduces it" }).getAttribute("href");

  await app.preset("none");
  await textOf(app.problems).toBe("");
  await app.page.goto("about:blank");
  await app.page.goto(link ?? "");
  await textOf(app.problems).toContain("Internal error in number-values");
});

test("a long job shows progress, lets the user type, is cancelled, and in the end counts as hung", async () => {
  const app = await openBroken("hang");
  await textOf(app.status).toContain("Compiling: number-values");
  await app.button("Cancel").click();
  await textOf(app.status).toContain("Cancelled");
  await app.button("Compile again").click();
  await textOf(app.status).toContain("Compiling: number-values");
  await app.page.clock.fastForward(31_000);
  await textOf(app.problems).toContain("The compiler stopped answering in number-values");

  await app.source.press("ControlOrMeta+End");
  await app.page.keyboard.type("// still typing");
  await textOf(app.source).toContain("// still typing");
  await app.page.getByRole("radio", { name: "none" }).click();
  await textOf(app.status).toMatch(/^Shadertoy · cost \d/);
});

/** Gives a worker's wasm memory a global name. */
function exposeMemory(): void {
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct(Instance, [module, imports]: [WebAssembly.Module, WebAssembly.Imports]) {
      const instance = new Instance(module, imports);
      Object.assign(self, { memory: instance.exports.memory });
      return instance;
    },
  });
}

test("a thousand recompiles leave the wasm memory flat", { timeout: 600_000 }, async () => {
  const app = await blankPlayground({ viewport: { width: 1000, height: 500 } });
  await inWorkers(app, exposeMemory, null);
  // The comment makes each compilation big enough that one leak in ten would show.
  await app.visit(
    await linkFragment(
      snapshotOf(`${toy("colour = vec4(pixel.x + 0.5);")}${"\n".repeat(200)}/*${"padding ".repeat(2000)}*/`, {
        passes: PASSES,
      }),
    ),
  );
  await app.clickOn(app.source, "0.5");
  const retype = (from: number, to: number): Promise<void> =>
    app.page.evaluate(
      async ([from, to]) => {
        const [source, output] = [".sl-source", ".sl-output"].map((name) =>
          document.querySelector(`${name} .cm-content`),
        ) as [Element, Element];
        const press = (key: string) => source.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        for (let edit = from; edit < to; edit++) {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/plain", String(1 + (edit % 9)));
          press("Backspace");
          source.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
          while (!output.textContent.includes(`${1 + (edit % 9)}.5`)) await new Promise((done) => setTimeout(done));
        }
      },
      [from, to] as const,
    );
  const [worker] = app.page.workers();
  const bytes = async () =>
    worker?.evaluate(() => (self as unknown as { memory: WebAssembly.Memory }).memory.buffer.byteLength);
  await textOf(app.output).toContain("0.5");
  await retype(0, 50);
  const warm = (await bytes()) ?? NaN;
  await retype(50, 1050);
  expect(((await bytes()) ?? NaN) - warm).toBeLessThanOrEqual(256 * 1024);
});
