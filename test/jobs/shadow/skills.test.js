import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readContract, splitFrontMatter } from "../../../jobs/shadow/skill/contract.ts";
import { findSkillFolder, isProtected } from "../../../jobs/shadow/skill/lookup.ts";
import { makeHome } from "../../support/home.js";
import { SKILL_TEXT } from "../../support/watching.js";

function makeSkills(...folders) {
  const home = makeHome();
  for (const folder of folders) home.write(`${folder}/SKILL.md`, SKILL_TEXT);
  const settings = { home: home.dir, sources: [{ agent: "codex", dir: home.at("codex-home") }] };
  const find = (given, search) =>
    findSkillFolder(given, { settings, cwd: home.dir, ...search }).slice(home.dir.length + 1);
  return { home, find };
}

describe("finding a skill", () => {
  it.each(["pdf", "$pdf", " PDF ", ".agents/skills/pdf/", "~/.agents/skills/pdf/SKILL.md"])(
    "understands %j",
    (given) => {
      expect(makeSkills(".agents/skills/pdf").find(given)).toBe(".agents/skills/pdf");
    },
  );

  it("prefers the session's project, then its own agent's folders", () => {
    const { home, find } = makeSkills(
      "app/.claude/skills/a",
      ".claude/skills/a",
      ".claude/skills/b",
      "codex-home/skills/b",
    );
    home.write("app/.git", "");
    const session = { agent: "codex", cwd: home.at("app/src") };
    expect([find("a", { session }), find("b", { session })]).toEqual(["app/.claude/skills/a", "codex-home/skills/b"]);
    expect(find("b", { session: { agent: "claude" } })).toBe(".claude/skills/b");
  });

  it("looks only under --skills-root", () => {
    const { find } = makeSkills("mine/a", ".claude/skills/b");
    expect(find("a", { skillsRoot: "mine" })).toBe("mine/a");
    expect(() => find("b", { skillsRoot: "mine" })).toThrow(/no skill "b"[\s\S]*Known skills: a$/);
  });

  it("protects the listed skills and the system's, also behind a link", () => {
    const { home, find } = makeSkills(".codex/skills/.system/maker", "store/tune", "store/pdf");
    fs.symlinkSync("tune", home.at("store/innocent"));
    const folders = [find("maker"), "store/tune", "store/innocent", "store/pdf"];
    expect(folders.map((folder) => isProtected(home.at(folder)))).toEqual([true, true, true, false]);
  });
});

describe("a skill's contract", () => {
  const contractOf = (content) => {
    const home = makeHome();
    home.write("SKILL.md", content);
    const { documents: _, ...contract } = readContract(home.dir);
    return contract;
  };

  it("is gathered from its files", () => {
    const home = makeHome();
    home.write("SKILL.md", `${SKILL_TEXT}## Non-Goals\nLeave edits to $refine.\n`);
    for (const file of ["scripts/check.sh", "AUTO.md"]) home.write(file, "text");
    expect(readContract(home.dir)).toMatchObject({
      alias: "greet",
      purpose: "Says hello.",
      covers: ["non-goals", "workflow"],
      companions: ["refine"],
      resources: ["scripts/check.sh"],
      documents: [{ path: "SKILL.md" }, { path: "AUTO.md" }],
    });
  });

  it.each([
    ["a byte order mark", `\ufeff${SKILL_TEXT}`],
    ["CRLF", SKILL_TEXT.replaceAll("\n", "\r\n")],
    ["stray spaces", `\n${SKILL_TEXT.replaceAll("\n", "  \n")}`],
    ["front matter that is not quite YAML", SKILL_TEXT.replace("name:", "hint: use when: asked\nname:")],
  ])("is the same with %s", (_, content) => expect(contractOf(content)).toEqual(contractOf(SKILL_TEXT)));

  it.each([
    ["over 10 MB", () => "x".repeat(10 * 2 ** 20 + 1), /over the limit of 10 MB/],
    ["empty", () => "\n", /is empty/],
    ["UTF-16", () => Buffer.from(`\ufeff${SKILL_TEXT}`, "utf16le"), /Save it as UTF-8/],
  ])("is refused as bad usage when %s", (_, content, message) => {
    expect(() => contractOf(content())).toThrow(
      expect.objectContaining({ exitCode: 2, message: expect.stringMatching(message) }),
    );
  });

  it("has some front matter and a body, whatever the text", () => {
    const text = fc.string({
      unit: fc.constantFrom("---", "\n", "\r", ": ", "a", "[", "&a ", "*a", "!!", " ", "__proto__"),
    });
    const endsWithBody = (given) => given.replace(/\r\n?/g, "\n").endsWith(splitFrontMatter(given).body);
    fc.assert(fc.property(text, endsWithBody), { seed: 5, numRuns: 500 });
  });
});
