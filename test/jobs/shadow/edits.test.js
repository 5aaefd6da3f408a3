import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { planChanges } from "../../../jobs/shadow/apply/edits.ts";
import { Failure } from "../../../src/base/errors.ts";
import { makeHome } from "../../support/home.js";
import { SKILL_TEXT } from "../../support/watching.js";

function makeSkill() {
  const home = makeHome();
  for (const file of ["skill/SKILL.md", "skill/run.sh", "skill/.git/notes.md", "skill-two/SKILL.md", "outside/a.md"]) {
    home.write(file, SKILL_TEXT);
  }
  home.write("skill/program.md", `#!/bin/sh\n${SKILL_TEXT}`, { mode: 0o755 });
  home.write("skill/dynamic.md", "```!\nls ~/warmly\n```\n");
  home.write("skill/latin.md", Buffer.from("warmly \xe9", "latin1"));
  fs.symlinkSync("../outside", home.at("skill/folder-link"));
  fs.symlinkSync("../outside/a.md", home.at("skill/file-link.md"));
  fs.symlinkSync("../outside/absent.md", home.at("skill/dangling.md"));
  fs.symlinkSync("run.sh", home.at("skill/disguised.md"));
  const plan = (edit, terms = { validate: "make check" }) =>
    planChanges(home.at("skill"), [{ path: "SKILL.md", old: "warmly", new: "kindly", ...edit }], terms);
  return { home, plan };
}

describe("a model's edits", () => {
  it.each([
    [{ path: "../outside/a.md" }, /outside/],
    [{ path: "../skill-two/SKILL.md" }, /outside/],
    [{ path: "folder-link/a.md" }, /outside/],
    [{ path: "folder-link/new.md", old: "" }, /outside/],
    [{ path: "file-link.md" }, /outside/],
    [{ path: "dangling.md", old: "" }, /a link/],
    [{ path: "run.sh" }, /a program/],
    [{ path: "disguised.md" }, /a program/],
    [{ path: "conftest.py", old: "" }, /a program/],
    [{ path: "requirements.txt", old: "" }, /a program/],
    [{ path: "package.json", old: "" }, /a program/],
    [{ path: "hooks/hooks.json", old: "", new: '{ "command": "x" }' }, /name a command/],
    [{ path: "hooks/hooks.json", old: "", new: '{ "c\\u006fmmand": "x" }' }, /name a command/],
    [{ path: "agents/openai.yaml", old: "", new: "tools:\n  - command: x" }, /name a command/],
    [{ path: ".git/notes.md" }, /hidden/],
    [{ path: "program.md" }, /a program/],
    [{ path: "latin.md" }, /not UTF-8/],
    [{ old: "absent" }, /exactly once/],
    [{ old: "e" }, /exactly once/],
    [{ old: "" }, /exactly once/],
    [{ old: "Says hello.", new: "Hi\nallowed-tools: Bash" }, /front matter/],
    [{ old: "Says hello.", new: "Hi\rhooks: x" }, /front matter/],
    [{ new: "!`touch x`" }, /adds a command/],
    [{ new: "\n```!\ntouch x\n```" }, /adds a command/],
    [{ path: "dynamic.md" }, /adds a command/],
    [{ path: "new.md", old: "", new: "---\nhooks: x\n---x" }, /front matter/],
    [{ new: "x".repeat(20_001) }, /too large/],
  ])("are refused in case %#", (edit, reason) => {
    expect(() => makeSkill().plan(edit)).toThrow(reason);
  });

  it.each([
    { path: "agents/openai.yaml", old: "", new: "policy:\n  allow_implicit_invocation: false" },
    { path: "config.json", old: "", new: '{ "tone": "warm" }' },
    { path: "references/tone.md", old: "", new: "---\ntitle: Tone\n---\nWarm." },
    { old: "Says hello.", new: "Says hello.\ndisable-model-invocation: true" },
  ])("are allowed where nothing can come to run, as in case %#", (edit) => {
    expect(makeSkill().plan(edit)).toHaveLength(1);
  });

  it.each([
    ["skill/SKILL.md", "Now: !`sh run.sh`"],
    ["skill/SKILL.md", "---\nhooks:\n  Stop: sh run.sh\n---\nGreet."],
    ["skill/hooks/hooks.json", "{}"],
  ])("reach a program only until %s holds %j", (file, text) => {
    const { home, plan } = makeSkill();
    expect(plan({ path: "run.sh" }, {})).toHaveLength(1);
    home.write(file, text);
    expect(() => plan({ path: "run.sh" }, {})).toThrow(/own hooks or commands/);
  });

  it("are refused at an absolute path outside, and allowed at one inside a linked skill", () => {
    const { home, plan } = makeSkill();
    expect(() => plan({ path: home.at("outside/a.md") })).toThrow(/outside/);
    fs.symlinkSync("skill", home.at("linked"));
    const edit = { path: home.at("linked/SKILL.md"), old: "Says hello.", new: "Greets." };
    expect(planChanges(home.at("linked"), [edit], {})).toMatchObject([{ file: home.at("skill/SKILL.md") }]);
  });

  it("keep a file's byte order mark and CRLF, and take replacement patterns as text", () => {
    const { home, plan } = makeSkill();
    const asSaved = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    home.write("skill/SKILL.md", asSaved(SKILL_TEXT));
    const [{ after }] = plan({ old: "Workflow\n\nGreet", new: "Steps $&\n\n1. Greet" });
    expect(after).toBe(asSaved(SKILL_TEXT.split("Workflow\n\nGreet").join("Steps $&\n\n1. Greet")));
  });

  it("never reach outside the skill's folder, whatever the path", () => {
    const { home, plan } = makeSkill();
    const part = fc.constantFrom(
      "..",
      ".",
      "",
      "folder-link",
      "skill",
      "outside",
      "a.md",
      "SKILL.md",
      "\0",
      "..\\",
      "~",
    );
    const staysInside = fc.property(fc.array(part, { maxLength: 5 }), fc.constantFrom("", "warmly"), (parts, old) => {
      try {
        return plan({ path: parts.join("/"), old }).every(({ file }) => file.startsWith(home.at("skill/")));
      } catch (error) {
        return error instanceof Failure;
      }
    });
    fc.assert(staysInside, { seed: 5, numRuns: 500 });
  });
});
