import os from "node:os";
import path from "node:path";

export function expandHome(file: string, home: string): string {
  return file === "~" || file.startsWith("~/") ? path.join(home, file.slice(1)) : file;
}

/** The reverse of `expandHome`. Only a whole leading home is replaced, so /home/al2 is safe from /home/al. */
export function abbreviateHome(file: string, home: string): string {
  if (home === "/" || !path.isAbsolute(file) || !isWithin(home, file)) return file;
  const rest = path.relative(home, file);
  return rest ? `~/${rest}` : "~";
}

/** True for the folder itself and anything under it. Symlinks are not resolved. */
export function isWithin(folder: string, file: string): boolean {
  const rest = path.relative(folder, file);
  return rest !== ".." && !rest.startsWith("../");
}

/** The folder, then its parent, and so on to the root. */
export function ancestry(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestry(parent)];
}

/** A path under `<llmDir>/agentcron`, which holds everything that users may delete without harm to a note. */
export function statePath(llmDir: string, ...parts: string[]): string {
  return path.join(llmDir, "agentcron", ...parts);
}

/** For a path in a prompt's worktree, even one that has gone: the same place in the user's checkout. Else the path itself. */
export function inOwnCheckout(file: string): string {
  return file.replace(/^.*\/agentcron\/worktrees\/[\da-f]{6}(?=\/)/, "");
}

/** Where launchd's agents write errors. launchd starts none whose log has no folder, and every Mac has this one. */
export function launchdLogFile(home: string): string {
  return path.join(home, "Library/Logs/agentcron.log");
}

/**
 * A path in the folder for the few things that must be found without knowing `llmDir`: shared locks, and the last
 * valid config. It ignores XDG_STATE_HOME, which a shell may set and a timer not: both must find the same lock.
 */
export function machinePath(parts: string[], home = os.homedir()): string {
  return path.join(home, ".local/state/agentcron", ...parts);
}

/** A file's path from `root` if it lies under it, and else as it is. */
export function fromRoot(file: string, root: string): string {
  return root !== "/" && file.startsWith(`${root}/`) ? file.slice(root.length + 1) : file;
}
