import type { WorkContext } from "../../../src/job.ts";
import { isExcluded } from "../../../src/seq/locate.ts";
import { sessionLabel, type Watch } from "../watch/watch.ts";

type Notice = { event: string; message: string };

export async function notifyAbout(watch: Watch, { event, message }: Notice, context: WorkContext) {
  if (context.dryRun || isPrivate(watch, context)) return;
  await context.notify(event, `Session ${sessionLabel(watch)} through ${watch.skill.name}: ${message}`);
}

/** True if the config's `exclude` keeps the session from the vault, models and notifications. */
export function isPrivate({ position, target }: Watch, { settings }: WorkContext): boolean {
  // A session that exists but was never read may have worked anywhere.
  if (!position && target.id !== undefined) return settings.exclude.length > 0;
  return isExcluded(settings.exclude, position?.directories ?? []);
}
