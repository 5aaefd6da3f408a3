// Drives a shell or an interactive client in a pane of the sandbox's default tmux server.
import { setTimeout as sleep } from "node:timers/promises";
import { quoteCommand } from "../../../src/base/quote.ts";
import { until } from "../home.js";
import { APP } from "./account.js";

const READY = /accept edits on|\? for shortcuts|default · [~/]|Type your message|ctrl\+p commands|\/ commands/;
/** Lets a client run its tools unasked, unless the test gives a flag that matches. */
const PERMISSIONS = {
  claude: [/^--permission-mode/, "--permission-mode", "acceptEdits"],
  gemini: [/^--approval-mode/, "--yolo"],
  copilot: [/^--(?:allow|deny)-/, "--allow-all-tools"],
};
/** Clients take an Enter that follows the text at once for part of a paste. */
const PASTE_WINDOW_MS = 600;
/** On a loaded machine, a client can take over a minute to start. */
const PATIENCE_MS = 180_000;
const REPASTE_MS = 20_000;

/** A new window with a shell. The session is made if need be. */
export async function openShell(box, { cwd = APP, session = "main" } = {}) {
  const exists = (await box.run(["tmux", "has-session", "-t", `=${session}`])).exitCode === 0;
  const create = exists ? ["new-window", "-t", `=${session}:`] : ["new-session", "-s", session];
  return attachPane(box, await box.tmux(...create, "-d", "-c", cwd, "-P", "-F", "#{pane_id}"));
}

/** Codex asks for approval only with `args: ["-s", "read-only"]`. */
export async function openClient(box, client, { args, ...where } = {}) {
  const pane = await openShell(box, where);
  await pane.start(client, args);
  return pane;
}

export function attachPane(box, id) {
  const pane = {
    id,
    screen: () => box.tmux("capture-pane", "-p", "-J", "-t", id),
    /** Expands a tmux format, such as `#{pane_title}`. */
    show: (format) => box.tmux("display-message", "-p", "-t", id, format),
    keys: (...keys) => box.tmux("send-keys", "-t", id, ...keys),

    /** Waits for a string or pattern to be on the screen. */
    waitFor: (expected) =>
      pane.until(async () => {
        const screen = await pane.screen();
        return typeof expected === "string" ? screen.includes(expected) : expected.test(screen);
      }),
    /** `until`, with the screen in the error. */
    until: (look) =>
      until(look, { timeoutMs: PATIENCE_MS }).catch(async (error) => {
        throw new Error(`${error.message}\n${await pane.screen()}`);
      }),

    /** Starts a client from this pane's shell. */
    async start(client, args = []) {
      const [overruling, ...permissions] = PERMISSIONS[client] ?? [];
      const flags = args.some((arg) => overruling?.test(arg)) ? [] : permissions;
      await pane.keys("-l", "--", `clear; ${quoteCommand([client, ...flags, ...args])}\n`);
      await pane.waitFor(READY);
      await sleep(PASTE_WINDOW_MS);
    },
    /** Types a line, such as `/clear`, and presses Enter. */
    async type(text) {
      let pastedMs = 0;
      await pane.until(async () => {
        if (pastedMs > 0 && (await pane.screen()).includes(text.slice(0, 40))) return true;
        if (Date.now() - pastedMs < REPASTE_MS) return false;
        // A client that is still loading can drop its input.
        if (pastedMs > 0) await pane.keys("C-u");
        // Pasted, because Codex takes a `?` in a burst of keys for its shortcut to the help.
        await box.tmux("set-buffer", "-b", id, "--", text);
        await box.tmux("paste-buffer", "-p", "-d", "-b", id, "-t", id);
        pastedMs = Date.now();
      });
      await sleep(PASTE_WINDOW_MS);
      await pane.keys("Enter");
    },
    /** Types a prompt and gives the ledger entry of the first reply, whose `session` is the conversation's id, if sent. */
    begin: (prompt) => converse(prompt, () => true),
    /** The same, but waits until the turn's last reply is on the screen. */
    async ask(prompt) {
      const reply = await converse(prompt, ({ last }) => last);
      await pane.waitFor(reply.text.split("\n")[0]);
      return reply;
    },

    /** Leaves the client as a user would. */
    async exit() {
      await pane.type("/exit");
      await backAtShell();
    },
    /** Kills the foreground job, as a crash would. */
    async crash() {
      const shell = await pane.show("#{pane_pid}");
      await box.run(["bash", "-c", 'kill -KILL -- -$(($(ps -o tpgid= -p "$0")))', shell], { reject: true });
      await backAtShell();
    },
  };

  async function converse(prompt, isWanted) {
    const before = box.ledger().length;
    await pane.type(prompt);
    const isReply = (entry) => entry.kind === "turn" && !entry.worker && isWanted(entry);
    return pane.until(() => box.ledger().slice(before).find(isReply));
  }
  const backAtShell = () => pane.until(async () => (await pane.show("#{pane_current_command}")) === "bash");

  return pane;
}
