// Hands something over to the user: to an application on their screen, or to a program on their terminal.
import { finishesWithin } from "./awake-timer.ts";
import { findProgram } from "./find-program.ts";
import { type LaunchOptions, prepareLaunch } from "./process-group.ts";

/** Some openers stay for as long as the application does. One that has not failed by now has succeeded. */
const OPENER_WAIT_MS = 2000;

/** False if there is no screen, or nothing on it takes such a URL. */
export async function openUrl(url: string, { env, platform }: Pick<NodeJS.Process, "env" | "platform"> = process) {
  const hasScreen = platform === "darwin" ? !env.SSH_CONNECTION : Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
  const opener = hasScreen && findProgram(platform === "darwin" ? "open" : "xdg-open", env.PATH);
  if (!opener) return false;
  const { execa } = await import("execa");
  const child = execa(opener, [url], { ...prepareLaunch([opener], {}).settings, stdio: "ignore" });
  const hasEnded = await finishesWithin(OPENER_WAIT_MS, child);
  child.unref();
  return !hasEnded || child.exitCode === 0;
}

/** Gives a program the terminal until it ends, and then its exit code. Keys such as Ctrl-C are its own meanwhile. */
export async function runInTerminal(
  argv: readonly string[],
  { input, ...options }: LaunchOptions & { input?: string } = {},
): Promise<number> {
  const { file, args, settings } = prepareLaunch(argv, options);
  const { execaSync } = await import("execa");
  const { detached: _, ...attached } = settings;
  const stdio = [input === undefined ? "inherit" : "pipe", "inherit", "inherit"] as const;
  return execaSync(file, args, { ...attached, input, stdio }).exitCode ?? 1;
}
