// Git, for files that an agent has had its hands on. It runs no hook, filter or monitor, and enters no nested repository.
import { Failure } from "../../../src/base/errors.ts";
import { oneLine } from "../../../src/base/text.ts";
import { ask, exec } from "../../../src/os/exec.ts";

export interface Checkout {
  top: string;
  gitDir: string;
  /** The index to use, so that the user's own stays as it is. */
  index?: string;
  /** If set, only the files in this folder are stored. */
  part?: string;
}

interface GitOptions {
  input?: Uint8Array;
  settings?: [key: string, value: string][];
  signal?: AbortSignal;
}

const INERT = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false", "core.safecrlf=false"];
const NO_CALLER = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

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
export async function gitBytes({ top, gitDir, index }: Checkout, args: string[], options: GitOptions = {}) {
  const { input, signal, settings = [] } = options;
  // Unlike `-c`, variables can carry a key with an equals sign in it.
  const variables = settings.flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${at}`, key],
    [`GIT_CONFIG_VALUE_${at}`, value],
  ]);
  const env = { ...NO_CALLER, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: `${settings.length}` };
  const { exitCode, stdout, stderr } = await exec(
    ["git", `--git-dir=${gitDir}`, `--work-tree=${top}`, ...INERT.flatMap((setting) => ["-c", setting]), ...args],
    { cwd: top, env: { ...env, GIT_INDEX_FILE: index }, input, signal, encoding: "latin1", maxOutputBytes: Infinity },
  );
  if (exitCode !== 0) throw new Failure(`git ${args[0]} failed: ${oneLine(stderr)}`);
  return Buffer.from(stdout, "latin1");
}

export async function git(checkout: Checkout, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(checkout, args, options)).toString().replace(/[\n\0]$/, "");
}

/** The commit that a name stands for, if any. */
export function resolve(checkout: Checkout, name: string): Promise<string | undefined> {
  return git(checkout, ["rev-parse", "--verify", name]).catch(() => undefined);
}

/** Stores every file that git does not ignore, and gives the tree. `git add` would run git inside nested repositories. */
export async function storeFiles(checkout: Checkout & { index: string }, signal?: AbortSignal): Promise<string> {
  const settings = await filtersOff(checkout);
  const update = async (flags: string[], listing: string[]) => {
    const input = await gitBytes(checkout, [...listing, "-z", "--", `:(literal)${checkout.part ?? "."}`], {
      settings,
      signal,
    });
    await git(checkout, ["update-index", ...flags, "-z", "--stdin"], { settings, signal, input });
  };
  await update(["--force-remove"], ["diff-files", "--name-only", "--diff-filter=D", "--ignore-submodules"]);
  await update(["--add", "--remove", "--replace"], ["ls-files", "--modified", "--others", "--exclude-standard"]);
  return git(checkout, ["write-tree"], { settings });
}

/** For every command that writes an index, since git may read a file again then. */
export async function filtersOff(checkout: Checkout): Promise<[string, string][]> {
  const keys = (await git(checkout, ["config", "--list", "--name-only"])).split("\n");
  return keys.filter((key) => key.startsWith("filter.")).map((key) => [key, ""]);
}

export async function commitTree(checkout: Checkout, tree: string, parent: string | undefined, message: string) {
  const args = ["commit-tree", tree, ...(parent ? ["-p", parent] : []), "-m", message];
  const settings = Object.entries({ "user.name": "agentcron", "user.email": "agentcron@localhost" });
  // Git refuses to commit for a user who has given it no name.
  return git(checkout, args).catch(() => git(checkout, args, { settings }));
}
