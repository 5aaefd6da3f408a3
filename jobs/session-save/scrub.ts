// `save --scrub`: applies today's redaction to the notes that are already saved.

import path from "node:path";
import { Failure, tolerate } from "../../src/base/errors.ts";
import { plural } from "../../src/base/text.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { print } from "../../src/cli/terminal.ts";
import type { WorkContext } from "../../src/context.ts";
import { keepCheckpoints } from "../../src/notes/checkpoints.ts";
import { readPage } from "../../src/notes/page/page.ts";
import { openNoteStore } from "../../src/notes/saver.ts";
import { createFinders } from "../../src/notes/scrub/finders.ts";
import { scrubBody, scrubPage } from "../../src/notes/scrub/page.ts";
import { asSaid } from "../../src/notes/scrub/saved-text.ts";
import { withLedger } from "../../src/notes/sweep.ts";
import { createSecretFinder } from "../../src/redact/redactor.ts";
import { redactorKnowing } from "../../src/sessions/secrets.ts";
import { identifyNote, readHead } from "../../src/vault/scan.ts";
import type { SaveOptions } from "./options.ts";

/** Names and links, whose matches are reported as the file's name, and what no person wrote. */
const NOT_THE_USERS = /^(?:agentcron|session_id|about|resume|continues): .*|\[\[.*?\]\]|^\*\*\w+\*\*$/gm;

/** A title begins with a capital, whatever was typed. */
const asTyped = (name: string) => [name, name.replace(/\p{Lu}/u, (letter) => letter.toLowerCase())];

export function scrubNotes(context: WorkContext, options: SaveOptions): Promise<void> {
  const { settings, dryRun } = context;
  return withLedger(context, options, async (ledger) => {
    const store = openNoteStore(settings, options, dryRun);
    const { notes, parts, reports, unreadable } = store.index;
    const files = [...notes.values(), ...[...parts.values()].flat().map((part) => part.path), reports].flat().sort();
    const problems = unreadable.map((file) => `${store.locate(file)} could not be read.`);
    const sessions = openCatalog(context, true).listed;
    let changed = 0;
    for (const [done, name] of files.entries()) {
      context.progress("Scrubbing notes", done, files.length);
      const scrub = () => {
        const file = store.read(name);
        if (!file) return;
        const { id, about } = identifyNote(readHead(store.locate(name))) ?? {};
        const redact = redactorKnowing(sessions.get(id ?? about ?? ""), context.redact);
        const findSecrets = createSecretFinder(settings.redact, redact.repeats);
        const hasMatch = (text: string) => findSecrets(text).length > 0;
        const finders = createFinders(redact, asSaid(file.text).said);
        const text = reports.includes(name)
          ? scrubBody(file.text, finders)
          : scrubPage(readPage(file, store.locate(name)), finders);
        if (text !== file.text) {
          store.replace(file, text);
          changed++;
          print(`${dryRun ? "Would scrub" : "Scrubbed"} ${name}`);
        }
        if (hasMatch(asSaid(text.replace(NOT_THE_USERS, "")).said))
          print(`Your own text holds a match, and stays as it is: ${name}`);
        if (name.replace(/\.md$/, "").split(path.sep).flatMap(asTyped).some(hasMatch))
          print(`The name holds a match, so rename it in Obsidian: ${name}`);
      };
      tolerate(scrub, (reason) => problems.push(reason));
    }
    context.progress("Scrubbing notes", files.length, files.length);
    print(`${dryRun ? "Would scrub" : "Scrubbed"} ${changed} of ${plural(files.length, "note")}.`);
    // They hold the starts and ends of messages, redacted by the old rules.
    keepCheckpoints(context, []);
    if (problems.length > 0) throw new Failure(`Not every note was scrubbed. ${problems.join(" ")}`);
    ledger.noteScrubbed();
  });
}
