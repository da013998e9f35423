import type { Message, Summary } from "../../wasm/shaderlens.js";

/** An error, warning or remark. `range` counts in UTF-16 code units, as JavaScript strings do. */
export interface Diagnostic extends Message {
  /** The name of the file that `range` is in. */
  file?: string;
}

export function withFileNames(messages: Message[], { files }: Summary): Diagnostic[] {
  return messages.map((message) => (message.range ? { ...message, file: files[message.range.file]?.name } : message));
}

function describe({ file, range, message }: Diagnostic): string {
  return range ? `${file}:${range.line}:${range.column}: ${message}` : message;
}

/** A shader was refused, or could not be run. */
export class ShaderError extends Error {
  override readonly name = "ShaderError";

  constructor(
    /** The errors, with the warnings that came with them. */
    readonly diagnostics: Diagnostic[],
  ) {
    super(
      diagnostics
        .filter(({ severity }) => severity === "error")
        .map(describe)
        .join("\n"),
    );
  }
}
