// `resume --in`: starts a new session of any client from another session's note. The note is untrusted text.
import { breakCommands } from "../../agents/mentions.ts";
import { AGENT_NAMES, AGENTS, agentOf, isAgentName } from "../../agents/registry.ts";
import { Failure, UsageError } from "../../base/errors.ts";
import { listOf, stripControls } from "../../base/text.ts";
import { createExcluder } from "../../catalog/exclude.ts";
import type { KnownSession } from "../../catalog/known.ts";
import { Notes } from "../../catalog/notes.ts";
import { SAFE_ID } from "../../catalog/resumable.ts";
import { excerptOf, readPageAt } from "../../notes/excerpt.ts";
import { saveNamed } from "../../notes/save-named.ts";
import { frameHandOver } from "../../sessions/hand-over.ts";
import { redactorKnowing } from "../../sessions/secrets.ts";
import { chooseDirectory } from "./directory.ts";
import { launch, type StartOptions } from "./start-client.ts";

/** The frame adds under 1 KB, and Linux takes 128 KiB in one argument. */
const MAX_RECORD_BYTES = 99_000;

export async function handOver(session: KnownSession, to: string, options: StartOptions): Promise<void> {
  const { id, agent } = session;
  const { known, settings } = options;
  const name = to.trim().toLowerCase();
  if (!isAgentName(name)) throw new UsageError(`--in ${to}: give ${listOf(AGENT_NAMES, "or")}.`);
  if (createExcluder(settings.exclude)(known.directoriesOf(session)))
    throw new Failure(`Session ${id} is not handed over: it worked in a directory that "exclude" covers.`);
  if (!SAFE_ID.test(id)) throw new Failure("This session is not handed over: its id is none that a client would give.");

  const cwd = chooseDirectory(session, options);
  const label = agent ? agentOf({ agent }).label : "earlier";
  const prompt = frameHandOver({ label, id }, await readRecord(session, options));
  const { freshCommand, promptArguments, openingArguments = promptArguments } = AGENTS[name].clients;
  if (!openingArguments) throw new Failure(`${AGENTS[name].label} cannot be started with a prompt.`);
  const config = settings.configFile ? ["--config", settings.configFile] : [];
  const retry = ["resume", id, "--in", name, ...(cwd ? ["--cwd", cwd] : []), ...config];
  const commands = [[...freshCommand, ...openingArguments(prompt)]];
  await launch({ id, label: AGENTS[name].label, commands, cwd, retry }, options);
}

async function readRecord({ id, transcript }: KnownSession, context: StartOptions) {
  const saved = transcript && (await saveNamed(context, transcript.ref)).note.main;
  const notes = saved ? new Notes(context.settings, context.dryRun) : context.known.notes;
  const main = saved ?? readPageAt(notes.pathOf(id) ?? "");
  // The note may be older than today's rules, or have been edited.
  const redact = redactorKnowing(transcript?.ref, context.redact);
  redact(main.file.text);
  const clean = (text: string) => breakCommands(redact(stripControls(text)));
  return excerptOf(main, notes.partsOf(id).slice(-2).map(readPageAt), clean, MAX_RECORD_BYTES);
}
