import { expect, it } from "vitest";
import { until } from "../support/home.js";
import { readNotes } from "../support/notes.js";
import { USER_ID } from "../support/real-clients/account.js";
import { describeWithRealClients, startSandbox } from "../support/real-clients.js";

/** All in one directory. The two that run twice are those with the weakest link from pane to session. */
const CLIENTS = ["claude", "codex", "copilot", "gemini", "gemini", "opencode", "opencode"];
const ALWAYS_SURE = ["claude", "copilot"];
const ANSWERS = ["Aardvark", "Buffalo", "Cheetah", "Dolphin", "Elephant", "Flamingo", "Giraffe"];

describeWithRealClients("the five real clients in one tmux server", () => {
  it("are saved, and each comes back to its own conversation or is flagged as a guess", {
    timeout: 1_200_000,
  }, async () => {
    const box = await startSandbox();
    const agentcron = async (...args) => (await box.run(["agentcron", ...args], { reject: true })).stdout;
    const panes = [];
    for (const [index, client] of CLIENTS.entries()) {
      const prompt = `Name animal number ${index}`;
      box.script({ [prompt]: [{ text: ANSWERS[index] }] });
      panes.push(await box.openClient(client));
      await panes[index].ask(prompt);
    }

    // A reply can be on the screen before it is in the store.
    const notes = await until(async () => {
      await agentcron("save", "--all");
      const found = ANSWERS.map((answer) => readNotes(box).filter(({ transcript }) => transcript.includes(answer)));
      return found.every((holders) => holders.length > 0) && found;
    });
    expect(notes.map((holders) => holders.map(({ properties }) => properties.agent))).toEqual(CLIENTS.map((c) => [c]));
    const ids = notes.map(([{ properties }]) => properties.session_id);

    const table = await agentcron("snapshot");
    const { rows } = JSON.parse(box.read(".llm/resume-after-reboot-state.json"));
    const guesses = rows.filter(({ match }) => match === "guess");
    expect(rows.map(({ tool }) => tool)).toEqual(CLIENTS);
    expect(rows.map(({ session_id }) => session_id).sort()).toEqual(ids.toSorted());
    expect(rows.filter((row, index) => row.session_id !== ids[index] && !guesses.includes(row))).toEqual([]);
    expect(guesses.filter(({ tool }) => ALWAYS_SURE.includes(tool))).toEqual([]);
    expect(
      table.split("\n").filter((line) => /^\s*\d.*guess/i.test(line)),
      table,
    ).toHaveLength(guesses.length);

    await box.tmux("kill-server");
    // The sandbox has its own process table. As in a reboot, nothing outlives the server.
    await until(async () => {
      const pids = (await box.run(["pgrep", "-u", String(USER_ID), "-f", CLIENTS.join("|")])).stdout
        .split("\n")
        .filter(Boolean);
      if (pids.length > 0) await box.run(["kill", "-KILL", ...pids]);
      return pids.length === 0;
    });

    // Seven clients that start at once can take longer than restore waits, so the screens are the proof.
    const restored = JSON.parse((await box.run(["agentcron", "restore", "--go", "--json"])).stdout);
    expect(restored.rows.map(({ action }) => action)).toEqual(CLIENTS.map(() => "start"));
    expect(restored.rows.filter(({ status }) => !["running", "unconfirmed"].includes(status))).toEqual([]);
    for (const { session_id, tmux } of rows) {
      const pane = box.pane(`${tmux.session}:${tmux.window}`);
      const answer = ANSWERS[ids.indexOf(session_id)];
      await pane.waitFor(answer);
      const screen = await pane.screen();
      expect(ANSWERS.filter((one) => screen.includes(one))).toEqual([answer]);
    }
    const again = JSON.parse(await agentcron("restore", "--go", "--json"));
    expect(again.rows.filter(({ action }) => action === "start")).toEqual([]);
  });
});
