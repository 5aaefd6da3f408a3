// Compiling is a third of what a short command costs. So the build searches once, and keeps V8's code cache in dist/.
// It serves only the Node that built it. Under any other, bin/launcher.ts does without.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const FILES = {
  ".config/agentcron/agentcron.config.json": JSON.stringify({
    exclude: ["~/private"],
    jobs: { backup: { type: "command", schedule: "@daily", run: "true" } },
  }),
  "2ndBrain/Claude-sessions/Note.md":
    "---\nsession_id: s1\nsession: Zip error\ndate: '2026-03-01'\ncwd: /app\n---\n\n**User**\n\n" +
    `Fix the zip error in token.ts, which \`KEY=value\` sets off. ${"More words. ".repeat(20)}\n`,
};

export function precompileSearch(buildId) {
  const buildName = `${buildId}-${process.version}-${process.arch}`;
  const target = path.join("dist/code-cache", buildName);
  if (fs.existsSync(target)) return;
  fs.rmSync(path.dirname(target), { recursive: true, force: true });
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "agentcron-build-"));
  try {
    for (const [name, text] of Object.entries(FILES)) {
      fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
      fs.writeFileSync(path.join(home, name), text);
    }
    // The launcher fills this folder if it is there.
    const cache = path.join(home, ".local/state/agentcron/code-cache", buildName);
    fs.mkdirSync(cache, { recursive: true });
    execFileSync(process.execPath, ["dist/agentcron.js", "search", "zip", "error"], { env: { HOME: home } });
    // Made for one user, but a global install is for all.
    fs.mkdirSync(target, { recursive: true });
    for (const name of fs.readdirSync(`${cache}/for_search`))
      fs.writeFileSync(`${target}/${name}`, fs.readFileSync(`${cache}/for_search/${name}`));
  } finally {
    fs.rmSync(home, { recursive: true, force: true });
  }
}
