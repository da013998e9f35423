import { defineConfig } from "vitest/config";

// Not tests: they print figures for `scripts/bench`, and fail only if they cannot measure.
export default defineConfig({
  test: {
    include: ["tests/bench/browser.ts", "tests/bench/interpreter.ts"],
    fileParallelism: false,
    setupFiles: ["tests/browser/support/setup.ts"],
    disableConsoleIntercept: true,
    testTimeout: 0,
  },
});
