import { escapeXml } from "../base/quote.ts";
import { clip, oneLine, stripControls } from "../base/text.ts";
import { configFolder, OWN_NAME } from "../config/config.ts";
import type { WorkContext } from "../context.ts";
import { ask, type ExecOptions, findProgram } from "../os/exec.ts";
import { redactorOf } from "../redact/redactor.ts";

export interface Notice {
  job: string;
  event: string;
  message: string;
}

export type Messenger = Pick<WorkContext, "settings" | "log"> & { signal?: AbortSignal };

const MAX_MESSAGE_LENGTH = 1000;
const TIMEOUT_MS = 15_000;

/** Tells the user in every way that the config allows. True if one of them worked. Never throws. */
export async function notify({ job, event, message }: Notice, { settings, log, signal }: Messenger): Promise<boolean> {
  const redacted = oneLine(redactorOf(settings)(stripControls(message)));
  const notice = { job, event, message: clip(redacted, MAX_MESSAGE_LENGTH) };
  const deliver = async (argv: string[], options: ExecOptions, complain: (message: string) => void) => {
    const { ok, complaint } = await ask(argv, { ...options, signal, timeoutMs: TIMEOUT_MS, isRoutine: true });
    if (!ok) complain(`Could not notify through ${argv[0]}: ${complaint}`);
    return ok;
  };

  const deliveries: Promise<boolean>[] = [];
  const { desktop, command } = settings.notify;
  const desktopArgv = desktopCommand(notice, process.platform);
  // Unless it was asked for, a machine without a desktop is nothing to complain of.
  if (desktop ?? findProgram(desktopArgv[0], process.env.PATH)) {
    deliveries.push(deliver(desktopArgv, {}, desktop ? log.warn : log.debug));
  }
  if (command) {
    const cwd = configFolder(settings);
    deliveries.push(deliver(command, { cwd, input: `${JSON.stringify(notice)}\n` }, log.warn));
  }
  return (await Promise.all(deliveries)).includes(true);
}

/** The text is only ever an argument, never part of a script. */
export function desktopCommand({ job, message }: Notice, platform: NodeJS.Platform): [string, ...string[]] {
  const title = job === OWN_NAME ? job : `agentcron: ${job}`;
  if (platform === "darwin") {
    const script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
    return ["osascript", ...script.flatMap((line) => ["-e", line]), title, message];
  }
  // notify-send reads backslash escapes in the body, and the desktop reads markup.
  return ["notify-send", "--app-name=agentcron", "--", title, escapeXml(message.replaceAll("\\", "\\\\"))];
}
