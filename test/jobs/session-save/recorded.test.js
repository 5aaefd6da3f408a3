import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { makeHome } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { readNotes } from "../../support/notes.js";
import { EXPECTED, storedMessages, storedOutput } from "../../support/sessions.js";

const stamps = (home) => readNotes(home).map(({ file }) => [file, fs.statSync(file, { bigint: true }).ctimeNs]);

async function runJob(home) {
  const { stdout } = await home.run(["run", "session-save", "--json"]);
  return JSON.parse(stdout)[0];
}

function blocksOf({ dialogue }) {
  const [, ...blocks] = dialogue.split(/\n(?:---\n)?\n(?=\*\*(?:User|Claude|Codex)\*\*\n|> \[!quote)/);
  return blocks
    .filter((block) => !block.startsWith(">"))
    .map((block) => ({
      role: block.startsWith("**User**") ? "user" : "assistant",
      text: block.replace(/^\*\*\w+\*\*|^\[→ .*\](?: \(\w+\))?$/gm, "").trim(),
    }));
}

test("the recorded home gives 27 true notes, and a second run writes nothing", async () => {
  const home = makeHome({ recorded: true });
  expect(await runJob(home)).toMatchObject({ status: "ok", summary: "Saved 27 new notes in ~/2ndBrain" });
  const notes = readNotes(home);
  expect(notes).toHaveLength(27);

  for (const expected of EXPECTED) {
    const note = notes.find(({ properties }) => properties.session_id === expected.id);
    const messages = storedMessages(expected).map(({ role, text }) => ({ role, text: text.trim() }));
    const output = storedOutput(expected) ?? note.properties.tokens.output;
    const label = expected.tool === "claude" ? "Claude" : "Codex";
    const plain = ({ role, text }) => ({
      role,
      text: text.replace(/\n\n---\n\n> \[!warning\] Stopped by an API error: .*/, "").replaceAll("\\", ""),
    });
    expect(blocksOf(note).map(plain)).toEqual(messages);
    expect(path.dirname(note.name)).toBe(`${label}-sessions/2026`);
    expect(note.properties).toMatchObject({
      date: "2026-12-25",
      session: expected.title ?? messages[0].text,
      cwd: expected.cwd,
      branch: expected.branch,
      tokens: { output, context: expected.lastContextTokens, total: output + expected.lastContextTokens },
      messages: messages.length,
      tags: [`${label}-session`],
      agent: expected.tool,
    });
    expect(note.transcript.match(/^\[→ /gm) ?? []).toHaveLength(expected.toolCalls.length);
    for (const { text } of expected.rewoundMessages) expect(note.transcript).toContain(`\n> ${text}\n`);
  }

  const before = stamps(home);
  expect((await runJob(home)).status).toBe("unchanged");
  fs.rmSync(home.at(".llm/agentcron"), { recursive: true });
  expect((await runJob(home)).status).toBe("unchanged");
  expect(stamps(home)).toEqual(before);
});

describeNeeding(["zstd"], "a rollout that Codex archives and compresses", () => {
  test("keeps its note, untouched", async () => {
    const home = makeHome({ recorded: true });
    await runJob(home);
    const before = stamps(home);
    for (const file of EXPECTED.flatMap(({ files }) => files).filter((name) => name.startsWith(".codex/sessions"))) {
      const archived = home.at(".codex/archived_sessions", `${path.basename(file)}.zst`);
      execFileSync("zstd", ["-q", "--rm", home.at(file), "-o", archived]);
    }
    expect((await runJob(home)).status).toBe("unchanged");
    expect(stamps(home)).toEqual(before);
  });
});

test("a fork's note links to the note that it continues", async () => {
  const home = makeHome({ recorded: true });
  await runJob(home);
  const notes = readNotes(home);
  const links = notes.flatMap(({ properties }) => properties.continues ?? []);
  const targets = links.map((link) => notes.find(({ stem }) => link === `[[${stem}]]`));
  expect(new Set(targets.map((target) => target?.properties.agent))).toEqual(new Set(["claude", "codex"]));
});
