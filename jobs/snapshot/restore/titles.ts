// Titles are looked up when they are shown. Storing them would make the snapshot job read transcripts.
import { ifReadable } from "../../../src/base/errors.ts";
import { openCatalog } from "../../../src/catalog/catalog.ts";
import type { WorkContext } from "../../../src/context.ts";
import { realPath } from "../../../src/os/files.ts";
import { isAgentRow } from "../document.ts";
import { folderOf } from "./shell-line.ts";
import type { Step } from "./step.ts";

/** Redacted. A step has none if it names no session, or its transcript has gone or cannot be read. */
export function findTitles(steps: readonly Step[], { settings, redact }: WorkContext): Map<Step, string | undefined> {
  const folders = steps.flatMap(({ row, command }) =>
    isAgentRow(row) ? { agent: row.tool, dir: folderOf(command, row.tool, settings.home) } : [],
  );
  const sources = [...new Map([...folders, ...settings.sources].map((one) => [realPath(one.dir), one])).values()];
  const catalog = openCatalog({ settings: { ...settings, sources }, redact }, true);
  const titleOf = (sessionId: string) => {
    const ref = catalog.byId(sessionId);
    return ref && catalog.describe(ref).title;
  };
  return new Map(steps.map((step) => [step, ifReadable(() => step.sessionId && titleOf(step.sessionId))]));
}
