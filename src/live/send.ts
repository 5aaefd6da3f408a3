// Gives a prompt to a live session through its client's own channel. Keys are never typed: pasted text joins a draft,
// Enter approves what is pending, and a digit at a limit's menu can buy credits.
import { setTimeout as sleep } from "node:timers/promises";
import { agentOf } from "../agents/registry.ts";
import { homeVariableValue, withoutCallerVariables } from "../agents/sources.ts";
import { SECOND_MS } from "../base/duration.ts";
import { Failure } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { describeTime, uptimeMs } from "../base/time.ts";
import type { WorkContext } from "../context.ts";
import { SENT_MARK } from "../sessions/event-log.ts";
import type { SessionRef } from "../sessions/session.ts";
import type { Stop } from "../sessions/stop.ts";
import { openSession } from "../sessions/store.ts";
import { runTmux } from "../tmux/command.ts";
import type { LiveSession } from "./sessions.ts";
import { readFoot } from "./survey.ts";

const POLL_MS = 250;
const ARRIVAL_MS = 30 * SECOND_MS;
/** A client that is in a turn, or shows an approval, may keep a prompt in its queue for hours. */
const BUSY_ARRIVAL_MS = 10 * SECOND_MS;
const MENU_CLOSING_MS = 5 * SECOND_MS;
const MENU_LINES = 12;

/** Why no prompt can reach the session, whatever its screen shows. */
export function whyUnreachable(live: LiveSession): string | undefined {
  const { label, clients } = agentOf(live);
  if (!clients.channel) return `${label} has no channel for prompts, and agentcron never types into an agent`;
  if (live.headless) return "a script or an editor is running it";
  if (live.match === "guess") return `it is only guessed that ${label} shows this session (${live.note})`;
  return live.background ? "no client shows it" : undefined;
}

/** Why `sendPrompt` would refuse now. Changes nothing. */
export async function whyRefused(live: LiveSession, stop: Stop | undefined): Promise<string | undefined> {
  const reason = whyUnreachable(live);
  if (reason || !live.hasMenuOpen) return reason;
  if (stop?.by !== "limit" || !(await showsLimitMenu(live))) return "a menu is open that agentcron may not close";
  if (stop.resetsMs === undefined) return "it is at its limit's menu, and does not say when the limit ends";
  return stop.resetsMs > Date.now() ? `it is at its limit's menu until ${describeTime(stop.resetsMs)}` : undefined;
}

/**
 * Throws a `Failure` with the reason if it is refused or does not arrive. `delivered`: the transcript shows the prompt.
 * `queued`: the client has it, behind the turn or approval in progress. A dry run only checks. Never send it again.
 */
export async function sendPrompt(
  { settings, signal, dryRun }: WorkContext,
  { ref, live }: { ref: SessionRef; live: LiveSession },
  text: string,
): Promise<"delivered" | "queued"> {
  const agent = agentOf(live);
  const { channel } = agent.clients;
  let reader = openSession(ref);
  for (const _ of reader.events());
  const { turns, stop } = reader.facts;
  const refusal = await whyRefused(live, stop);
  if (refusal || !channel) throw new Failure(`The prompt was not sent: ${refusal}.`);
  if (dryRun) return "delivered";
  if (live.hasMenuOpen) await closeLimitMenu(live, signal);

  const folder = homeVariableValue(agent, live.dir, process.env, settings.home);
  const env = { ...withoutCallerVariables(process.env), [agent.homeVariable]: folder };
  const message = { ...live, text: text.trim() + SENT_MARK, sentMs: Date.now(), transcript: ref.path, env, signal };
  await channel.send(message);
  for (const startMs = uptimeMs(); uptimeMs() - startMs < ARRIVAL_MS; await sleep(POLL_MS, undefined, { signal })) {
    reader = openSession(ref, reader.bookmark());
    for (const event of reader.events()) {
      if (event.kind === "prompt" && event.isSent && event.turn > turns && oneLine(event.text) === oneLine(text))
        return "delivered";
    }
    const place = channel.locate(message);
    if (place === "held") throw new Failure(`${agent.label} holds the prompt for your approval. Answer in its pane.`);
    if (place === "queued" && reader.facts.turnOpen && uptimeMs() - startMs > BUSY_ARRIVAL_MS) return "queued";
  }
  const rest = channel.locate(message) ? ` It is still in ${agent.label}'s queue, and may run later.` : "";
  throw new Failure(`The prompt was sent, but the transcript does not show it.${rest}`);
}

async function showsLimitMenu(live: LiveSession): Promise<boolean> {
  return agentOf(live).clients.channel?.limitMenu?.test(await readFoot(live.pane, MENU_LINES)) === true;
}

async function closeLimitMenu(live: LiveSession, signal: AbortSignal): Promise<void> {
  const { id = "", socket = "" } = live.pane ?? {};
  await runTmux({ socket, timeoutMs: MENU_CLOSING_MS }, [["send-keys", "-t", id, "Escape"]]);
  for (const startMs = uptimeMs(); await showsLimitMenu(live); await sleep(POLL_MS, undefined, { signal })) {
    if (uptimeMs() - startMs > MENU_CLOSING_MS) throw new Failure("The prompt was not sent: its menu did not close.");
  }
}
