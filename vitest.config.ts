import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/browser/**/*.test.ts", "web/src/**/*.test.ts"],
    setupFiles: ["tests/browser/support/setup.ts"],
    // The software GPU takes every core, so files would only slow each other down.
    fileParallelism: false,
    // These only end a hang; no test asserts on time.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
