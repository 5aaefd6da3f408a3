// Git, for files that an agent has had its hands on. It runs no hook, filter or monitor, and enters no nested repository.
import path from "node:path";
import { Failure } from "../../../src/base/errors.ts";
import { oneLine } from "../../../src/base/text.ts";
import { ask, exec } from "../../../src/os/exec.ts";
import { realPath, statIfPresent } from "../../../src/os/files.ts";

export interface Checkout {
  top: string;
  gitDir: string;
  /** The index to use, so that the user's own stays as it is. */
  index?: string;
  /** If set, only the files in this folder are stored. */
  part?: string;
  signal?: AbortSignal;
}

const INERT = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false", "core.safecrlf=false"];
const NO_CALLER = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
const STAND_IN = ["-c", "user.name=agentcron", "-c", "user.email=agentcron@localhost"];
export const UNTRACKED = ["ls-files", "-z", "--others", "--exclude-standard"];

/** Undefined outside git. Throws if git refuses a repository that is there, which must not pass for none. */
export async function findCheckout(cwd: string): Promise<Checkout | undefined> {
  const argv = ["git", "rev-parse", "--show-toplevel", "--absolute-git-dir"];
  const { ok, stdout, complaint } = await ask(argv, { cwd, env: { ...NO_CALLER, LC_ALL: "C" } });
  const [top = "", gitDir = ""] = stdout.split("\n");
  if (ok) return { top, gitDir };
  if (/not a git repository|git was not found/.test(complaint)) return undefined;
  throw new Failure(complaint);
}

/** The output is bytes, since a file's name need not be UTF-8. */
export async function gitBytes({ top, gitDir, index, signal }: Checkout, args: string[], input?: Uint8Array) {
  // Any command that has an index may read a file again, through its filter.
  const keys = index ? await list({ top, gitDir }, ["config", "-z", "--list", "--name-only"]) : [];
  const filters = keys.filter((key) => key.startsWith("filter."));
  const env: NodeJS.ProcessEnv = { ...NO_CALLER, GIT_INDEX_FILE: index, GIT_CONFIG_COUNT: `${filters.length}` };
  // Unlike `-c`, variables can carry a key with an equals sign in it.
  for (const [at, key] of filters.entries())
    Object.assign(env, { [`GIT_CONFIG_KEY_${at}`]: key, [`GIT_CONFIG_VALUE_${at}`]: "" });
  const { exitCode, stdout, stderr } = await exec(
    ["git", `--git-dir=${gitDir}`, `--work-tree=${top}`, ...INERT.flatMap((setting) => ["-c", setting]), ...args],
    { cwd: top, env, input, signal, encoding: "latin1", maxOutputBytes: Infinity },
  );
  if (exitCode !== 0) throw new Failure(`Git failed: ${oneLine(stderr)}`);
  return Buffer.from(stdout, "latin1");
}

export async function git(checkout: Checkout, args: string[], input?: Uint8Array): Promise<string> {
  return (await gitBytes(checkout, args, input)).toString().replace(/\n$/, "");
}

/** For a command that has `-z`. */
export async function list(checkout: Checkout, args: string[], input?: Uint8Array): Promise<string[]> {
  return (await git(checkout, args, input)).split("\0").filter(Boolean);
}

/** The commit that a name stands for, if any. */
export function resolve(checkout: Checkout, name: string): Promise<string | undefined> {
  return git(checkout, ["rev-parse", "--verify", name]).catch(() => undefined);
}

const partOf = ({ part = "." }: Checkout) => ["--", `:(literal)${part}`];

/** Stores every file that git does not ignore, and gives the tree. `git add` would run git inside nested repositories. */
export async function storeFiles(files: Checkout & { index: string }): Promise<string> {
  const update = async (flags: string[], listing: string[]) =>
    git(files, ["update-index", ...flags, "-z", "--stdin"], await gitBytes(files, [...listing, ...partOf(files)]));
  await update(["--force-remove"], ["diff-files", "-z", "--name-only", "--diff-filter=D", "--ignore-submodules"]);
  await update(["--add", "--remove", "--replace"], [...UNTRACKED, "--modified"]);
  return git(files, ["write-tree"]);
}

/** The folders of its submodules and nested repositories, whose files `storeFiles` leaves out. A link is not followed. */
export async function listInner(files: Checkout): Promise<string[]> {
  return (await list(files, [...UNTRACKED, "--stage", ...partOf(files)]))
    .filter((entry) => entry.startsWith("160000 ") || entry.endsWith("/"))
    .map((entry) => path.resolve(files.top, entry.replace(/^160000 \w+ \d\t/, "")))
    .filter((folder) => realPath(folder) === folder && statIfPresent(folder)?.isDirectory());
}

export function commitTree(checkout: Checkout, tree: string, parent: string | undefined, message: string) {
  const args = ["commit-tree", tree, ...(parent ? ["-p", parent] : []), "-m", message];
  // Git refuses to commit for a user who has given it no name.
  return git(checkout, args).catch(() => git(checkout, [...STAND_IN, ...args]));
}
