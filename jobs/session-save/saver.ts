// Saves sessions and keeps the ledger in step. Loaded only when there is something to save.

import { plural } from "../../src/base/text.ts";
import { createExcluder } from "../../src/catalog/exclude.ts";
import type { WorkContext } from "../../src/job.ts";
import type { SessionRef } from "../../src/sessions/session.ts";
import { NoteStore } from "../../src/vault/note-store.ts";
import { Checkpoints } from "./checkpoints.ts";
import type { Ledger } from "./ledger.ts";
import type { Note } from "./note/find.ts";
import { currentBriefSource } from "./note/header.ts";
import type { SaveOptions } from "./options.ts";
import { type SaveOutcome, type SaveRequest, type SaveTools, saveCopies } from "./save-session.ts";

/** Make it, and use it, while holding the vault's lock. */
export class Saver {
  readonly tools: SaveTools;
  readonly #context: WorkContext;
  readonly #ledger: Ledger;

  constructor(context: WorkContext, options: SaveOptions, ledger: Ledger) {
    const { settings, dryRun } = context;
    const { since = { atMs: Number.NEGATIVE_INFINITY } } = options;
    this.#context = context;
    this.#ledger = ledger;
    this.tools = {
      options,
      store: new NoteStore(settings.vault, { dryRun }),
      checkpoints: new Checkpoints(context),
      redact: context.redact,
      isExcluded: createExcluder(settings.exclude),
      sinceMs: "atMs" in since ? since.atMs : Date.now() - since.agoMs,
    };
  }

  save(ref: SessionRef, request: Omit<SaveRequest, "known"> = {}): SaveOutcome {
    const { log } = this.#context;
    const before = this.#ledger.entries.get(ref.id);
    const known = { path: before?.path, lastPart: before?.lastPart };
    const outcome = saveCopies(this.tools, ref, { ...request, known });

    const skippedLines = outcome.facts?.skippedLines || undefined;
    if (skippedLines && skippedLines !== before?.skippedLines) {
      log.warn(`Skipped ${plural(skippedLines, "line")} of ${ref.path}: damaged, or over 128 MB.`);
    }
    if (outcome.status === "skipped") {
      const { reason, facts } = outcome;
      if (reason === "deleted" && before?.skipped !== reason) {
        log.info(`${known.path} has gone, or lost its session_id. "agentcron save ${ref.id}" saves it again.`);
      }
      const puzzling = (reason === "no prompt" && facts?.turns === 0 && facts.updatedMs !== undefined) || undefined;
      this.#ledger.record(ref, { ...known, skipped: reason, skippedLines, puzzling });
    } else {
      const { main, lastPart } = outcome.note;
      const briefDue = (!outcome.hasShrunk && isBriefDue(outcome.note)) || undefined;
      const briefFailure = outcome.status === "unchanged" ? before?.briefFailure : undefined;
      this.#ledger.record(ref, {
        path: main.file.path,
        lastPart: lastPart?.file.path,
        skippedLines,
        briefDue,
        briefFailure,
      });
    }
    return outcome;
  }
}

function isBriefDue({ main, progress }: Note): boolean {
  const source = currentBriefSource(main);
  return source === "digest" || (source === "model" && main.record?.generated?.briefKey !== progress?.key);
}
