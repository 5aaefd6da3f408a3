import type { HeadlessOutcome } from "../../src/agents/agent.ts";
import { AGENTS } from "../../src/agents/registry.ts";
import { describeError, isExpected } from "../../src/base/errors.ts";
import { abbreviateHome } from "../../src/base/paths.ts";
import { clipAtWord, oneLine, plural } from "../../src/base/text.ts";
import { createExcluder } from "../../src/catalog/exclude.ts";
import type { JobResult, RunContext } from "../../src/job.ts";
import type { Redact } from "../../src/redact/redactor.ts";
import { runClient } from "./client.ts";
import type { PromptSettings } from "./options.ts";
import { readPrompt } from "./text.ts";

/** Saves a session with the job's name in its note. Gives the note's path, or undefined if the session is excluded. */
export type SaveNote = (context: RunContext, sessionId: string) => Promise<string | undefined>;

const HEADLINE_LENGTH = 160;
/** A job that is stopped has two seconds before it is killed. */
const LAST_SAVE_MS = 1000;

export async function runPrompt(context: RunContext, options: PromptSettings, saveNote: SaveNote): Promise<JobResult> {
  const { agent, allow, cwd } = options;
  if (context.dryRun) {
    const question = firstLine(readPrompt(options), context.redact);
    return { summary: `Would ask ${AGENTS[agent].label}, allowed to ${allow}, in ${cwd}: ${question}` };
  }
  const outcome: HeadlessOutcome = { denied: 0 };
  try {
    await runClient(context, options, outcome);
  } catch (error) {
    // The note shows how far it got.
    const signal = context.signal.aborted ? AbortSignal.timeout(LAST_SAVE_MS) : context.signal;
    if (outcome.sessionId) await keepNote({ ...context, signal }, outcome, saveNote);
    throw error;
  }

  const note = await keepNote(context, outcome, saveNote);
  const summary = `${headline(outcome, context.redact)} ${note.words}`;
  if (options.notify) {
    const isPrivate = note.isExcluded || createExcluder(context.settings.exclude)([cwd]);
    await context.notify(
      "prompt",
      isPrivate ? "Finished. The session is excluded, so its reply is not sent." : summary,
    );
  }
  return { summary };
}

/** A note that cannot be saved does not fail the run: the work is done, and a retry would pay for it again. */
async function keepNote(context: RunContext, { sessionId }: HeadlessOutcome, saveNote: SaveNote) {
  if (sessionId === undefined) return { words: "No note: the client named no session." };
  try {
    const note = await saveNote(context, sessionId);
    if (note === undefined) return { words: "No note: the session is excluded.", isExcluded: true };
    context.log.info(`Saved session ${sessionId} as ${note}`);
    return { words: abbreviateHome(note, context.settings.home) };
  } catch (error) {
    if (!isExpected(error) && !context.signal.aborted) throw error;
    context.log.warn(`The note was not saved. ${describeError(error)} Try: agentcron save ${sessionId}`);
    return { words: `No note: ${describeError(error)}` };
  }
}

/** Such as "Three issues need you (1 call denied)." */
function headline({ reply = "", denied }: HeadlessOutcome, redact: Redact): string {
  const line = firstLine(reply, redact) || "It gave no reply";
  if (denied > 0) return `${line.replace(/[.:]$/, "")} (${plural(denied, "call")} denied).`;
  return line.replace(/[\p{L}\p{N}]$/u, "$&.");
}

function firstLine(text: string, redact: Redact): string {
  const line =
    redact(text)
      .split("\n")
      .find((candidate) => /[\p{L}\p{N}]/u.test(candidate)) ?? "";
  return clipAtWord(oneLine(line).replace(/^#+ /, ""), HEADLINE_LENGTH);
}
