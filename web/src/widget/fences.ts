// Fenced code blocks, as Markdown renderers mark them.

import { sourceIn } from "./source.js";

const EXTENSIONS = new Map(
  Object.entries({ glsl: "glsl", shadertoy: "glsl", wgsl: "wgsl", nnef: "nnef", slir: "slir" }),
);

/** Tables in which one cell holds the line numbers and another the code. */
const NUMBERED_TABLE = "table.highlighttable, table.codehilitetable";
const GLSL_ENTRY = /\bmain(Image)?\s*\(/;
const WGSL_DECLARATION = /^\s*(@|(alias|const|const_assert|diagnostic|enable|fn|override|requires|struct|var)\b)/;

const withoutComments = (source: string): string => source.replace(/\/\/.*|\/\*[^]*?\*\//g, "");

/** The language in the classes of a block, of its `<code>`, or of what is around it. */
function labelOf(pre: Element): string | undefined {
  const marked = pre.querySelector("code[class*=language-]") ?? pre.closest("[class*=language-], [class*=highlight-]");
  return /(?:^|\s)(?:language|highlight)-(\S+)/.exec(marked?.className ?? "")?.[1]?.toLowerCase();
}

/** pymdownx drops a block's label by default. Shaders have no strings, unlike a program that holds one. */
function guessLanguage(code: string): string | undefined {
  if (/["'`]/.test(code) || !/^\s*[\w#@]/.test(code)) return undefined;
  if (/\bfn\s+\w+\s*\(/.test(code) && /@(vertex|fragment|compute)\b/.test(code)) return "wgsl";
  return /\bvoid\s+main(Image)?\s*\(/.test(code) && /\b(gl_\w+|[iu]?vec[234])\b/.test(code) ? "glsl" : undefined;
}

/** What can be told without the compiler. An excerpt that gets past this turns back when it does not compile. */
function isExcerpt(extension: string, code: string): boolean {
  if (extension === "glsl") return !GLSL_ENTRY.test(code);
  return extension === "wgsl" && (!WGSL_DECLARATION.test(code) || /\.\.\.|…/.test(code));
}

/** Makes a widget with these attributes of each shader code block under `root`, but for those marked `no-shader-lens`. */
export function convertFences(root: ParentNode = document, attributes: Record<string, string> = {}): void {
  for (const pre of root.querySelectorAll("pre")) {
    if (pre.closest("shader-lens, .no-shader-lens") || pre.querySelector(".no-shader-lens")) continue;
    const table = pre.closest(NUMBERED_TABLE);
    const block = table ?? pre;
    const code = withoutComments(sourceIn([block]) ?? "");
    const language = labelOf(pre) ?? (pre.closest(".highlight, .codehilite") ? guessLanguage(code) : undefined);
    const extension = EXTENSIONS.get(language ?? "");
    if (!extension || isExcerpt(extension, code)) continue;

    const widget = document.createElement("shader-lens");
    for (const [name, value] of Object.entries({ name: `shader.${extension}`, fallback: "", ...attributes }))
      widget.setAttribute(name, value);
    const title = table?.querySelector("span.filename");
    if (title) block.before(title);
    block.replaceWith(widget);
    widget.append(block);
  }
}
