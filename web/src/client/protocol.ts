// What the client and the worker say to each other. The worker has one job at a time.

import type { Compilation, InputFile, Request } from "../../wasm/shaderlens.js";

export type Method = Exclude<keyof Compilation, "free" | symbol>;

export type Task =
  | { kind: "catalog" }
  | { kind: "detect"; file: InputFile }
  | { kind: "projects"; files: InputFile[] }
  /** With `request`, the worker first makes the compilation and keeps it under `id`. */
  | { kind: "call"; id: number; request?: Request; method: Method; args: unknown[] };

export type ToWorker =
  | Task
  | { kind: "load"; module: WebAssembly.Module }
  | { kind: "free"; id: number }
  /** The next compilation posts each step's `Position` to this port. */
  | { kind: "progress"; port: MessagePort };

export interface Position {
  pass: string;
  step: number;
}

export type FromWorker =
  /** How far the sanitizer or the profiler is, from 0 to 1. */
  | { kind: "share"; share: number }
  | { kind: "done"; value: unknown }
  | { kind: "refused"; message: string }
  | { kind: "missed"; part: number }
  | { kind: "panicked"; message: string; position?: Position };
