// What came of one session and what it cost, from its transcript or else its note.

import { ifReadable } from "../../base/errors.ts";
import { clipAtWord, oneLine } from "../../base/text.ts";
import { activeMinutes } from "../../base/time.ts";
import type { KnownSession } from "../../catalog/known.ts";
import type { Notes } from "../../catalog/notes.ts";
import type { WorkContext } from "../../context.ts";
import { Checkpoints } from "../../notes/checkpoints.ts";
import { Feed } from "../../notes/feed.ts";
import { briefIn, currentBriefSource } from "../../notes/page/header.ts";
import { readPage } from "../../notes/page/page.ts";
import { readDocument } from "../../os/files.ts";
import { withOwnRedactor } from "../../sessions/secrets.ts";
import type { SessionRef } from "../../sessions/session.ts";
import { workOf } from "../../summary/work.ts";
import type { NoteNumbers } from "../../vault/note-facts.ts";
import type { NoteFile } from "../../vault/note-store.ts";

const MAX_OUTCOME_CHARS = 400;
/** How the digest's bullets about requests begin. */
const REQUEST = /^(?:Asked|Then|Ran|Said|Reported|Started with|Went on to):? /;
const RESULT = /^Result: “(.+?)”(?: |$)/;
/** The first release's digest tells of the work first, and then of how it ended. */
const ENDING = /^(?:Ended with “|Was still at work after “|Had no reply to the last prompt)/;

export interface WorkDone {
  /** One redacted line of Markdown. */
  outcome?: string;
  /** Those of the last few commits. */
  commitSubjects: string[];
  numbers: NoteNumbers;
}

export function readWorkDone({ id, transcript }: KnownSession, notes: Notes, context: WorkContext): WorkDone {
  const read = transcript && ifReadable(() => readTranscript(transcript.ref, context));
  const path = notes.pathOf(id);
  const text = path && ifReadable(() => readDocument(path));
  // A brief that somebody wrote says more than a digest can.
  if (read && (!text || hasDigest({ path, text }))) return read;
  const outcome = outcomeInNote(text ?? "", context) ?? read?.outcome;
  return { commitSubjects: [], numbers: notes.read(id)?.numbers ?? {}, ...read, outcome };
}

/** The `brief` property learns of an edit only at the next save. */
function hasDigest(file: NoteFile): boolean {
  return ifReadable(() => currentBriefSource(readPage(file, file.path))) === "digest";
}

function readTranscript(session: SessionRef, context: WorkContext): WorkDone {
  const { ref, redact } = withOwnRedactor(session, context.redact);
  const feed = new Feed(ref, new Checkpoints({ ...context, dryRun: true }).read(ref));
  while (feed.next());
  const { facts } = feed.reader;
  const work = workOf(feed.digest.state, facts, redact);
  return {
    outcome: (work.laterOutcome ?? work.outcome)?.join(" "),
    commitSubjects: work.commits.slice(-3).flatMap(({ subject }) => subject || []),
    numbers: {
      minutes: activeMinutes(facts.spans),
      commits: work.commits.length,
      input_tokens: facts.inputTokens,
      cached_tokens: facts.cachedTokens,
      output_tokens: facts.outputTokens,
    },
  };
}

function outcomeInNote(text: string, { redact }: WorkContext): string | undefined {
  const bullets = redact(briefIn(text))
    .split(/^[-*+] +/m)
    .flatMap((bullet) => oneLine(bullet) || []);
  const outcome =
    bullets.find((one) => ENDING.test(one)) ?? bullets.find((one) => !REQUEST.test(one)) ?? bullets.at(-1);
  return outcome && clipAtWord(RESULT.exec(outcome)?.[1] ?? outcome, MAX_OUTCOME_CHARS);
}
