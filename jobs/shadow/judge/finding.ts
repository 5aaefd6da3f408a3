export interface Finding {
  /** One of the classes in `RANKING`, or, from a model, any of `MODEL_FINDINGS` or the skill's own. */
  name: string;
  /** It quotes the transcript only if the watch allows that. */
  explanation: string;
  proposal?: string;
  /** Set if the user should be notified. It may leave the machine, so it never quotes the transcript. */
  alert?: string;
  byModel?: boolean;
}

/** What a model may conclude, beside any classes that the skill defines. */
export const MODEL_FINDINGS = [
  "aligned",
  "missed_activation",
  "false_activation",
  "partial_activation",
  "workflow_gap",
  "validation_gap",
  "tooling_gap",
  "seq_tuning_gap",
  "boundary_gap",
  "ready_for_target_action",
  "needs_user_approval",
];

/** Only the cursor and the processes can show these, so a model cannot claim them. */
export const LIFECYCLE_FINDINGS = ["no_new_evidence", "watched_session_stopped", "state_unknown"];

export const NOTHING_NEW: Finding = { name: "no_new_evidence", explanation: "The cursor has not moved." };
export const NOT_JUDGED: Finding = { name: "not_judged", explanation: "No rule can judge the new evidence." };

const BY_MODEL = "(a model's)";
const RANKING = [
  "state_unknown",
  "needs_user_approval",
  BY_MODEL,
  "watched_session_stopped",
  "missed_activation",
  "false_activation",
  "tool_failed",
  "tooling_gap",
  "workflow_gap",
  "seq_tuning_gap",
  "not_judged",
];

export function refusalFinding(refusal: string): Finding {
  return { name: "needs_user_approval", explanation: `Not applied: ${refusal}`, alert: "A change needs you." };
}

/** The most important first, which is the cycle's own finding. */
export function rankFindings(findings: Finding[]): Finding[] {
  const rank = ({ name, byModel }: Finding) => RANKING.indexOf(byModel ? BY_MODEL : name);
  return findings.toSorted((a, b) => rank(a) - rank(b));
}
