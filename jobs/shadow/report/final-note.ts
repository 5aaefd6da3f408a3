// The final summary as a note in the vault. It is written once and is the user's from then on.
import fs from "node:fs";
import path from "node:path";
import { localDate, localTime } from "../../../src/base/time.ts";
import type { WorkContext } from "../../../src/job.ts";
import { ifPresent, listFolder, makeFolder, writeAtomic } from "../../../src/os/files.ts";
import { createRedactor } from "../../../src/redact/redactor.ts";
import { renderFrontmatter } from "../../../src/vault/frontmatter.ts";
import { inertLine } from "../../../src/vault/inert.ts";
import { legalName } from "../../../src/vault/names.ts";
import { scanVault } from "../../../src/vault/scan.ts";
import { withVault } from "../../../src/vault/vault.ts";
import { saveWatch } from "../watch/store.ts";
import { sessionLabel, type Watch } from "../watch/watch.ts";
import { isPrivate } from "./notify.ts";
import { renderSummary } from "./summary.ts";

/** For a watch that has ended. Gives the note's path, unless it has nothing new to say or its session is excluded. */
export async function writeFinalNote(watch: Watch, context: WorkContext): Promise<string | undefined> {
  if (!watch.noteDue || !watch.ending || context.dryRun) return undefined;
  const { vault, llmDir } = context.settings;
  const { atMs } = watch.ending;
  const write = async () => {
    const folder = path.join(vault, "Shadow-reports", localDate(atMs).slice(0, 4));
    const name = legalName(`${localDate(atMs)} ${watch.skill.name} ${sessionLabel(watch).slice(-8)}`);
    return createNote(folder, name, renderNote(watch, atMs, context));
  };
  const note = isPrivate(watch, context)
    ? undefined
    : await withVault({ vault, llmDir, signal: context.signal }, write);
  watch.noteDue = false;
  saveWatch(context, watch);
  return note;
}

function renderNote(watch: Watch, endedMs: number, { settings }: WorkContext): string {
  const redact = createRedactor(settings.redact);
  const about = sessionLabel(watch);
  const [saved] = scanVault(settings.vault).notes.get(about) ?? [];
  const properties = {
    date: localDate(endedMs),
    time: localTime(endedMs),
    about,
    skill: watch.skill.name,
    mode: watch.terms.mode,
    ended: watch.ending?.reason,
    cycles: watch.cycle,
    tags: ["Shadow-report"],
  };
  const link = saved ? `Session note: [[${saved.replace(/\.md$/, "")}]]` : "The session has no note yet.";
  const summary = renderSummary(watch, (text) => inertLine(redact(text)));
  return `${renderFrontmatter(properties).trimEnd()}\n\n${link}\n\n${summary}\n`;
}

/** Never replaces a file. One with this very text is ours, from a run that died before it could say so. */
function createNote(folder: string, name: string, text: string): string {
  makeFolder(folder);
  const taken = new Set(listFolder(folder).map((entry) => entry.name.toLowerCase()));
  for (let number = 1; ; number++) {
    const file = path.join(folder, `${name}${number > 1 ? ` ${number}` : ""}.md`);
    if (ifPresent(() => fs.readFileSync(file, "utf8")) === text) return file;
    if (taken.has(path.basename(file).toLowerCase())) continue;
    if (writeAtomic(file, text, { confirm: () => !fs.existsSync(file) })) return file;
  }
}
