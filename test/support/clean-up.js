import { afterEach, vi } from "vitest";

// Files share a process. Vitest's own options for this act only before a test, which is after the next file has loaded.
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  vi.useRealTimers();
});
