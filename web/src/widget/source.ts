// Reading a widget's shader from its children.

/** The text of the first `<pre>` or `<script type>`, without the indentation and blank lines of the HTML around it. */
export function sourceIn(widget: Element): string | undefined {
  const holder = widget.querySelector("pre, script[type]");
  if (!holder) return undefined;
  const code = (holder.querySelector("code") ?? holder).cloneNode(true) as Element;
  for (const lineBreak of code.querySelectorAll("br")) lineBreak.replaceWith("\n");
  const lines = code.textContent
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n");
  const indent = lines
    .filter((line) => line.trim())
    .reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
  return lines.map((line) => line.slice(indent)).join("\n");
}
