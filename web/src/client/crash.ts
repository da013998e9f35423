import type { Position } from "./protocol.js";

/** The compiler panicked, hung or did not load. The next job gets a new worker. */
export class CompilerCrash extends Error {
  override readonly name = "CompilerCrash";
  /** The pass that was running, and its step. The steps before it come back with `stopAfter: step - 1`. */
  readonly pass: string | undefined;
  readonly step: number | undefined;

  constructor(
    readonly kind: "panic" | "hang" | "load",
    message: string,
    position?: Position,
  ) {
    super(message);
    this.pass = position?.pass;
    this.step = position?.step;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The bindings refuse a bad request with a plain `Error`. Anything else cut the wasm short and left it unfit for more. */
export const isRefusal = (error: unknown): error is Error => error instanceof Error && error.name === "Error";

/** What the compiler said as it crashed, if it is still fit to be asked. */
export function panicMessage(error: unknown, lastPanic: () => string | undefined): string {
  try {
    return lastPanic() ?? messageOf(error);
  } catch {
    return messageOf(error);
  }
}
