import fs from "node:fs";
import path from "node:path";
import { execaSync } from "execa";
import { expect, it } from "vitest";
import { ROOT } from "../support/needs.js";

/** Prints, for each cache, whether a Node with its usual flags accepts it. */
const TRY_CACHES = `
  const [bundle, ...caches] = process.argv.slice(1);
  const source = "(function (exports, require, module, __dirname) {" + fs.readFileSync(bundle, "utf8") + "\\n})";
  for (const cache of caches) {
    const script = new vm.Script(source, { filename: cache, cachedData: fs.readFileSync(cache) });
    console.log(path.basename(path.dirname(cache)), script.cachedDataRejected ? "rejected" : "accepted");
  }`;

it("leaves V8's flags as it found them, so that the build's code caches are accepted", () => {
  const folder = path.join(ROOT, "dist/code-cache");
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith("/main"));
  const caches = names.sort().map((name) => path.join(folder, name));
  const { stdout } = execaSync(process.execPath, ["-e", TRY_CACHES, path.join(ROOT, "dist/main.js"), ...caches]);
  const roles = ["run-attempt_archive", "run-attempt_session-save", "run", "search"];
  expect(stdout.split("\n")).toEqual(roles.map((role) => `for_${role} accepted`));
});
