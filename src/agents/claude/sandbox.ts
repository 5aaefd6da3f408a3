// Keeps a run inside its worktree. Settings only ever merge, so the user's are copied without what would let it out.
import fs from "node:fs";
import path from "node:path";
import { tolerate } from "../../base/errors.ts";
import { asObject } from "../../base/json.ts";
import type { ModelWorkspace } from "../agent.ts";
import { readSettings } from "./project-settings.ts";

/** On Linux its sandbox needs both, and with a broken one every command fails while the run succeeds. */
const LINUX_CHECKS = [
  ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"],
  ["socat", "-V"],
];

export async function confine(dir: string, gitDir: string, workspace: ModelWorkspace) {
  const checks = process.platform === "linux" ? LINUX_CHECKS.map((argv) => workspace.run(argv)) : [];
  const hasNoShell = (await Promise.allSettled(checks)).some(({ status }) => status === "rejected");
  const own = readSettings(path.join(dir, "settings.json"));
  const { deny, ask } = asObject(own.permissions);
  // Without this rule it denies each command that it cannot parse, although all of them run in the sandbox.
  const permissions = { allow: ["Bash"], deny, ask };
  const { network, filesystem } = asObject(own.sandbox);
  const sandbox = {
    enabled: !hasNoShell,
    failIfUnavailable: true,
    autoAllowBashIfSandboxed: true,
    allowUnsandboxedCommands: false,
    network,
    // It would let commands move the repository's branches.
    filesystem: { denyRead: asObject(filesystem).denyRead, denyWrite: [gitDir] },
  };
  // A hook or a plugin's language server would run the agent's code outside the sandbox.
  const settings = { ...own, permissions, sandbox, disableAllHooks: true, enabledPlugins: {} };
  const instructions = path.join(dir, "CLAUDE.md");
  const flags = [
    "--setting-sources=",
    "--strict-mcp-config",
    "--settings",
    workspace.write("settings.json", JSON.stringify(settings)),
    ...(fs.existsSync(instructions) ? ["--append-system-prompt-file", instructions] : []),
    `--disallowedTools=${hasNoShell ? "Bash,Monitor," : ""}EnterWorktree`,
  ];
  // The sandbox makes these empty folders in the repository's main checkout.
  const litter = [".claude/.cc-writes", ".claude"]
    .map((name) => path.join(gitDir, "..", name))
    .filter((one) => !fs.existsSync(one));
  const cleanUp = () => {
    for (const folder of litter) tolerate(() => fs.rmdirSync(folder));
  };
  return { flags, hasNoShell, cleanUp };
}
