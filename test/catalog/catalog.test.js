import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { listSessions } from "../../src/catalog/list.ts";
import { makeHome } from "../support/home.js";
import { SECRETS } from "../support/secrets.js";
import { ClaudeTranscript } from "../support/transcripts.js";

const listed = async (home, ...flags) => JSON.parse((await home.run(["seq", "sessions", "--json", ...flags])).stdout);

test("a title is preferred to an id that merely holds the word", async () => {
  const home = makeHome();
  new ClaudeTranscript(home, { id: "11111111-11db-4111-8111-111111111111" }).prompt("Other").title("Other");
  new ClaudeTranscript(home, { id: "22222222-2222-4222-8222-222222222222" }).prompt("Index it").title("db");
  expect((await home.run(["save", "db"])).stdout).toContain("2026-03-01 db.md");
  expect((await home.run(["save", "11db"])).stdout).toContain("Other.md");
});

test("a fallback title is listed, and finds its session", async () => {
  const home = makeHome();
  const { id } = new ClaudeTranscript(home).prompt(`Rename ${"every single one of the modules, ".repeat(4)}today`);
  const [{ title }] = await listed(home);
  expect(title).toMatch(/^Rename every single one/);
  for (const query of [title, title.replace("…", "")])
    expect((await home.run(["save", query])).stdout).toContain(id.slice(-8));
});

test("times come from what was said, never from the file", async () => {
  const home = makeHome();
  new ClaudeTranscript(home).prompt("Begin").at(Date.parse("2026-03-05T12:00:00Z")).prompt("Go on");
  const onDay = async (day) => (await listed(home, "--since", day, "--until", day)).length;
  expect(await listed(home)).toMatchObject([{ updated_at: "2026-03-05T12:00:00.000Z" }]);
  expect(await Promise.all(["2026-03-01", "2026-03-03", "2026-03-05"].map(onDay))).toEqual([1, 0, 1]);
  expect(await listed(home, "--since", "1h")).toEqual([]);
  expect((await home.run(["seq", "sessions"])).stdout).toContain(" 2026-03-05 ");
});

test("a stray file under --root is passed over", async () => {
  const home = makeHome();
  const { id, file } = new ClaudeTranscript(home).prompt("Hello");
  home.write("loose/one.jsonl", fs.readFileSync(file));
  home.write("loose/data.jsonl", '{"price":3}\n');
  expect(await listed(home, "--root", "loose")).toMatchObject([{ session_id: id }]);
});

test("facts are cached by size and time, with no secret, and afresh after the rules change", async () => {
  const home = makeHome();
  const { secret, text } = SECRETS[0];
  const session = new ClaudeTranscript(home)
    .prompt(text)
    .title(`Falcon ${text}`)
    .reply("x ".repeat(2 ** 20));
  const stamp = () => fs.utimesSync(session.file, 1e9, 1e9);
  stamp();
  await listed(home);
  expect(home.read(".llm/agentcron/catalog.json")).toContain("Falcon");
  expect(home.read(".llm/agentcron/catalog.json")).not.toContain(secret);

  fs.writeFileSync(session.file, fs.readFileSync(session.file, "utf8").replace("Falcon", "Osprey"));
  stamp();
  expect((await listed(home))[0].title).toMatch(/^Falcon/);
  home.configure({ redact: ["unrelated"] });
  expect((await listed(home))[0].title).toMatch(/^Osprey/);
  session.title("Kestrel");
  expect((await listed(home))[0].title).toBe("Kestrel");
});

test("a large session that opened with only a screenshot is titled by its later request", async () => {
  const home = makeHome();
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "A".repeat(5 * 2 ** 20) } };
  const transcript = new ClaudeTranscript(home).prompt([image]);
  expect(await listed(home)).toMatchObject([{ title: "Untitled Session" }]);
  transcript.prompt("Fix the overlapping buttons");
  expect(await listed(home)).toMatchObject([{ title: "Fix the overlapping buttons" }]);
});

describe("a folder of sessions that is a link to nothing", () => {
  function problemsWith(agent, name) {
    const home = makeHome();
    const dir = home.at("agent");
    fs.mkdirSync(dir);
    fs.symlinkSync(home.at("unmounted"), `${dir}/${name}`);
    const list = () => listSessions([{ agent, dir }]).problems;
    const unmounted = list();
    fs.mkdirSync(home.at("unmounted"));
    return { unmounted, mounted: list() };
  }

  test.each([
    ["claude", "projects"],
    ["codex", "sessions"],
    ["codex", "archived_sessions"],
    ["copilot", "session-state"],
    ["gemini", "tmp"],
    ["opencode", "storage"],
  ])("is reported until its disk is back: %s, %s", (agent, name) => {
    expect(problemsWith(agent, name)).toEqual({
      unmounted: [expect.stringContaining(`agent/${name} is a link to nothing`)],
      mounted: [],
    });
  });

  test("is no problem if only another agent keeps sessions under that name", () => {
    expect(problemsWith("codex", "tmp").unmounted).toEqual([]);
  });
});
