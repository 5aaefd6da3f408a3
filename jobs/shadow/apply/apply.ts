// Apply mode. The only commands that ever run are the two that the user gave, exactly as given.
import path from "node:path";
import { formatDuration, MINUTE_MS } from "../../../src/base/duration.ts";
import { describeOrRethrow } from "../../../src/base/errors.ts";
import { shortHash } from "../../../src/base/hash.ts";
import { clip, oneLine } from "../../../src/base/text.ts";
import type { WorkContext } from "../../../src/context.ts";
import { exec } from "../../../src/os/exec.ts";
import { realPath } from "../../../src/os/files.ts";
import { resourceLockFolder, withLock } from "../../../src/os/lock.ts";
import { type Opinion, TEXT_LENGTH } from "../judge/model.ts";
import { sanitise } from "../judge/unquote.ts";
import { isCancelRequested } from "../watch/store.ts";
import { sessionLabel, type Watch } from "../watch/watch.ts";
import { planChanges } from "./edits.ts";
import { type Proof, tryChanges } from "./undo.ts";

/** `done` gets what changed or ran. `onAction` must store the hash of the `--action` that is about to run. */
type Context = WorkContext & { watch: Watch; opinion: Opinion; done: string[]; onAction(hash: string): void };

const COMMAND_TIMEOUT_MS = 5 * MINUTE_MS;
const OUTPUT_BYTES = 256 * 1024;
const PROOF_LINES = 3;

/** Gives the refusal, if there is one. So do its steps. */
export function applyOpinion(context: Context): Promise<string | undefined> {
  const explain = (error: unknown) => clip(context.opinion.clean(describeOrRethrow(error)), TEXT_LENGTH);
  return act(context).catch(explain);
}

async function act(context: Context): Promise<string | undefined> {
  const { watch, opinion, signal } = context;
  const { skill, terms } = watch;
  const isReady = opinion.finding.name === "ready_for_target_action";
  const hasEdits = opinion.edits.length > 0;
  if (!hasEdits && !isReady) return opinion.finding.proposal && "the proposal is no edit of the skill";
  if (opinion.finding.name === "needs_user_approval") return "the model itself asks for approval";
  if ([watch.state, opinion.poll.status.state].includes("unknown")) return "the session's state is unknown";
  if (skill.protected && !terms.validate) return `${skill.name} is protected, and no --validate was given`;

  const edit = () => editSkill(context);
  const refusal = hasEdits ? await withLock(resourceLockFolder(skill.dir), { signal }, edit) : undefined;
  return isReady && !refusal ? runAction(context) : refusal;
}

async function editSkill(context: Context): Promise<string | undefined> {
  const { watch, opinion, done } = context;
  const { dir } = watch.skill;
  const changes = isCancelRequested(context, watch) ? [] : planChanges(dir, opinion.edits, watch.terms);
  if (changes.length === 0) return;
  const files = changes.map(({ file }) => opinion.clean(path.relative(realPath(dir), file))).join(", ");
  const proof = await tryChanges(changes, { key: watch.key, context }, () => validate(context));
  if (!proof.passed) return `the edit of ${files} failed validation and was undone. ${proof.text}`;
  done.push(`Edited ${files}. ${proof.text}`);
}

async function runAction(context: Context): Promise<string | undefined> {
  const { watch, done } = context;
  const { action } = watch.terms;
  if (!action) return "the skill's action is due, and no --action was given";
  if (watch.actionsRun.includes(shortHash(action)) || isCancelRequested(context, watch)) return;
  // An edit that was kept has just been validated.
  const proof = done.length > 0 ? undefined : await validate(context);
  if (proof?.passed === false) return `--action did not run. ${proof.text}`;
  if (isCancelRequested(context, watch)) return;
  // Recorded first: after a crash it is better never to run than to run twice.
  context.onAction(shortHash(action));
  const result = await runCommand("--action", action, context);
  done.push([result.text, proof?.text].filter(Boolean).join(" "));
  return result.passed ? undefined : "--action failed, and will not run again";
}

async function validate(context: Context): Promise<Proof> {
  const command = context.watch.terms.validate;
  if (!command) return { passed: true, text: "Not validated: no --validate was given." };
  return runCommand("--validate", command, context);
}

async function runCommand(flag: string, command: string, { watch, opinion, signal, redact }: Context): Promise<Proof> {
  const { stdout, stderr, exitCode, timedOut } = await exec(["sh", "-c", command], {
    cwd: watch.target.cwd,
    env: { AGENTCRON_SESSION_ID: sessionLabel(watch), AGENTCRON_SKILL_DIR: watch.skill.dir },
    timeoutMs: COMMAND_TIMEOUT_MS,
    maxOutputBytes: OUTPUT_BYTES,
    signal,
  });
  // The command may print what the model wrote into the skill.
  const lastLines = opinion.clean(`${stdout.trim()}\n${stderr}`).split("\n").slice(-PROOF_LINES).join(" | ");
  const outcome = timedOut ? `was ended after ${formatDuration(COMMAND_TIMEOUT_MS)}` : `exited ${exitCode}`;
  const output = lastLines ? `: ${clip(oneLine(lastLines), 400)}` : ".";
  const shown = clip(oneLine(sanitise(command, redact, watch.terms.rawExcerpts)), 200);
  return { passed: exitCode === 0 && !timedOut, text: `${flag} \`${shown}\` ${outcome}${output}` };
}
