// The few lines of a command's output that name a commit or a pull request. No other output leaves a reader.
import type { Receipt } from "./session.ts";

const TELLING_COMMAND = /\bgit (?:-\S+ (?:\S+ )?){0,8}(?:commit|cherry-pick|revert|rebase|log|show)\b|\b[pm]r create\b/;
const MAX_RECEIPTS = 100;

const HASH = "(?<hash>[\\da-f]{7,40})";
const FORMS = [
  // A new commit, as git announces it.
  `^\\[(?<branch>detached HEAD|\\S+)(?: \\([^)]+\\))? ${HASH}\\] (?<subject>.*)`,
  // A line of `git log --oneline`, or a hash alone.
  `^${HASH}(?: (?:\\((?:HEAD|tag:|origin/)[^)]*\\) )?(?<subject>.+))?$`,
  // The commit that a push ended at.
  `^ +[\\da-f]{7,40}\\.\\.${HASH} +\\S+ -> `,
  "^https?://\\S+/(?:pull|merge_requests)/(?<number>\\d{1,9})$",
].map((form) => new RegExp(form));
const CANDIDATE_LINE = /^(?:\[| {0,8}[\da-f]{7}|http).*/gm;

export const mayGiveReceipts = (command: string | undefined) => command !== undefined && TELLING_COMMAND.test(command);

/** Undefined if there are none. */
export function receiptsIn(output: string): Receipt[] | undefined {
  const receipts = (output.match(CANDIDATE_LINE) ?? []).flatMap((line): Receipt | [] => {
    const found = FORMS.map((form) => form.exec(line)?.groups).find(Boolean);
    if (!found) return [];
    const { hash, branch, subject, number } = found;
    return hash ? { hash, branch, subject: subject?.trim() } : { pullRequest: Number(number) };
  });
  return receipts.length > 0 ? receipts.slice(0, MAX_RECEIPTS) : undefined;
}
