// The final summary as a note in the vault. It is written once and is the user's from then on.
import path from "node:path";
import { ifReadable } from "../../../src/base/errors.ts";
import { localDate, localTime } from "../../../src/base/time.ts";
import type { WorkContext } from "../../../src/context.ts";
import { renderFrontmatter } from "../../../src/vault/frontmatter.ts";
import { inertLine } from "../../../src/vault/inert.ts";
import { legalName } from "../../../src/vault/names.ts";
import { NoteStore } from "../../../src/vault/note-store.ts";
import { withVault } from "../../../src/vault/vault.ts";
import { isPrivate, sessionLabel, type Watch } from "../watch/watch.ts";
import { renderSummary } from "./summary.ts";

/** Gives the note's path. An excluded session gets no note. */
export async function writeFinalNote(watch: Watch, endedMs: number, context: WorkContext): Promise<string | undefined> {
  if (isPrivate(watch, context)) return undefined;
  const { settings, signal, redact } = context;
  const about = sessionLabel(watch);
  const date = localDate(endedMs);
  const frontmatter = renderFrontmatter({
    date,
    time: localTime(endedMs),
    about,
    skill: watch.skill.name,
    mode: watch.terms.mode,
    ended: watch.ending?.reason,
    cycles: watch.cycle,
    tags: ["Shadow-report"],
  });
  const summary = renderSummary(watch, (text) => inertLine(redact(text)));
  const name = legalName(`${date} ${watch.skill.name} ${about.slice(-8)}`);
  return withVault({ ...settings, signal }, () => {
    const store = new NoteStore(settings.vault, context);
    const [saved] = store.index.notes.get(about) ?? [];
    const link = saved ? `Session note: [[${saved.replace(/\.md$/, "")}]]` : "The session has no note yet.";
    const text = `${frontmatter}\n${link}\n\n${summary}\n`;
    // A note with this very text is from an earlier run that died before it could record that.
    const isOurs = (file: string) => ifReadable(() => store.read(file))?.text === text;
    const file = store.firstFree(path.join("Shadow-reports", date.slice(0, 4), name), isOurs);
    if (!store.isTaken(file)) store.create(file, text);
    return store.locate(file);
  });
}
