import { spawnSync } from "node:child_process";
import path from "node:path";

/** The root of the checkout. */
export const ROOT = path.resolve(import.meta.dirname, "../../..");

export const BINARY =
  process.env.SHADERLENS ?? path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/shaderlens");

/** Runs the native command in the root of the checkout and returns what it prints. Throws its errors if it fails. */
export function cli(args: string[], input?: string | Uint8Array): string {
  const { error, status, stdout, stderr } = spawnSync(BINARY, args, {
    cwd: ROOT,
    input,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  if (error) throw new Error(`cannot run ${BINARY}: run \`cargo build\`, or set SHADERLENS`, { cause: error });
  if (status !== 0) throw new Error(`shaderlens ${args.join(" ")} failed:\n${stderr}${stdout}`);
  return stdout;
}

/** Compiles source text. Each key of `flags` is a flag of `shaderlens compile`: `{ passes: 'port', to: 'glsl' }`. */
export function compile(source: string | Uint8Array, flags: Record<string, string | string[]> = {}): string {
  const args = Object.entries(flags).flatMap(([flag, values]) =>
    [values].flat().flatMap((value) => [`--${flag}`, value]),
  );
  return cli(["compile", "-", ...args], source);
}
