// Fenced code blocks, as Markdown renderers mark them.

const EXTENSIONS = { glsl: "glsl", shadertoy: "glsl", wgsl: "wgsl", nnef: "nnef", slir: "slir" };

/** Makes a widget with these attributes of each shader code block under `root`, but for those marked `no-shader-lens`. */
export function convertFences(root: ParentNode = document, attributes: Record<string, string> = {}): void {
  for (const [language, extension] of Object.entries(EXTENSIONS)) {
    for (const marked of root.querySelectorAll(`.language-${language}, .highlight-${language}`)) {
      // Where there are two, the first holds line numbers.
      const pre = marked.closest("pre") ?? [...marked.querySelectorAll("pre")].at(-1);
      if (!pre || marked.closest(".no-shader-lens") || pre.closest("shader-lens, .no-shader-lens")) continue;
      // GLSL without an entry point is an excerpt, which could only show an error.
      if (extension === "glsl" && !/\bmain(Image)?\s*\(/.test(pre.textContent)) continue;
      const widget = document.createElement("shader-lens");
      for (const [name, value] of Object.entries({ name: `shader.${extension}`, ...attributes }))
        widget.setAttribute(name, value);
      pre.replaceWith(widget);
      widget.append(pre);
    }
  }
}
