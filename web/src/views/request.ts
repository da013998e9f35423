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
    ...request,
    inputs: tidy(request.inputs),
    files: tidy(request.files ?? []),
    options: { ...request.options, prelude: withUnixLineEnds(prelude), rules: withUnixLineEnds(rules) },
  };
}

export function textOf({ request, summary }: RemoteCompilation, name: string): string | undefined {
  const { inputs, files = [], options } = request;
  if (name === "prelude" || name === "rules") return options?.[name];
  return [...inputs, ...files, ...summary.files].find((file) => file.name === name && file.text !== undefined)?.text;
}

const MOST_EXCERPT_LENGTH = 120;

/** The source in a range, on one line. */
export function excerpt(compilation: RemoteCompilation | undefined, range: Range | undefined): string {
  if (!compilation || !range) return "";
  const text = textOf(compilation, compilation.summary.files[range.file]?.name ?? "") ?? "";
  return text.slice(range.from, Math.min(range.to, range.from + MOST_EXCERPT_LENGTH)).replace(/\s+/g, " ");
}
