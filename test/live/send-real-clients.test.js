import fs from "node:fs";
import { build } from "esbuild";
import { expect, it } from "vitest";
import { ROOT } from "../support/needs.js";
import { APP, describeWithRealClients, startSandbox } from "../support/real-clients.js";

const SLOW = { timeout: 400_000 };
const APPROVAL = /Do you want to proceed|Would you like to run/;
const DRIVER = `
  import { defaultSources } from "./src/agents/sources.ts";
  import { listSessions } from "./src/catalog/list.ts";
  import { sendPrompt } from "./src/live/send.ts";
  import { findLiveSessions } from "./src/live/sessions.ts";
  const [id, text] = process.argv.slice(2);
  const sources = defaultSources(process.env, process.env.HOME);
  const live = (await findLiveSessions(sources)).get(id);
  const ref = listSessions(sources).sessions.find((one) => one.id === id);
  const context = { settings: { home: process.env.HOME }, signal: new AbortController().signal };
  console.log(await sendPrompt(context, { ref, live }, text).catch((error) => error.message));`;

/** Gives a function that calls `sendPrompt` inside the sandbox, and gives its result or its error's message. */
async function senderIn(box) {
  const { outputFiles } = await build({
    stdin: { contents: DRIVER, resolveDir: ROOT },
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
    bundle: true,
    packages: "bundle",
    platform: "node",
    format: "esm",
    write: false,
  });
  const driver = box.write("send.mjs", outputFiles[0].text);
  return async (id, text) => (await box.run(["node", driver, id, text], { reject: true })).stdout;
}

describeWithRealClients("a prompt for a live session", () => {
  it.each([
    { client: "claude", args: [] },
    { client: "codex", args: ["-s", "read-only"] },
  ])("keeps the draft and the open approval in $client", SLOW, async ({ client, args }) => {
    const box = await startSandbox();
    const send = await senderIn(box);
    const pane = await box.openClient(client, { args });
    const { session } = await pane.ask("What is 2 + 2?");
    await pane.keys("-l", "my draft");
    await pane.waitFor("my draft");
    expect(await send(session, "!mkdir ran\nWhat is the capital of France?")).toBe("delivered");
    await pane.waitFor(/Paris\..*[❯›]\smy draft/s);
    await pane.keys("C-u");

    await pane.begin("Run the guarded command");
    await pane.waitFor(APPROVAL);
    expect(await send(session, "And the capital of Italy?")).toBe("queued");
    expect(await pane.screen()).toMatch(APPROVAL);
    expect(["ran", "guarded.txt"].filter((name) => fs.existsSync(box.at(APP, name)))).toEqual([]);
    await pane.keys("Enter");
    await pane.waitFor("Rome.");
    expect(JSON.stringify(box.ledger())).not.toContain("my draft");

    await box.run(["agentcron", "save", session], { reject: true });
    const note = box.read(box.list("2ndBrain").find((name) => name.endsWith(".md")));
    const sent = [...note.matchAll(/^\*Sent by agentcron:\*\n\n(.*)/gm)].map(([, line]) => line);
    expect(sent).toEqual(["!mkdir ran", "And the capital of Italy?"]);
  });

  it("fails if Claude holds it for approval", SLOW, async () => {
    const box = await startSandbox();
    const send = await senderIn(box);
    box.write(".claude/settings.json", JSON.stringify({ skipDangerousModePermissionPrompt: true }));
    const pane = await box.openShell();
    await pane.keys("claude --permission-mode bypassPermissions", "Enter");
    await pane.waitFor("bypass permissions");
    const { session } = await pane.ask("What is 2 + 2?");
    expect(await send(session, "And the capital of Italy?")).toMatch(/holds the prompt for your approval/);
    expect(JSON.stringify(box.ledger())).not.toContain("Italy");
  });
});
