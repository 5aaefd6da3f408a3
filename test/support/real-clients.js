// Runs the five real clients against a scripted model, where they can reach only loopback and a throwaway home.
//
//   describeWithRealClients("title", () => {
//     it("...", async () => {
//       const box = await startSandbox();                    // stopped after the test
//       const pane = await box.openClient("claude");         // a tmux window in ~/proj/app, ready for a prompt
//       await pane.ask("What is 2 + 2?");                    // real-clients/script.js lists the prompts
//       const { stdout } = await box.run(["agentcron", "save"]);
//     });
//   });
//
// Inside, the user is unprivileged, HOME is /home/dev, and PATH has the clients, `node` and the built `agentcron`.
// /tmp and the process table are the sandbox's own, so its default tmux server is private and its pids mean nothing
// outside: signal them with `box.run(["kill", ...])`. The clients come from $AGENTCRON_TEST_CLIENTS or .cache/clients,
// where .ci/run installs them.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { BIN, until } from "./home.js";
import { describeNeeding, ROOT } from "./needs.js";
import { APP, CLAUDE_SUBSCRIPTION, ENVIRONMENT, HOME, HOME_FILES, USER_ID } from "./real-clients/account.js";
import { attachPane, openClient, openShell } from "./real-clients/pane.js";

export { APP, HOME };

const CLIENTS = path.resolve(ROOT, process.env.AGENTCRON_TEST_CLIENTS ?? ".cache/clients");
const HARNESS = path.join(import.meta.dirname, "real-clients");

/** Put first on PATH, it makes `opencode` version 2. */
export const OPENCODE_2 = "/mnt/clients/opencode2/node_modules/.bin";

export function describeWithRealClients(title, body) {
  const clients = ["claude", "codex", "copilot", "gemini", "opencode"].map((name) =>
    path.join(CLIENTS, "node_modules/.bin", name),
  );
  return describeNeeding(
    [
      "linux",
      "root",
      "unshare",
      "nsenter",
      "setpriv",
      "ip",
      "tmux",
      "git",
      ...clients,
      path.join(CLIENTS, "opencode2"),
    ],
    title,
    body,
  );
}

/** With `shared`, as in `beforeAll`, the caller must `stop()` it. */
export async function startSandbox({ shared = false } = {}) {
  const outside = fs.mkdtempSync(path.join(os.tmpdir(), "agentcron-sandbox-"));
  const namespaces = ["--net", "--mount", "--uts", "--pid"];
  const asUser = ["setpriv", `--reuid=${USER_ID}`, `--regid=${USER_ID}`, "--clear-groups", "env", "-i"];
  const layout = { OUTSIDE: outside, CLIENTS, PRODUCT: ROOT, NODE: process.execPath, USER_ID: String(USER_ID) };
  const keeper = execa(
    "unshare",
    [...namespaces, "--fork", "--kill-child", "--mount-proc", "bash", path.join(HARNESS, "isolate.sh")],
    { env: { ...layout, EXECUTABLE: path.relative(ROOT, BIN) }, reject: false },
  );
  const firstProcess = () => fs.readFileSync(`/proc/${keeper.pid}/task/${keeper.pid}/children`, "utf8").trim();
  const exchange = (name) => path.join(outside, "exchange", name);
  const environment = { ...ENVIRONMENT };
  const script = { prompts: {} };
  const saveScript = () => fs.writeFileSync(exchange("script.json"), JSON.stringify(script));

  const box = {
    /** The outside path of a file in the sandbox's home, given relative to it or as /home/dev/... */
    at: (...parts) => path.join(outside, "home", path.relative(HOME, path.resolve(HOME, ...parts))),
    read: (name) => fs.readFileSync(box.at(name), "utf8"),
    /** Every file under a folder, relative to the home and sorted. */
    list(folder) {
      if (!fs.existsSync(box.at(folder))) return [];
      return fs
        .readdirSync(box.at(folder), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => path.relative(box.at(), path.join(entry.parentPath, entry.name)))
        .sort();
    },
    transcripts: () =>
      [".claude/projects", ".codex/sessions"].flatMap(box.list).filter((file) => file.endsWith(".jsonl")),
    /** Returns the file's path inside. */
    write(name, content, options) {
      const file = box.at(name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, content, options);
      for (let made = file; made !== box.at(); made = path.dirname(made)) fs.chownSync(made, USER_ID, USER_ID);
      return path.resolve(HOME, name);
    },
    configure: (config) => box.write(".config/agentcron/agentcron.config.json", JSON.stringify(config)),
    /** Gives Claude Code a subscription in place of its key, so that it knows usage limits. Call it before opening a pane. */
    subscribe() {
      delete environment.ANTHROPIC_API_KEY;
      box.write(".claude/.credentials.json", JSON.stringify(CLAUDE_SUBSCRIPTION));
      const oauthAccount = { accountUuid: "dummy", organizationUuid: "dummy", billingType: "stripe_subscription" };
      box.write(".claude.json", JSON.stringify({ ...JSON.parse(box.read(".claude.json")), oauthAccount }));
    },

    /** Runs a program inside, with execa's options. Never rejects: look at `exitCode`. */
    run(argv, { cwd = APP, env, ...options } = {}) {
      const variables = Object.entries({ ...environment, ...env }).map(([name, value]) => `${name}=${value}`);
      return execa(
        "nsenter",
        ["--target", firstProcess(), ...namespaces, ...asUser, "-C", cwd, ...variables, ...argv],
        {
          reject: false,
          ...(options.input === undefined && { stdin: "ignore" }),
          ...options,
        },
      );
    },
    /** Gives tmux's output, and rejects if it fails. */
    tmux: async (...args) => (await box.run(["tmux", ...args], { reject: true })).stdout,
    openShell: (options) => openShell(box, options),
    openClient: (client, options) => openClient(box, client, options),
    pane: (target) => attachPane(box, target),

    /** One entry for each request that the model has had; see real-clients/model-server.js. */
    ledger: () => fs.readFileSync(exchange("ledger.jsonl"), "utf8").split("\n").slice(0, -1).map(JSON.parse),
    /** Adds prompts to real-clients/script.js, in its form. */
    script(prompts) {
      Object.assign(script.prompts, prompts);
      saveScript();
    },
    /** Sets the reply to requests for structured output: `{ json }`, `{ text }`, `{ status }` or `{ text, hang }`. */
    answerSchemasWith(reply) {
      script.structured = reply;
      saveScript();
    },

    /** Ends every process inside, and deletes the home. */
    async stop() {
      keeper.stdin.end();
      await keeper;
      fs.rmSync(outside, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  if (!shared) onTestFinished(box.stop);

  await until(() => keeper.exitCode !== null || fs.existsSync(exchange("ledger.jsonl")));
  if (keeper.exitCode !== null) throw new Error(`The sandbox did not start: ${(await keeper).stderr}`);
  saveScript();
  for (const [name, content] of Object.entries(HOME_FILES)) box.write(name, content);
  await box.run(["sh", "-c", "git init -q -b main && git add . && git commit -qm init"], { reject: true });
  return box;
}
