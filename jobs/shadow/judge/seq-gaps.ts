// Where seq cannot answer, a watch says so and proposes a change to seq. It never reads the transcript itself.

import type { Poll } from "../../../src/seq/poll.ts";
import type { Memory } from "../watch/watch.ts";
import type { Finding } from "./finding.ts";

interface Gap {
  need: string;
  finding: string;
  remedy: string;
}

export const GAPS: Record<string, Gap & { applies(poll: Poll, memory: Memory): boolean }> = {
  state: {
    applies: (poll) => poll.found && poll.status.state === "unknown",
    need: "the state of a session whose client leaves no trace of its process",
    finding: "seq session-detail cannot tell whether this session's open turn is still running.",
    remedy: "Give seq session-detail another source of process evidence for this client.",
  },
  approval: {
    applies: (poll, memory) => poll.status.mayBeWaiting === true && memory.stalled === true,
    need: "a wait for approval",
    finding: "seq session-detail cannot tell a wait for approval from a long command in this client.",
    remedy: "Give seq session-detail a source for this client's approval state.",
  },
  lines: {
    applies: (poll) => poll.skippedLines > 0 || poll.shrank,
    need: "the whole of this session's evidence",
    finding: "seq could not read part of the transcript, so evidence may be missing.",
    remedy: "If the transcript is not damaged, teach seq the rows that it skipped.",
  },
  workers: {
    applies: (poll) => poll.workersUnseen > 0,
    need: "the evidence of linked workers",
    finding: "seq session-graph lists a worker but finds no readable transcript for it.",
    remedy: "Make seq session-graph give a worker_path for this client.",
  },
};

/** Reports each gap once in a watch's life. Updates `memory`. */
export function findSeqGaps(poll: Poll, memory: Memory, session: string): Finding[] {
  const fresh = Object.entries(GAPS).filter(([name, gap]) => !memory.gaps.includes(name) && gap.applies(poll, memory));
  memory.gaps.push(...fresh.map(([name]) => name));
  return fresh.map(([, gap]) => gapFinding(gap, session));
}

export function gapFinding(gap: Gap, session: string): Finding {
  return { name: "seq_tuning_gap", explanation: gap.finding, proposal: tuningBrief(gap, session) };
}

/** Always a proposal: seq is a protected skill. */
export function tuningBrief({ need, finding, remedy }: Gap, session: string): string {
  return `Target skill: seq

Tuning goal:
- Make ${need} available as an efficient seq surface for $shadow.

Observed usage:
- Evidence class: tooling_gap
- Source: $shadow cycle for session ${session}
- Finding: ${finding}

Gap:
- Type: tooling
- Diagnosis: $shadow cannot monitor this session requirement through an efficient seq surface.

Recommended $refine action:
- ${remedy}

Validation:
- quick_validate seq
- representative seq command sample, if the command surface changed`;
}
