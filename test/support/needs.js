import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { describe } from "vitest";

export const ROOT = path.resolve(import.meta.dirname, "../..");
/** Other projects' sample transcripts, which may not be copied into this one. */
export const PUBLIC_SAMPLES = path.resolve(ROOT, "../shared/data/public");

const isInstalled = (program) => spawnSync("sh", ["-c", 'command -v "$0"', program]).status === 0;
const SPECIAL_NEEDS = {
  root: () => process.getuid() === 0,
  // A container can run as a uid with no name, which D-Bus turns away.
  "a named user": () => spawnSync("id", ["-un"]).status === 0,
  linux: () => process.platform === "linux",
  "public samples": () => existsSync(PUBLIC_SAMPLES),
};

/**
 * A suite that needs programs on PATH, or one of SPECIAL_NEEDS. Without them it is skipped by name.
 * In CI it fails instead, unless it lacks the public samples, which a clone cannot have.
 */
export function describeNeeding(needs, title, body) {
  const missing = needs.filter((need) => !(SPECIAL_NEEDS[need]?.() ?? isInstalled(need)));
  if (missing.length === 0) return describe(title, body);
  if (process.env.AGENTCRON_TEST_ALL && !missing.includes("public samples"))
    throw new Error(`"${title}" needs ${missing.join(", ")}`);
  process.stderr.write(`Skipped "${title}": needs ${missing.join(", ")}\n`);
  return describe.skip(title, body);
}
