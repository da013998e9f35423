// Snippets and fences in pages that real site generators build.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import type { ShaderLensElement } from "../../../web/src/widget";
import { openPlayground, snapshotOf } from "../playground/playground";
import { openPage, ROOT, serve, SITE, type Site, type TestPage } from "../support";
import { temporaryFolder } from "../support/folder";
import { ANY_ORIGIN, textIn, TOY } from "./host";

const WGSL = "@fragment\nfn main() -> @location(0) vec4f {\n    return vec4f(0.375);\n}";
const EXCERPTS = ["let x = a + b;", "fn shade() -> f32 {\n    return declared_elsewhere;\n}"];
const BLOCKS = [["glsl", TOY], ["wgsl", WGSL], ...EXCERPTS.map((code) => ["wgsl", code]), ["python", "print(1)"]] as [
  string,
  string,
][];

let cdn: Site;
beforeAll(async () => void (cdn = await serve(SITE, ANY_ORIGIN)));

const fences = (blocks: [string, string][], extra = ""): string =>
  blocks.map(([language, code]) => `\`\`\`${language}${extra}\n${code}\n\`\`\`\n\n`).join("");

function python(folder: string, ...args: string[]): string {
  return execFileSync(process.env.SHADERLENS_PYTHON ?? "python3", args, { cwd: folder, encoding: "utf8" });
}

/** The page of a Material site whose mkdocs.yml has the lines from the manual. */
async function material(markdown: string, settings: string): Promise<string> {
  const documented = /```yaml\n([^`]+)```/.exec(readFileSync(path.join(ROOT, "docs/widget.md"), "utf8"))?.[1] ?? "";
  const folder = temporaryFolder({
    "mkdocs.yml": `site_name: Notes\nplugins: []\ntheme: { name: material, font: false }\n${settings}\n${documented.replace("https://cdn.example/shaderlens/", cdn.url)}`,
    "docs/index.md": `# Shaders\n\n${markdown}`,
  });
  python(folder, "-m", "mkdocs", "build", "--quiet");
  return (await serve(path.join(folder, "site"))).url;
}

async function sphinx(numbers: "inline" | "table"): Promise<string> {
  const blocks = BLOCKS.map(
    ([language, code]) => `.. code-block:: ${language}\n   :linenos:\n\n${code.replace(/^/gm, "   ")}\n\n`,
  );
  const folder = temporaryFolder({
    "conf.py": `html_js_files = [("${cdn.url}widget.js?fences&panes=output", {"type": "module"})]\nhtml_codeblock_linenos_style = "${numbers}"`,
    "index.rst": `Shaders\n=======\n\n${blocks.join("")}`,
  });
  python(folder, "-m", "sphinx", "--silent", ".", "site");
  return (await serve(path.join(folder, "site"))).url;
}

async function markdownIt(markdown: string, head = ""): Promise<string> {
  const folder = temporaryFolder({ "page.md": markdown });
  const body = python(folder, "-X", "utf8", "-m", "markdown_it.cli.parse", "page.md");
  writeFileSync(path.join(folder, "index.html"), `<!doctype html><meta charset="utf-8">${head}${body}`);
  return (await serve(folder)).url;
}

const sourcesIn = (page: TestPage): Promise<string[]> =>
  page
    .locator("shader-lens:has(.sl-widget)")
    .evaluateAll((all: ShaderLensElement[]) => all.map(({ source }) => source));

const PYMDOWNX = "markdown_extensions: [pymdownx.highlight, pymdownx.superfences]";
const SITES = {
  "Material with pymdownx's defaults": () => material(fences(BLOCKS), PYMDOWNX),
  "Material with line numbers": () =>
    material(
      fences(BLOCKS, ' linenums="1"'),
      PYMDOWNX.replace("highlight", "highlight: { pygments_lang_class: true }"),
    ),
  "Sphinx with line numbers": () => sphinx("inline"),
  "markdown-it": () =>
    markdownIt(fences(BLOCKS), `<script type="module" src="${cdn.url}widget.js?fences&panes=output"></script>`),
};

test.for(Object.keys(SITES) as (keyof typeof SITES)[])(
  "%s: shaders become widgets, and excerpts stay code",
  async (name) => {
    const page = await openPage(await SITES[name](), { viewport: { width: 1440, height: 3000 } });
    await expect.poll(() => textIn(page, "Output")).toMatch(/0\.75[^]*0\.375/);
    await expect.poll(() => sourcesIn(page)).toEqual([TOY, WGSL]);
    const plain = await page.locator("pre:visible").allInnerTexts();
    for (const code of ["a + b", "declared_elsewhere", "print(1)"]) expect(plain.join()).toContain(code);
    expect(await page.locator(".sl-message-error").count()).toBe(0);
    // The line numbers of a block that became a widget go with it.
    expect(await page.locator(".linenos:visible").filter({ hasText: "4" }).count()).toBe(0);
    expect(page.errors).toEqual([]);
  },
);

test("a link in the contents lands on its heading, however many widgets load on the way", async () => {
  const sections = [1, 2, 3, 4, 5, 6].map((number) => `## Part ${number}\n\n${fences([["glsl", TOY]])}`);
  const page = await openPage(await material(sections.join(""), PYMDOWNX));
  await expect.poll(() => textIn(page, "Output")).toContain("0.75");
  const top = () => page.locator("#part-5").evaluate((heading) => heading.getBoundingClientRect().top + scrollY);
  const before = await top();
  await page.locator(".md-sidebar--secondary").getByRole("link", { name: "Part 5" }).click();
  for (const index of [3, 4])
    await expect.poll(() => textIn(page.locator("shader-lens").nth(index), "Output")).toContain("0.75");
  expect(await top()).toBe(before);
  expect(before - (await page.evaluate(() => scrollY))).toBeLessThan(120);
});

test("the Embed snippet survives MkDocs and CommonMark, whatever the shader holds", async () => {
  const source = `// *a* _b_ <i> &amp; \\* [c](d)\n\n\n/*\n\`\`\`\n# Title\n  \n\`\`\`\n*/\n\t\n${TOY.replace("    color", "\n\tcolor")}`;
  const app = await openPlayground(snapshotOf(source, { rules: "# 'one'\n\nsub(a, a) => 0.0" }));
  await app.button("Embed").click();
  const snippet = (await app.dialog.getByLabel("Snippet").inputValue()).replace(/http[^"]+(?=widget\.js)/, cdn.url);
  const markdown = `Before.\n\n${snippet}\nAfter, *in italics*.\n`;
  for (const url of [await material(markdown, PYMDOWNX), await markdownIt(markdown)]) {
    await app.page.goto(url);
    await app.page.getByRole("tab", { name: "Output" }).click();
    await expect.poll(() => textIn(app.page, "Output")).toContain("0.75");
    expect(await sourcesIn(app.page)).toEqual([source]);
    expect(await app.page.locator("em").allInnerTexts()).toEqual(["in italics"]);
    expect(await app.page.getByRole("alert").count()).toBe(0);
  }
});
