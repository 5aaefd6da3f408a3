import os from "node:os";
import { defineConfig } from "vitest/config";

/** `npm run test:slow` runs these. Name a file so if it needs the real clients, the network, or much time. */
const SLOW = ["test/**/*.slow.test.js", "test/**/*real-clients*.test.js"];
/** It boots a virtual machine, so it has its own script: `npm run test:guest`. */
const GUEST = "test/guest/**";

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: "quick", include: ["test/**/*.test.js"], exclude: [GUEST, ...SLOW] } },
      { extends: true, test: { name: "slow", include: SLOW, exclude: [GUEST] } },
    ],
    globalSetup: "test/support/global-setup.js",
    // Tests often wait for a process or a timer, which leaves the core to another file.
    maxWorkers: 2 * os.availableParallelism(),
    // Loading the sources anew costs a second for each file. So what a test changes in its process is undone.
    isolate: false,
    setupFiles: "test/support/clean-up.js",
    // Notes hold local times.
    env: { TZ: "UTC" },
    // Generous, because tests start real processes; no test asserts on speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
