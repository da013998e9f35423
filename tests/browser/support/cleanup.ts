type Cleanup = () => unknown;

const cleanups: Cleanup[] = [];

/** Runs `cleanup` when the tests of the current file have finished. */
export function afterFile(cleanup: Cleanup): void {
  cleanups.push(cleanup);
}

export async function runCleanups(): Promise<void> {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}
