import { expect, it } from "vitest";
import { until } from "../../support/home.js";
import { APP, describeWithRealClients, startSandbox } from "../../support/real-clients.js";

const ANSWERS = { "Add 2 and 2": "It is 4.", "Name France": "Paris.", "Name Italy": "Rome.", "Name Spain": "Madrid." };
const [SUM, FRANCE, ITALY, SPAIN] = Object.keys(ANSWERS);
const SLOW = { timeout: 300_000 };

async function agentcron(box, ...args) {
  return JSON.parse((await box.run(["agentcron", ...args, "--json"], { reject: true })).stdout);
}

/** A client that has been asked `prompt`, in a conversation of its own or in one that /clear began. */
async function converse(box, client, prompt, { args, afterClear } = {}) {
  box.script({ [SUM]: [{ text: ANSWERS[SUM] }], [prompt]: [{ text: ANSWERS[prompt] }] });
  const pane = await box.openClient(client, { args });
  if (afterClear) {
    await pane.ask(SUM);
    await pane.type("/clear");
    await pane.until(async () => !(await pane.screen()).includes("It is 4."));
  }
  const { session, text } = await pane.ask(prompt);
  return { pane, session, answer: text, place: await pane.show("#{session_name}:#{window_index}") };
}

async function killServer(box) {
  await box.tmux("kill-server");
  await until(async () => (await box.run(["pgrep", "-f", "^claude|bin/codex( --no-daemon)?$"])).exitCode === 1);
}

async function expectRestored(box, conversations) {
  const { rows } = await agentcron(box, "restore", "--go");
  expect(rows.map(({ action, status }) => `${action} ${status}`)).toEqual(conversations.map(() => "start running"));
  for (const { place, answer } of conversations) {
    await box.pane(place).waitFor(answer);
    const others = conversations.filter((other) => other.answer !== answer).map((other) => other.answer);
    const screen = await box.pane(place).screen();
    expect(others.filter((other) => screen.includes(other))).toEqual([]);
  }
  expect((await agentcron(box, "restore", "--go")).rows.filter(({ action }) => action === "start")).toEqual([]);
}

const untilTitle = ({ pane }, text) => pane.until(async () => (await pane.show("#{pane_title}")).startsWith(text));
const identities = ({ rows }) => rows.map(({ session_id, match }) => [session_id, match]);

describeWithRealClients("real clients in one directory", () => {
  it("come back each in its own pane: two of Claude Code, two of Codex without its daemon", SLOW, async () => {
    const box = await startSandbox();
    box.configure({ jobs: { snapshot: { type: "snapshot", keepFlags: ["--no-daemon"] } } });
    const conversations = [
      await converse(box, "claude", FRANCE, { afterClear: true }),
      await converse(box, "claude", ITALY),
      await converse(box, "codex", SPAIN, { args: ["--no-daemon"], afterClear: true }),
      await converse(box, "codex", SUM, { args: ["--no-daemon"] }),
    ];

    expect(identities(await agentcron(box, "snapshot"))).toEqual(
      conversations.map(({ session }) => [session, "exact"]),
    );
    await killServer(box);
    await expectRestored(box, conversations);
  });

  it(
    "come back through Codex's daemon by their names, and are marked as guesses while those repeat",
    SLOW,
    async () => {
      const box = await startSandbox();
      const conversations = [
        await converse(box, "codex", FRANCE),
        await converse(box, "codex", ITALY, { afterClear: true }),
      ];
      // On a busy machine Codex may never ask the model for a name.
      for (const conversation of conversations) {
        await conversation.pane.type("/rename Twin");
        await untilTitle(conversation, "Twin");
      }

      const guessed = await agentcron(box, "snapshot");
      expect(guessed.rows.map(({ match }) => match)).toEqual(["guess", "guess"]);
      expect(new Set(guessed.rows.map(({ session_id }) => session_id)).size).toBe(2);

      for (const [position, name] of ["West | coast", "South"].entries()) {
        await conversations[position].pane.type(`/rename ${name}`);
        await untilTitle(conversations[position], name);
      }
      expect(identities(await agentcron(box, "snapshot"))).toEqual(
        conversations.map(({ session }) => [session, "title"]),
      );
      await killServer(box);
      await expectRestored(box, conversations);
    },
  );

  it("come back through Codex's daemon exactly, with the title that doctor advises", SLOW, async () => {
    const box = await startSandbox();
    const [setting] = /terminal_title = \[.*\]/.exec((await box.run(["agentcron", "doctor"])).stdout);
    box.write(".codex/config.toml", `tui.${setting}\n${box.read(".codex/config.toml")}`);
    const conversations = [
      await converse(box, "codex", FRANCE, { afterClear: true }),
      await converse(box, "codex", ITALY),
    ];

    expect(identities(await agentcron(box, "snapshot"))).toEqual(
      conversations.map(({ session }) => [session, "exact"]),
    );
    await killServer(box);
    const daemons = (await box.run(["pgrep", "-f", "app-server"])).stdout.split("\n");
    await box.run(["kill", "-KILL", ...daemons]);
    await expectRestored(box, conversations);
  });

  it("are reported at a dialog, when their session has gone, and when they had none yet", SLOW, async () => {
    const box = await startSandbox();
    await box.openClient("claude");
    const { session } = await converse(box, "codex", SUM, { args: ["--no-daemon"] });
    const snapshot = await agentcron(box, "snapshot");
    expect(snapshot.rows[0]).toMatchObject({ command: "claude", session_id: null, match: "exact" });
    await killServer(box);

    box.write("other/README.md", "");
    const gone = "00000001-0000-4000-8000-000000000000";
    const rows = [
      snapshot.rows[0],
      { tool: "claude", command: "claude --continue", cwd: "~/other" },
      { tool: "codex", command: `codex resume ${session}`, cwd: "~/other", session_id: session },
      { tool: "claude", command: `claude --resume ${gone}`, cwd: APP, session_id: gone },
    ];
    const file = box.write("saved.json", JSON.stringify({ ...snapshot, rows }));
    const { exitCode, stdout } = await box.run(["agentcron", "restore", file, "--go", "--json"]);
    expect(JSON.parse(stdout).rows.map(({ status }) => status)).toEqual(["running", "dialog", "dialog", "failed"]);
    expect(exitCode).toBe(1);
  });
});
