import { Client } from "../client";

/** Other widgets wait behind one that hangs, so it is given up on sooner than in the playground. */
const PATIENCE_MS = 10_000;

let shared: { client: Client; users: number } | undefined;

/** The page's one worker. It ends with its last user, since wasm never gives memory back. */
export function borrowClient(): { client: Client; release: () => void } {
  const loan = (shared ??= { client: new Client({ patienceMs: PATIENCE_MS }), users: 0 });
  loan.users++;
  function release(): void {
    if (--loan.users > 0) return;
    loan.client.dispose();
    shared = undefined;
  }
  return { client: loan.client, release };
}
