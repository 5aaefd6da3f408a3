import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { planSkills, readPackageFolder } from "../../src/service/package-files.ts";
import { makeHome } from "../support/home.js";

test.each(readPackageFolder("skills"))(
  "$path is named as its folder, and uses only real commands and flags",
  async ({ path, content }) => {
    const { name, description } = parseYaml(content.split("---\n")[1]);
    expect(`${name}/SKILL.md`).toBe(path);
    expect(description).toContain("Use ");

    const commands = new Set([...content.matchAll(/(?:`|^ +)agentcron ((?:seq )?[a-z-]+)/gm)].map((match) => match[1]));
    let help = "";
    for (const command of commands) {
      const { stdout } = await makeHome().run([...command.split(" "), "--help"]);
      expect(stdout).toContain(`Usage: agentcron ${command}`);
      help += stdout;
    }
    expect(commands.size).toBeGreaterThan(0);
    for (const flag of content.match(/--[a-z][a-z-]+/g) ?? []) expect(help).toContain(flag);
  },
);

test("a ~ in the variable that moves an agent's folder is expanded", () => {
  const home = makeHome();
  home.write("work-claude/settings.json", "{}");
  const files = planSkills(home.dir, { CLAUDE_CONFIG_DIR: "~/work-claude" }).map(({ path }) => path);
  expect(files).toContain(home.at("work-claude/skills/agentcron-save/SKILL.md"));
});

test("OpenCode gets its skills beside its settings, and nothing in the folder of its database", () => {
  const home = makeHome();
  home.write(".config/opencode/opencode.json", "{}");
  home.write(".local/share/opencode/opencode.db", "");
  const files = planSkills(home.dir, {}).map(({ path }) => path);
  expect(files).toContain(home.at(".config/opencode/skills/agentcron-save/SKILL.md"));
  expect(files.filter((file) => file.includes(".local"))).toEqual([]);
});
