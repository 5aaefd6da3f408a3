import fs from "node:fs";
import { expect, it } from "vitest";
import { listSessions } from "../../../src/catalog/list.ts";
import { createRedactor } from "../../../src/redact/redactor.ts";
import { withOwnRedactor } from "../../../src/sessions/secrets.ts";
import { openSession } from "../../../src/sessions/store.ts";
import { makeHome } from "../../support/home.js";
import { createSaver } from "../../support/notes.js";
import { standInModel } from "../../support/stand-in-model.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

const SECRET = "tRk7-plum-Vq92x";

function written(home) {
  const names = ["2ndBrain", ".llm"].flatMap((folder) =>
    fs.readdirSync(home.at(folder), { recursive: true }).map((name) => `${folder}/${name}`),
  );
  return names.map((name) => `${name}\n${fs.statSync(home.at(name)).isFile() ? home.read(name) : ""}`).join("\n");
}

const repeat = (session) =>
  session
    .prompt(`Try ${SECRET}`)
    .tool("Bash", { command: `./connect ${SECRET}` })
    .reply(`It took ${SECRET}.`);

it("hides a repeat in the note, its name, the state, the model's prompt and every command's output", async () => {
  const home = makeHome();
  const model = standInModel(home);
  model.reply({ bullets: [`Connected with ${SECRET}.`] });
  const jobs = { "session-save": { type: "session-save", brief: "model", briefAfter: "0s" } };
  home.configure({ model: { command: model.command }, jobs });
  const session = new ClaudeTranscript(home).prompt("Connect").tool("Bash", { command: `DB_PASSWORD=${SECRET} up` });
  repeat(session).title(`Log in with ${SECRET}`);
  await home.run(["run", "session-save"]);
  const commands = [["sessions"], ["report", "--since", "2026-01-01"], ["seq", "session-detail", session.id]];
  const printed = await Promise.all(commands.map(async (command) => (await home.run(command)).stdout));
  for (const text of [written(home), JSON.stringify(model.prompts()), ...printed]) {
    expect(text).toContain("redacted");
    expect(text).not.toContain("plum");
  }
});

it("hides from the model a repeat of what only another copy of the session gives away", async () => {
  const home = makeHome();
  const model = standInModel(home);
  model.reply({ bullets: ["Connected."] });
  const options = { brief: "model", briefAfter: 0, maxBriefs: 1 };
  const { save } = createSaver(home, { settings: { model: { command: model.command } }, options });
  const { id, file } = new ClaudeTranscript(home).prompt(`Set DB_PASSWORD=${SECRET}`);
  fs.utimesSync(file, 0, 0);
  const moved = repeat(new ClaudeTranscript(home, { id, cwd: "/moved", start: "2026-03-02T09:00:00Z" }));
  fs.utimesSync(moved.file, 1, 1);
  await save();
  expect(JSON.stringify(model.prompts())).toContain("It took [redacted]");
  expect(JSON.stringify(model.prompts())).not.toContain("plum");
});

it("hides a repeat after a checkpoint, and after its loss", async () => {
  const home = makeHome();
  const session = new ClaudeTranscript(home).prompt(`Set DB_PASSWORD=${SECRET}`).reply("So be it. ".repeat(30_000));
  for (const losesState of [false, false, false, true]) {
    if (losesState) fs.rmSync(home.at(".llm/agentcron"), { recursive: true });
    repeat(session);
    await home.run(["run", "session-save"]);
    expect(written(home)).not.toContain("plum");
  }
  expect(written(home).match(/^It took \[redacted\]/gm)).toHaveLength(4);
  expect(written(home)).toMatch(/checkpoints\/\w+\.json/);
});

it("takes a value out of the title once it turns out to be a secret, and a scrub names the file", async () => {
  const home = makeHome();
  const { save, note } = createSaver(home);
  const session = new ClaudeTranscript(home).prompt(`Connect to the database with ${SECRET} today`).reply("How?");
  await save();
  session.prompt(`Set DB_PASSWORD=${SECRET}`).reply("Done.");
  await save();
  expect(note().properties.session).toBe("Connect to the database with [redacted] today");
  expect((await home.run(["save", "--scrub"])).stdout).toContain("The name holds a match");
  expect(note().text).not.toContain("plum");
});

it("goes on from a bookmark only under the rules that it was made with", () => {
  const home = makeHome();
  new ClaudeTranscript(home).prompt(`Set DB_PASSWORD=${SECRET}`).reply("Done.");
  const [listed] = listSessions([{ agent: "claude", dir: home.at(".claude") }]).sessions;
  const reader = openSession(withOwnRedactor(listed, createRedactor()).ref);
  Array.from(reader.events());
  const bookmark = reader.bookmark();
  const { ref, redact } = withOwnRedactor(listed, createRedactor());
  expect([openSession(ref, bookmark).resumed, redact(SECRET)]).toEqual([true, "[redacted]"]);
  const stricter = withOwnRedactor(listed, createRedactor([{ source: "Done", flags: "" }]));
  expect(openSession(stricter.ref, bookmark).resumed).toBe(false);
});

it("scrubs repeats that an earlier release saved, and words inside the links that it encoded", async () => {
  const home = makeHome();
  const links = "[a](<hr/Jane Doe.md>) [b](<hr/Jane\u3000Doe.md>) [c](<hr/Jane [D].md>)";
  new ClaudeTranscript(home).prompt(`Set DB_PASSWORD=${SECRET}`).reply(`${links} took PLACE.`);
  await home.run(["run", "session-save"]);
  const note = fs.readdirSync(home.at("2ndBrain"), { recursive: true }).find((name) => name.endsWith(".md"));
  home.write(`2ndBrain/${note}`, home.read(`2ndBrain/${note}`).replaceAll("PLACE", SECRET));
  home.configure({ redact: ["Jane\\sDoe", "Jane [D]"] });
  await home.run(["save", "--scrub"]);
  expect(home.read(`2ndBrain/${note}`)).toContain("hr/[redacted].md");
  expect(written(home)).not.toMatch(/Jane|plum/);
});
