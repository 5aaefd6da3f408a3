import type { Settings } from "../../src/context.ts";
import { type Check, caution } from "../../src/job.ts";
import { findProgram } from "../../src/os/exec.ts";
import { desktopCommand } from "../../src/runner/notify.ts";

/** Without a channel the job would run well, and nobody would hear of anything. */
export function checkChannels({ notify }: Settings): Check[] {
  const [program] = desktopCommand({ job: "", event: "", message: "" }, process.platform);
  if (notify.command || (notify.desktop !== false && findProgram(program, process.env.PATH))) return [];
  const [cause, remedy] =
    notify.desktop === false
      ? ["notify.desktop is off", "Turn notify.desktop on"]
      : [`${program} is not installed`, `Install ${program}`];
  const message = `Its notices reach nobody: ${cause}, and there is no notify.command`;
  return [caution("attention", message, `${remedy}, or set notify.command`)];
}
