// A snapshot can outlive its transcripts: a client's clean-up runs before the restore, or the disk is new.

import { agentOf } from "../../../src/agents/registry.ts";
import { archiveDirOf } from "../../../src/archive/location.ts";
import { putBack } from "../../../src/archive/put-back.ts";
import { findArchived } from "../../../src/archive/record.ts";
import { describeOrRethrow, ifReadable } from "../../../src/base/errors.ts";
import type { WorkContext } from "../../../src/context.ts";
import { followSession } from "./decide.ts";
import { isUnderWay, type Step } from "./step.ts";

/** Puts back what the steps that will start need. True if one of them turns out to have moved to another session. */
export function putSessionsBack(steps: Step[], { settings, dryRun, log }: WorkContext): boolean {
  let hasMoved = false;
  for (const step of steps.filter(isUnderWay)) {
    const { row, source, sessionId: id } = step;
    if (!id || !source) continue;
    try {
      const archived = findArchived(archiveDirOf(settings), { agent: row.tool, id });
      const { restored = [], warnings = [] } = archived ? putBack(archived, source.dir, { dryRun }) : {};
      for (const warning of warnings) log.warn(warning);
      if (restored.length > 0) Object.assign(step, { fromArchive: true, ...followSession(row, settings.home) });
      hasMoved ||= step.sessionId !== id;
    } catch (error) {
      log.warn(describeOrRethrow(error));
      const present = ifReadable(() => agentOf(source).store.list(source.dir, () => {}));
      const reason = "its transcript is gone, and could not be put back from the archive";
      if (!present?.some((one) => one.id === id)) Object.assign(step, { action: "skip", unfinished: true, reason });
    }
  }
  return hasMoved;
}
