// The tarball under each Vite that is supported: the API and the widget on the dev server, and the plugin.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import type * as Vite from "vite";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import manifest from "../../../web/package/package.json";
import { openPage, ROOT } from "../support";
import { temporaryFolder } from "../support/folder";
import { textIn, widget } from "../widget/host";

const FILES = {
  "package.json": '{ "type": "module", "private": true }',
  "vite.config.js": `import shaderlens from "shaderlens/vite";
    export default { plugins: [shaderlens({ includeDirs: ["library"] })], logLevel: "silent" };`,
  "index.html": `<!doctype html><script type="module" src="./api.js"></script>${widget('panes="output graph"')}`,
  "api.js": `import { compile } from "shaderlens";
    import "shaderlens/widget";
    document.body.dataset.text = (await compile("fn one() -> f32 { return 1; }")).text;`,
  "plugin.html": '<!doctype html><script type="module" src="./plugin.js"></script><pre></pre>',
  "plugin.js": `import text from "./shaders/SKY.FRAG";
    import raw from "./library/math/level.glsl?raw";
    const show = (text) => (document.querySelector("pre").textContent = text);
    show(text + raw.length);
    import.meta.hot?.accept("./shaders/SKY.FRAG", (module) => module && show(module.default + "// hot"));`,
  "shaders/SKY.FRAG":
    '\uFEFF#include "math/shade.glsl"\r\n#if 0\r\n#include "absent.glsl"\r\n#endif\r\nvoid main() { gl_FragColor = vec4(shade()); }',
  "library/math/shade.glsl": '#include "gain.glsl"\nfloat shade() { return GAIN; }',
  "library/math/gain.glsl": "// größe\nconst float GAIN = 0.375;",
  "library/math/level.glsl": "not a shader",
  "modules.js": 'import text from "./shaders/main.wesl";\nconsole.log(text);',
  "shaders/main.wesl":
    "import super::tone::level;\n@fragment fn main() -> @location(0) vec4f { return vec4f(level()); }",
  "shaders/tone.wesl": "fn level() -> f32 { return 0.625; }",
};

/** The newest is the one that builds the site. */
describe.for(["6.4.1", "7.3.1", "the checkout's"])("Vite %s", (version) => {
  const root = temporaryFolder(FILES);
  let vite: typeof Vite;

  beforeAll(async () => {
    const isOld = /^\d/.test(version);
    const packages = [
      path.join(ROOT, `dist/shaderlens-${manifest.version}.tgz`),
      ...(isOld ? [`vite@${version}`] : []),
    ];
    execFileSync("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", ...packages], { cwd: root });
    if (!isOld) symlinkSync(path.join(ROOT, "node_modules/vite"), path.join(root, "node_modules/vite"));
    const folder = path.dirname(createRequire(path.join(root, "api.js")).resolve("vite/package.json"));
    vite = (await import(path.join(folder, "dist/node/index.js"))) as typeof Vite;
  });

  async function devServer(): Promise<string> {
    const server = await vite.createServer({ root, server: { host: "127.0.0.1", port: 0 } });
    onTestFinished(() => server.close());
    return (await server.listen()).resolvedUrls?.local[0] ?? "";
  }

  test("the API and the widget run on the dev server", async () => {
    const page = await openPage(await devServer());
    await expect.poll(() => page.locator("body").getAttribute("data-text")).toContain("fn one(");
    await expect.poll(() => textIn(page, "Output")).toContain("0.75");
    await page.getByRole("tab", { name: "Graph" }).click();
    await page.locator(".sl-graph-drawing .node").first().waitFor();
  });

  test("an imported shader is minified in a build", async () => {
    await vite.build({ root, build: { rollupOptions: { input: path.join(root, "plugin.html") } } });
    const assets = path.join(root, "dist/assets");
    expect(readdirSync(assets)).toHaveLength(1);
    const script = readFileSync(path.join(assets, readdirSync(assets).join()), "utf8");
    expect(script).toMatch(/@fragment.*\.375/);
    expect(script).not.toContain("shade(");
  });

  test("a WESL module comes with those that it imports", async () => {
    const input = path.join(root, "modules.js");
    const built = await vite.build({ root, build: { write: false, rollupOptions: { input } } });
    expect((built as Vite.Rolldown.RolldownOutput).output[0].code).toMatch(/@fragment.*\.625/);
  });

  test("an imported shader is ported, reloads through its includes, and shows an error at its line", async () => {
    const page = await openPage(`${await devServer()}plugin.html`);
    const shown = expect.poll(() => page.locator("body > pre").textContent());
    const setGain = (value: string): void =>
      writeFileSync(path.join(root, "library/math/gain.glsl"), `// größe\nconst float GAIN = ${value};`);
    await shown.toMatch(/0\.375[^]*fn shade\(/);
    setGain("0.625");
    await shown.toMatch(/0\.625[^]*\/\/ hot/);

    setGain("missing");
    const overlay = page.locator("vite-error-overlay");
    await expect
      .poll(() => overlay.locator(".file").allTextContents())
      .toEqual([expect.stringContaining("gain.glsl:2:20")]);
    expect(await overlay.locator(".frame").textContent()).toContain("GAIN = missing");
    setGain("0.875");
    await shown.toContain("0.875");
  });
});
