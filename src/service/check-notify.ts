import { OWN_NAME } from "../config/config.ts";
import type { Settings } from "../context.ts";
import { type Check, fail, ok } from "../job.ts";
import { notify } from "../runner/notify.ts";

const NOTICE = { job: OWN_NAME, event: "test", message: "Notices work. You will hear like this when a job fails." };

/** osascript shows nothing, and reports no error, until Script Editor has been allowed to notify. */
const MAC_ADVICE =
  'run `display notification "hello"` once in Script Editor, then allow Script Editor in System Settings > Notifications';
const LINUX_ADVICE = "install notify-send (libnotify) and turn off Do Not Disturb";
const COMMAND_ADVICE = "check `notify.command` in the config";

/** Sends a notice. Only the user can tell whether it appeared, so even success says what to do if it did not. */
export async function sendTestNotice(settings: Settings, platform = process.platform): Promise<Check> {
  const { desktop, command } = settings.notify;
  const problems: string[] = [];
  const complain = (problem: string) => void problems.push(problem.replace(/\.?$/, "."));
  // A desktop that nobody asked for may be absent, as long as the command gets through.
  const log = { debug: command ? () => {} : complain, info: complain, warn: complain, error: complain };
  const isSent = await notify(NOTICE, { settings, log });

  const desktopAdvice =
    desktop === false ? "turn on `notify.desktop`" : platform === "darwin" ? MAC_ADVICE : LINUX_ADVICE;
  const advice = command
    ? `${COMMAND_ADVICE}${desktop === false ? "" : `, or ${desktopAdvice}`}`
    : `${desktopAdvice}, or set \`notify.command\` in the config`;
  const again = "`agentcron doctor --notify` sends another.";
  if (isSent && problems.length === 0) return ok("notify", `Sent a test notice. If none appeared, ${advice}. ${again}`);
  const message = problems.join(" ") || "There is no way to send a notice, so you will not hear when a job fails.";
  return fail("notify", message, `To get notices, ${advice}. ${again}`);
}
