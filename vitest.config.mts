import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/build-first.ts",
    reporters: ["default", "./test/support/skip-reporter.ts"],
    // Most of the real-cluster tests' time is spent waiting on Slurm, not on a core.
    maxWorkers: 4,
    maxConcurrency: 10,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000, interval: 50 } },
  },
});
