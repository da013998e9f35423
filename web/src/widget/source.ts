// Reading a shader from the HTML of a code block.

/** What highlighters and themes put beside the code: line numbers, and buttons. */
const NOT_CODE = ".linenos, .lineno, .linenodiv, .line-numbers-rows, .rouge-gutter, .ln, .lnt, button";

/** The text of the first code block or `<script type>`, without the indentation and blank lines of the HTML around it. */
export function sourceIn(elements: Iterable<Element>): string | undefined {
  const copy = document.createElement("div");
  for (const element of elements) copy.append(element.cloneNode(true));
  for (const part of copy.querySelectorAll(NOT_CODE)) part.remove();
  const holder = copy.querySelector("pre, code, script[type]");
  if (!holder) return undefined;
  const code = holder.querySelector("code") ?? holder;
  for (const lineBreak of code.querySelectorAll("br")) lineBreak.replaceWith("\n");
  return withoutMargins(code.textContent);
}

export function withoutMargins(text: string): string {
  const lines = text
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n");
  const indent = lines
    .filter((line) => line.trim())
    .reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
  return lines.map((line) => line.slice(indent)).join("\n");
}
