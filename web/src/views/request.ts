// Reading and tidying what is sent to the compiler.

import type { Range, RemoteCompilation, Request } from "../client";

/** An editor counts a line break as one character, so the compiler must be given the text as the editor holds it. */
export function withUnixLineEnds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

export function asInEditor(request: Request): Request {
  const tidy = (files: Request["inputs"]): Request["inputs"] =>
    files.map((file) => (file.text === undefined ? file : { ...file, text: withUnixLineEnds(file.text) }));
  const { prelude = "", rules = "" } = request.options ?? {};
  return {
    inputs: tidy(request.inputs),
    files: tidy(request.files ?? []),
    options: { ...request.options, prelude: withUnixLineEnds(prelude), rules: withUnixLineEnds(rules), trace: true },
  };
}

export function textOf({ inputs, files = [], options }: Request, name: string): string | undefined {
  const file = [...inputs, ...files].find((candidate) => candidate.name === name);
  if (file) return file.text;
  return name === "prelude" || name === "rules" ? options?.[name] : undefined;
}

const MOST_EXCERPT_LENGTH = 120;

/** The source in a range, on one line. */
export function excerpt(compilation: RemoteCompilation | undefined, range: Range | undefined): string {
  if (!compilation || !range) return "";
  const text = textOf(compilation.request, compilation.summary.files[range.file]?.name ?? "") ?? "";
  return text.slice(range.from, Math.min(range.to, range.from + MOST_EXCERPT_LENGTH)).replace(/\s+/g, " ");
}
