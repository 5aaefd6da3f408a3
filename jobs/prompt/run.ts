import path from "node:path";
import type { HeadlessOutcome } from "../../src/agents/agent.ts";
import { AGENTS } from "../../src/agents/registry.ts";
import { describeError, Failure, PartialFailure } from "../../src/base/errors.ts";
import { abbreviateHome } from "../../src/base/paths.ts";
import { clipAtWord, oneLine, plural } from "../../src/base/text.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { createExcluder } from "../../src/catalog/exclude.ts";
import type { JobResult, RunContext } from "../../src/job.ts";
import { trySaveNamed } from "../../src/notes/save-named.ts";
import { forSession, type Redact } from "../../src/redact/redactor.ts";
import { heardBy } from "../../src/sessions/secrets.ts";
import { readFacts } from "../../src/sessions/store.ts";
import { ClientExit, readPrompt, runClient } from "./client.ts";
import type { PromptSettings } from "./options.ts";

/** Saves a session with the job's name in its note. Gives the note's path, or undefined if the session is excluded. */

const HEADLINE_LENGTH = 160;
/** A job that is stopped has two seconds before it is killed. */
const LAST_SAVE_MS = 1000;

export async function runPrompt(run: RunContext, options: PromptSettings): Promise<JobResult> {
  const context = { ...run, redact: forSession(run.redact) };
  const { agent, allow, cwd } = options;
  const { label } = AGENTS[agent];
  if (context.dryRun) {
    const question = firstLine(readPrompt(options), context.redact);
    return { summary: `Would ask ${label}, allowed to ${allow}, in ${cwd}: ${question}` };
  }
  const outcome: HeadlessOutcome = { denied: 0 };
  const startsExcluded = createExcluder(context.settings.exclude)([cwd]);
  const keepNote = async (signal: AbortSignal) => {
    if (outcome.sessionId === undefined) throw new Failure("It named no session.");
    return startsExcluded ? undefined : saveNote({ ...context, signal }, outcome.sessionId);
  };
  try {
    await runClient(context, options, outcome);
  } catch (error) {
    let isExcluded = startsExcluded;
    // The note shows how far it got.
    try {
      if (outcome.sessionId) {
        const note = await keepNote(context.signal.aborted ? AbortSignal.timeout(LAST_SAVE_MS) : context.signal);
        if (note) context.log.info(`Saved the session as ${note}`);
        else isExcluded = true;
      }
    } catch (cause) {
      context.log.warn(`The note was not saved. ${explainUnsaved(cause, outcome)}`);
    }
    throw isExcluded && error instanceof ClientExit ? new Failure(error.withoutQuote) : error;
  }

  const note = await keepNote(context.signal).catch((cause) => {
    // A retry would pay for the work again.
    throw new PartialFailure(`${label} finished, but the note was not saved. ${explainUnsaved(cause, outcome)}`);
  });
  // Even without `notify` the summary can be sent, in the notice of a recovery.
  const summary = note
    ? `${headline(outcome, context.redact)} ${abbreviateHome(note, context.settings.home)}`
    : `${headline({ ...outcome, reply: "Finished" }, context.redact)} Session ${outcome.sessionId} is excluded, so it has no note.`;
  const isUnheard = options.notify && !(await context.notify("prompt", summary));
  return { summary: isUnheard ? `${summary} (The notice reached nobody. See: agentcron doctor --notify)` : summary };
}

function explainUnsaved(cause: unknown, { sessionId }: HeadlessOutcome): string {
  const reason = describeError(cause).replace(/\.?$/, ".");
  return sessionId ? `${reason} Fix that, then run: agentcron save ${sessionId}` : reason;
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

/** Gives the note's path, or undefined if the session is excluded. */
async function saveNote(context: RunContext, sessionId: string): Promise<string | undefined> {
  const ref = openCatalog(context).byId(sessionId);
  if (!ref) throw new Failure(`Session ${sessionId} is in none of the config's sources.`);
  // The summary quotes the reply, which may repeat a secret from anywhere in the session.
  readFacts(heardBy(context.redact, ref));
  const outcome = await trySaveNamed(context, ref, { job: context.name });
  if (outcome.status !== "skipped") return path.join(context.settings.vault, outcome.note.main.file.path);
  if (outcome.reason === "excluded") return undefined;
  throw new Failure(`Session ${sessionId} was skipped: ${outcome.reason}.`);
}
