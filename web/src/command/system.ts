// The files and streams that the command in the wasm works with.

import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import path from "node:path";
import { isatty } from "node:tty";
import { getSystemErrorMap } from "node:util";

import type { System } from "../../wasm/shaderlens.js";

/** Past this the command refuses an input, so an endless stream need not be read further. */
const MOST_BYTES = 64 << 20;
const CHUNK_BYTES = 1 << 16;
const RETRY_MS = 5;

/** The wasm knows only one separator. */
export const withSlashes = (word: string): string => word.replaceAll(path.sep, "/");

/** Words an error as the native command does. */
function asNative<T>(work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    const error = thrown as NodeJS.ErrnoException;
    const [, text] = getSystemErrorMap().get(error.errno ?? 0) ?? [];
    if (text) error.message = `${text.charAt(0).toUpperCase()}${text.slice(1)} (os error ${-(error.errno ?? 0)})`;
    throw error;
  }
}

/** A stream that another program has made non-blocking is not always ready, and the command cannot yield. */
function whenReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EOF") return 0;
      if (code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}

function readToEnd(descriptor: number): Uint8Array {
  const chunks: Buffer[] = [];
  for (let total = 0; total <= MOST_BYTES;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const count = whenReady(() => fs.readSync(descriptor, chunk));
    if (count === 0) break;
    chunks.push(chunk.subarray(0, count));
    total += count;
  }
  return Buffer.concat(chunks);
}

function read(file: string | undefined): Uint8Array {
  if (file === undefined) return readToEnd(0);
  const descriptor = fs.openSync(file, "r");
  try {
    return readToEnd(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function write(file: string, bytes: Uint8Array): void {
  const old = fs.statSync(file, { throwIfNoEntry: false });
  // A device or a pipe keeps the name that it was given, and a link stays a link.
  if (old && !old.isFile()) return fs.writeFileSync(file, bytes);
  const target = old ? fs.realpathSync(file) : file;
  const staged = path.join(path.dirname(target), `.tmp${randomUUID()}`);
  try {
    fs.writeFileSync(staged, bytes, { flag: "wx" });
    if (old) fs.chmodSync(staged, old.mode);
    fs.renameSync(staged, target);
  } finally {
    fs.rmSync(staged, { force: true });
  }
}

function print(descriptor: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length;) done += whenReady(() => fs.writeSync(descriptor, bytes, done));
}

export const system: System = {
  read: (file) => asNative(() => read(file)),
  isFolder: (file) => fs.existsSync(file) && fs.statSync(file).isDirectory(),
  entries: (folder) => asNative(() => fs.readdirSync(folder)),
  realPath: (file) => withSlashes(fs.realpathSync(file)),
  createFolder: (folder) => asNative(() => void fs.mkdirSync(folder || ".", { recursive: true })),
  write: (file, bytes) => asNative(() => write(file, bytes)),
  print: (descriptor, bytes) => asNative(() => print(descriptor, bytes)),
  isTerminal: () => isatty(2),
  variable: (name) => process.env[name],
};
