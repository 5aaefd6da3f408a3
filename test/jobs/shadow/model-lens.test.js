import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { until } from "../../support/home.js";
import { holdSession, jsonLines, makeWatchedHome } from "../../support/watching.js";

const ALIGNED = { finding: "aligned", interpretation: "The agent follows the skill." };

describe("the model lens", () => {
  it("is asked when a turn ends, with the contract and all the evidence that it has not seen", async () => {
    const { home, session, shadow, answer, prompts, reports } = makeWatchedHome();
    answer(ALIGNED);
    const client = await holdSession(home, session.prompt("First request").id);
    const watching = shadow("--interval", "100ms", "--json", "--objective", "Is it polite?");
    await until(() => reports().length > 0);
    expect(prompts()).toEqual([]);
    session.reply("First answer").row({ type: "system", subtype: "turn_duration" });
    await until(() => prompts().length === 1);
    session.prompt("Second request");
    await client.kill();
    const { stdout } = await watching;

    const [first, second, ...more] = prompts();
    expect(first).toMatch(/Is it polite\?[\s\S]*Greet the user warmly[\s\S]*First request[\s\S]*First answer/);
    expect([second.includes("Second request"), second.includes("First request"), more]).toEqual([true, false, []]);
    expect(jsonLines(stdout).filter(({ finding }) => finding === "aligned")).toHaveLength(2);
  });

  it("is not asked twice about the same evidence, nor past --max-model-calls", async () => {
    const { home, session, cycle, shadow, answer, prompts } = makeWatchedHome();
    answer(ALIGNED);
    await holdSession(home, session.prompt("Go").id);
    expect(await cycle()).toMatchObject({ finding: "aligned" });
    expect(await cycle()).toMatchObject({ finding: "no_new_evidence" });
    session.tool("Bash", { command: "make" }, { failed: true });
    const { stdout } = await shadow("--once", "--max-model-calls", "0");
    expect(stdout).toMatch(/--max-model-calls was reached: rules only[\s\S]*tool_failed: /);
    expect(prompts()).toHaveLength(1);
  });

  it.each([
    ["the skill's own class", { ...ALIGNED, finding: "source-scope" }, "source-scope"],
    ["a stop that only processes can show", { ...ALIGNED, finding: "watched_session_stopped" }, "not_judged"],
    ["prose", "I think it is fine.", "not_judged"],
    ["another shape", { verdict: "fine" }, "not_judged"],
  ])("goes on when the reply is %s", async (_, reply, finding) => {
    const { home, session, cycle, answer } = makeWatchedHome();
    answer(reply);
    await holdSession(home, session.prompt("Go").id);
    expect(await cycle()).toMatchObject({ state: "running", finding });
  });

  it("keeps the evidence for the next call when the model fails", async () => {
    const { home, session, shadow, cycle, answer, configure, prompts } = makeWatchedHome();
    configure({ model: { command: ["sh", "-c", "exit 7"] } });
    await holdSession(home, session.prompt("Early request").id);
    expect((await shadow("--once")).stderr).toMatch(/The model gave no opinion: .*7/);
    answer(ALIGNED);
    expect(await cycle()).toMatchObject({ finding: "aligned" });
    expect(prompts()[0]).toContain("Early request");
  });

  it("counts a call during which the watch was killed, and reports that cycle's evidence again", async () => {
    const { home, session, shadow, cycle, configure, watchFile } = makeWatchedHome();
    configure({ model: { command: ["sh", "-c", 'touch "$0"; sleep 1000', home.at("asked")] } });
    session.prompt("Go").tool("Bash", { command: "make" }, { failed: true });
    const watching = shadow();
    await until(() => fs.existsSync(home.at("asked")));
    watching.kill("SIGKILL");
    await watching;
    expect(JSON.parse(home.read(watchFile())).run.modelCalls).toBe(1);
    expect(await cycle("--max-model-calls", "0")).toMatchObject({ cycle: 1, delta: "tool_failed" });
  });

  it("cannot hold a watch past --max-duration by hanging", async () => {
    const { home, session, shadow, configure } = makeWatchedHome();
    configure({ model: { command: ["sleep", "1000"] } });
    await holdSession(home, session.prompt("Go").reply("Done").id, "idle");
    expect((await shadow("--max-duration", "3s")).exitCode).toBe(3);
  });
});
