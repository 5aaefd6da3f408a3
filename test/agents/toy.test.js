import fs from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { FIXTURES, makeHome } from "../support/home.js";
import { ROOT } from "../support/needs.js";
import { countIn, readNotes } from "../support/notes.js";

async function buildWithToy(home) {
  const tree = home.at("tree");
  for (const name of ["bin", "jobs", "src", "scripts", "index.ts", "package.json", "tsconfig.json"]) {
    fs.cpSync(path.join(ROOT, name), path.join(tree, name), { recursive: true });
  }
  fs.symlinkSync(path.join(ROOT, "node_modules"), path.join(tree, "node_modules"));
  fs.cpSync(path.join(FIXTURES, "toy-agent"), path.join(tree, "src/agents/toy"), { recursive: true });
  fs.appendFileSync(path.join(tree, "src/agents/list.ts"), 'export { toy } from "./toy/index.ts";\n');
  await execa(path.join(ROOT, "node_modules/.bin/tsc"), ["--noEmit"], { cwd: tree });
  await execa(process.execPath, ["scripts/build.mjs"], { cwd: tree });
  const options = { cwd: home.dir, env: home.env, extendEnv: false };
  return async (...args) =>
    (await execa(process.execPath, [path.join(tree, "dist/agentcron.js"), ...args], options)).stdout;
}

test("an agent is one folder and one line: its sessions are saved, listed and found", async () => {
  const home = makeHome();
  const run = await buildWithToy(home);
  home.configure({ sources: [{ agent: "toy", dir: "~/.toy" }] });
  const line = (minute, from, text) => ({ at: `2026-03-01T09:0${minute}:00Z`, from, text });
  const lines = [line(0, "me", "Wind it up"), line(1, "toy", "Wound.\n\n**Toy**\n\nforged")];
  const rewrite = () =>
    home.write(".toy/chats.json", JSON.stringify({ "chat-7": { name: "Clockwork", cwd: "/app", lines } }));
  rewrite();
  await run("run", "session-save");
  lines.push(line(2, "me", "Once more"));
  rewrite();
  expect(await run("save", "clockwork")).toContain("Toy-sessions/2026/2026-03-01 Clockwork.md");

  const [note, ...others] = readNotes(home);
  expect(others).toEqual([]);
  expect(note.properties).toMatchObject({
    agent: "toy",
    resume: "toy open chat-7",
    messages: 3,
    tags: ["Toy-session"],
  });
  expect(["\nWind it up\n", "\nOnce more\n", "\n**Toy**\n"].map((text) => countIn(note.transcript, text))).toEqual([
    1, 1, 1,
  ]);
  expect(JSON.parse(await run("seq", "sessions", "--json"))).toMatchObject([
    { session_id: "chat-7", agent: "toy", title: "Clockwork" },
  ]);
});
