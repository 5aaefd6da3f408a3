import fs from "node:fs";
import { expect, it } from "vitest";
import { makeHome, until } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { makeTmuxHome, sessionId } from "../../support/tmux.js";
import { ClaudeTranscript } from "../../support/transcripts.js";

const [ZIP, COUPON, DELETED, LIVE] = [1, 2, 3, 4].map(sessionId);

/** Newest first: ZIP, COUPON in another project, and DELETED, which only the archive has. */
async function addHistory(home) {
  const add = (id, folder, day) => {
    fs.mkdirSync(home.at(folder), { recursive: true });
    return new ClaudeTranscript(home, { id, cwd: home.at(folder), start: `2026-03-0${day}T09:00:00Z` });
  };
  add(ZIP, "app", 3).title("Zip error").prompt("Fix the zip error").reply("Closed the archive.");
  add(COUPON, "shop", 2).title("Coupon totals").prompt("Sums are off").reply("Looking.").reply("It was the rounding.");
  const deleted = add(DELETED, "app", 1).title("Old upgrade").prompt("Upgrade Vitest").reply("Upgraded.");
  await home.run(["run", "session-save", "archive"]);
  fs.rmSync(deleted.file);
  fs.mkdirSync(home.at(".claude/sessions"), { recursive: true });
}

async function openPicker(home, command = "agentcron resume") {
  const pane = await home.window();
  await home.tmux("resize-window", "-t", pane.id, "-x", "80", "-y", "24");
  await pane.run(`clear; before=$(stty -g); ${command}; echo "exit $? $([ "$before" = "$(stty -g)" ] && echo sane)"`);
  await until(async () => /esc quit/.test(await pane.screen()) && !/reading…|searching…/.test(await pane.screen()));
  return {
    ...pane,
    selects: (title) => until(async () => new RegExp(`^▌.*${title}`, "m").test(await pane.screen())),
    async hasEnded(exitCode) {
      await pane.waitFor(`exit ${exitCode} sane`);
      expect(await pane.show("#{alternate_on} #{cursor_flag} #{wrap_flag}")).toBe("0 1 1");
      expect(await pane.screen()).not.toContain("esc quit");
    },
  };
}

it("without a terminal, lists the candidates", async () => {
  const home = makeHome();
  await addHistory(home);
  for (const command of ["resume", "open"])
    expect(await home.run([command])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`${ZIP}  claude`) });
  expect(await home.run(["resume", "the", "rounding"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`nearest:\n  ${COUPON}  claude  Coupon totals`),
  });
  const { stdout: file } = await home.run(["open", "zip", "error", "--path"]);
  const note = fs.readFileSync(file, "utf8");
  fs.appendFileSync(file, "Mine: \x1b[2JDB_PASSWORD=Zq8vLm3xTk92\n");
  expect((await home.run(["open", ZIP, "--print"])).stdout).toBe(`${note}Mine: DB_PASSWORD=[redacted]`);
});

describeNeeding(["tmux", "bash"], "the picker", () => {
  it("moves, searches, narrows to a project, follows a resize and resumes a stopped session", async () => {
    const home = makeTmuxHome();
    await addHistory(home);
    const picker = await openPicker(home);
    await picker.selects("Zip error");
    await picker.keys("NPage");
    await picker.selects("Old upgrade");
    await picker.keys("Up");
    await picker.selects("Coupon totals");
    await picker.keys("Tab");
    await picker.waitFor("2 in app");
    expect(await picker.screen()).not.toContain("Coupon");
    await picker.keys("Tab", "roundng");
    await picker.waitFor("┃ It was the rounding.");
    await home.tmux("resize-window", "-t", picker.id, "-x", "200", "-y", "40");
    await picker.selects("Coupon totals +near │ Coupon totals");
    await home.tmux("resize-window", "-t", picker.id, "-x", "30", "-y", "6");
    await picker.selects("Coupon");
    await picker.keys("Enter");
    await picker.waitFor("claude is ready");
    expect(home.takeStarts()).toEqual([[home.at("shop"), `claude --resume ${COUPON}`]]);
    await picker.keys("hello", "Enter", "C-d");
    await picker.hasEnded(0);
    expect(home.read("typed-into-agent")).toBe("hello\n");
  });

  it("brings a deleted session back, also when Enter comes before the search has answered", async () => {
    const home = makeTmuxHome();
    await addHistory(home);
    const picker = await openPicker(home);
    await picker.keys("vitest", "Enter");
    await picker.waitFor("claude is ready");
    expect(await picker.screen()).toContain("it is back from the archive");
    expect(home.takeStarts()).toEqual([[home.at("app"), `claude --resume ${DELETED}`]]);
  });

  it("shows an agent that starts to wait meanwhile, keeps the selection, and goes to its pane", async () => {
    const home = makeTmuxHome();
    await addHistory(home);
    const picker = await openPicker(home, "agentcron open");
    await picker.keys("Down");
    const live = await (await home.window()).startAgent("claude", 4, { prefix: "STATUS=waiting" });
    const transcript = new ClaudeTranscript(home, { id: LIVE, cwd: home.at("app") });
    transcript.prompt("Publish the package").tool("Bash", { command: "npm publish" }, { pending: true });
    await picker.waitFor("Publish the package");
    await picker.selects("Coupon totals");
    await picker.keys("PPage");
    await picker.waitFor(`in ${live.id} to run \`npm publish\``);
    await picker.keys("C-r");
    await picker.hasEnded(0);
    expect(await home.tmux("display", "-p", "-t", "main:", "#{pane_id}")).toBe(live.id);
  });

  it("starts from words that name no single session, and pages the note", async () => {
    const home = makeTmuxHome();
    await addHistory(home);
    const picker = await openPicker(home, "PAGER='grep ^session: | tr a-z A-Z' agentcron open --print sums off");
    expect(await picker.screen()).toContain("open ❯ sums off");
    await picker.keys("Enter");
    await picker.hasEnded(0);
    expect(await picker.screen()).toContain("SESSION: COUPON TOTALS");
  });

  it("resumes in a new window from a popup, which has no pane", async () => {
    const home = makeTmuxHome();
    await addHistory(home);
    const picker = await openPicker(home, "env -u TMUX_PANE agentcron resume");
    await picker.keys("Enter");
    await picker.hasEnded(0);
    await home.pane("main:").waitFor("claude is ready");
    expect(home.takeStarts()).toEqual([[home.at("app"), `claude --resume ${ZIP}`]]);
  });

  it.each([
    ["Escape", 0],
    ["C-c", 130],
    ["SIGTERM", 1],
    ["SIGQUIT", 1],
    ["SIGUSR2", 1],
  ])("gives the terminal back at %s", async (ending, exitCode) => {
    const home = makeTmuxHome();
    // SIGUSR2 stands for a bug: it throws where nothing catches.
    home.write(
      "hook.cjs",
      `require("fs").writeFileSync("${home.at("pid")}", String(process.pid)); process.on("SIGUSR2", () => { throw new Error("A bug"); });`,
    );
    const picker = await openPicker(home, "NODE_OPTIONS='-r ../hook.cjs' agentcron resume");
    expect(await picker.screen()).toContain("No sessions yet.");
    if (ending.startsWith("SIG")) process.kill(Number(home.read("pid")), ending);
    else await picker.keys(ending);
    await picker.hasEnded(exitCode);
    if (ending === "SIGUSR2") expect(await home.tmux("capture-pane", "-pS-", "-t", picker.id)).toContain("A bug");
  });

  it("lets no control sequence or secret through, from a transcript, a note or a paste", async () => {
    const home = makeTmuxHome();
    const hostile = "\x1b]2;taken\x07\x1b[?1049l\x9b2J\x1b_pi:c\x07\r漢字🎉 DB_PASSWORD=Zq8vLm3xTk92";
    const transcript = new ClaudeTranscript(home, { cwd: `/work/${hostile}` }).title(
      `Odd ${hostile} ${"長".repeat(99)}`,
    );
    transcript.prompt(`Ask ${hostile}`, { gitBranch: hostile }).reply(`Reply ${hostile}`);
    const file = await home.succeed(["open", transcript.id, "--path"]);
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace("Brief\n\n", `Brief\n\n- Mine ${hostile}\n`));
    const picker = await openPicker(home);
    await picker.waitFor("• Mine");
    await home.tmux("set-buffer", "mine\x1b]2;taken\x07\nodd");
    await home.tmux("paste-buffer", "-p", "-t", picker.id);
    await picker.waitFor("┃ ");
    const screen = await picker.screen();
    expect(screen).toMatch(/^▌.*Odd/m);
    expect(screen).toMatch(/esc quit *$/);
    expect(screen).not.toContain("Zq8vLm3x");
    expect(await picker.show("#{alternate_on} #{pane_title}")).toMatch(/^1 (?!taken)/);
  });
});
