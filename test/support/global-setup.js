import { execFileSync } from "node:child_process";

/** Tests drive the bundled executable, so it must be current. */
export default function buildProduct() {
  for (const script of ["scripts/build.mjs", "test/support/code-cache.cjs"]) {
    execFileSync(process.execPath, [script], { stdio: "inherit" });
  }
}
