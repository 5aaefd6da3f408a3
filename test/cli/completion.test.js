import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { makeHome, until } from "../support/home.js";
import { describeNeeding } from "../support/needs.js";
import { makeTmuxHome } from "../support/tmux.js";

const job = { type: "command", run: ["true"] };

describe("suggestions", () => {
  const suggestions = async (home, words) => {
    const { stdout, exitCode } = await home.run(["complete-words", "--", ...words]);
    expect(exitCode).toBe(0);
    return stdout.match(/^\S+/gm) ?? [];
  };

  it("follow the declared commands, flags and choices", async () => {
    const home = makeHome();
    home.write("other.json", JSON.stringify({ jobs: { backup: job, build: job } }));
    for (const [words, expected] of [
      [["comp"], ["completion"]],
      [
        ["hook", "--json", ""],
        ["shutdown", "login"],
      ],
      [["hook", "login", ""], []],
      [["status", "--con"], ["--config"]],
      [["--config", "run", "stat"], ["status"]],
      [["search", "--agent", "cl"], ["claude"]],
      [["--config=other.json", "run", "backup", "b"], ["build"]],
    ])
      expect(await suggestions(home, words), words.join(" ")).toEqual(expected);
  });

  it("never run a script config in the working directory, but know its jobs once a command has", async () => {
    const home = makeHome();
    const script = `import fs from "node:fs"; fs.writeFileSync("ran", ""); export default ${JSON.stringify({ jobs: { backup: job } })};`;
    home.write("agentcron.config.mjs", script);
    expect(await suggestions(home, ["run", "b"])).toEqual([]);
    expect(fs.existsSync(home.at("ran"))).toBe(false);
    await home.run(["run", "backup"]);
    expect(await suggestions(home, ["run", "b"])).toEqual(["backup"]);
  });
});

const SHELLS = {
  bash: ["bash --noprofile --norc", `eval "$(agentcron completion bash)"`],
  zsh: ["zsh -f", `autoload compinit; compinit -u -D; eval "$(agentcron completion zsh)"`],
  fish: ["fish --no-config", "set fish_autosuggestion_enabled 0; agentcron completion fish | source"],
};

for (const [shell, [start, setUp]] of Object.entries(SHELLS)) {
  describeNeeding(["tmux", shell], `Tab in ${shell}`, () => {
    it("completes commands, flags, values, jobs and files, and runs nothing that was typed", async () => {
      const home = makeTmuxHome();
      home.configure({ jobs: { "db:backup": job } });
      home.write("app/settings.json", "{}");
      const pane = await home.window();
      await pane.run(`exec ${start}`, shell);
      await pane.run(`${setUp}; touch loaded`);
      await until(() => fs.existsSync(home.at("app/loaded")));
      for (const [typed, completed] of [
        ["hist", "history"],
        ["seq tool-l", "seq tool-lifecycle"],
        ["run --dr", "run --dry-run"],
        ["seq turns --format=c", "seq turns --format=csv"],
        ["run db:b", "run db:backup"],
        ["hook login --config sett", "hook login --config settings.json"],
        ['search "$(touch ran)" --pro', 'search "$(touch ran)" --project'],
      ]) {
        await pane.keys("-l", "--", `agentcron ${typed}\t`);
        await pane.waitFor(`agentcron ${completed}`);
        await pane.keys("C-u");
      }
      expect(fs.existsSync(home.at("app/ran"))).toBe(false);
    });
  });
}
