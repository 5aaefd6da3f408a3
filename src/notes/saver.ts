// Saves sessions and keeps the ledger in step. Loaded only when there is something to save.

import path from "node:path";
import { escapeRegExp, plural } from "../base/text.ts";
import { type Catalog, openCatalog } from "../catalog/catalog.ts";
import { costOf, recallRates, spendingOfWorkers } from "../catalog/cost.ts";
import { createSessionExcluder } from "../catalog/exclude.ts";
import type { NoteOptions, Settings, WorkContext } from "../context.ts";
import type { SessionFacts, SessionRef } from "../sessions/session.ts";
import { isLikelyToGrow, readFacts } from "../sessions/store.ts";
import { isUnderRecorded } from "../sessions/usage.ts";
import { frontmatterOf, parseProperties } from "../vault/frontmatter.ts";
import { NoteStore } from "../vault/note-store.ts";
import { vaultStatePath } from "../vault/vault.ts";
import { keepCheckpoints } from "./checkpoints.ts";
import type { Ledger, SkipReason } from "./ledger.ts";
import type { Note } from "./page/find.ts";
import { currentBriefSource } from "./page/header.ts";
import type { Subject } from "./page/properties.ts";
import { type SaveOutcome, type SaveRequest, type SaveTools, saveCopies } from "./save-session.ts";

/** Make it, and use it, while holding the vault's lock. */
export class Saver {
  readonly #tools: SaveTools;
  /** What `exclude` has read of workers and copies. */
  readonly #catalog: Catalog;
  readonly #ledger: Ledger;
  readonly #keepRates: () => void;

  constructor(context: WorkContext, options: NoteOptions, ledger: Ledger) {
    const { settings, dryRun } = context;
    this.#ledger = ledger;
    this.#keepRates = recallRates(settings.llmDir);
    this.#catalog = openCatalog(context, dryRun);
    this.#tools = {
      context,
      options,
      store: openNoteStore(settings, options, dryRun),
      redact: context.redact,
      isExcluded: createSessionExcluder(this.#catalog, settings.exclude),
      costOf: (ref, facts) => this.#costOf(ref, facts),
    };
  }

  save(ref: SessionRef, request: Omit<SaveRequest, "known" | "isEcho" | "whyMissing"> = {}): SaveOutcome {
    const { log } = this.#tools.context;
    const before = this.#ledger.entries.get(ref.id);
    const { path: notePath, lastPart, savedUntilMs, ownMarks } = before ?? {};
    const known = { path: notePath, lastPart, savedUntilMs, ownMarks };
    const isEcho = !request.revive && !request.brief && this.#ledger.hasOnlyNoteChanged(ref);
    const whyMissing = () => this.#whyMissing(ref.id, request);
    const outcome = saveCopies(this.#tools, ref, { ...request, known, isEcho, whyMissing });

    const skippedLines = outcome.facts?.skippedLines || undefined;
    if (skippedLines && skippedLines !== before?.skippedLines) {
      log.warn(`Skipped ${plural(skippedLines, "line")} of ${ref.path}: damaged, or over 128 MB.`);
    }
    const { foreignTitles, unknownWrappers } = outcome.facts ?? {};
    const learned = { skippedLines, foreignTitles, unknownWrappers };
    if (outcome.status === "skipped") {
      const { reason, facts } = outcome;
      if (reason === "deleted" && before?.skipped !== reason) {
        log.info(`${known.path} has gone, or lost its session_id. "agentcron save ${ref.id}" saves it again.`);
      }
      if (reason === "unseen" && before?.skipped === reason) return outcome;
      if (reason === "unseen") {
        log.warn(`${known.path} was not found, and may be in ${this.#tools.store.blindSpot}, which cannot be read.`);
      }
      const puzzling = (reason === "no prompt" && facts?.turns === 0 && facts.updatedMs !== undefined) || undefined;
      const isUnplaced = (reason === "excluded" && facts?.directories.length === 0) || undefined;
      const parentId = facts?.worker?.parentId;
      this.#ledger.record(ref, { ...known, ...learned, skipped: reason, puzzling, isUnplaced, parentId });
    } else {
      const { main } = outcome.note;
      this.#ledger.record(ref, {
        ...learned,
        path: main.file.path,
        lastPart: outcome.note.lastPart?.file.path,
        ownMarks: outcome.ownMarks ?? ownMarks,
        // A note that something else wrote may lack anything, so only its text can tell.
        savedUntilMs: main.recordText || known.savedUntilMs ? outcome.facts.updatedMs : undefined,
        untitled: outcome.facts.title === undefined || undefined,
        briefDue: (!outcome.hasShrunk && isBriefDue(outcome.note)) || undefined,
        briefFailure: outcome.status === "unchanged" ? before?.briefFailure : undefined,
      });
    }
    return outcome;
  }

  /** Stores what makes the next save quicker, and drops what belongs to none of these sessions. */
  keepShortCuts(sessions: readonly SessionRef[]): void {
    this.#catalog.save();
    keepCheckpoints(this.#tools.context, sessions);
    if (!this.#tools.context.dryRun) this.#keepRates();
  }

  #costOf(ref: SessionRef, facts: SessionFacts): Subject["cost"] {
    const catalog = this.#catalog;
    const childrenOf = (id: string) => this.#ledger.workersOf(id).flatMap((worker) => catalog.byId(worker) ?? []);
    // The catalog's entries pay off only if this session is saved again.
    const once = { describe: (worker: SessionRef) => ({ facts: readFacts(worker) }) };
    const reader = isLikelyToGrow(facts.updatedMs ?? ref.modifiedMs) ? catalog : once;
    const workers = spendingOfWorkers(ref, facts, { catalog: reader, childrenOf });
    const cost = costOf([...facts.usage, ...workers.usage], this.#tools.context.settings.prices);
    return { ...cost, isPartial: workers.isPartial || isUnderRecorded(facts) };
  }

  #whyMissing(id: string, { revive, named }: Pick<SaveRequest, "revive" | "named">): SkipReason | undefined {
    const { store } = this.#tools;
    const { entries } = this.#ledger;
    const { path: notePath, skipped } = entries.get(id) ?? {};
    if (notePath === undefined || named) return undefined;
    if (skipped !== "deleted" && store.blindSpot) return "unseen";
    if (revive) return undefined;
    if (skipped === "deleted") return "deleted";
    // If another machine gave another session the same name, a sync tool has put that note in the place of this one.
    const { session_id: other, resume } = parseProperties(frontmatterOf(store.read(notePath)?.text ?? "") ?? "") ?? {};
    // A session_id that was only edited does not agree with the command.
    const isReplaced = typeof other === "string" && (resume === null || String(resume).endsWith(other));
    return isReplaced && entries.get(other)?.path !== notePath ? undefined : "deleted";
  }
}

export function openNoteStore(settings: Settings, { folder }: NoteOptions, dryRun: boolean): NoteStore {
  const tidy = path.join(folder).replace(/\/$/, "");
  const pattern = escapeRegExp(tidy).replace(/\\\{\w+\\\}/g, "[^/]*");
  return new NoteStore(settings.vault, {
    dryRun,
    cacheFile: vaultStatePath(settings, "notes.json"),
    ourFolders: new RegExp(`^${pattern}$`, "i"),
  });
}

function isBriefDue({ main, progress }: Note): boolean {
  const source = currentBriefSource(main);
  return source === "digest" || (source === "model" && main.record?.generated?.briefKey !== progress?.key);
}
