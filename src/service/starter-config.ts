import { MODEL_EXAMPLE } from "../agents/registry.ts";

/** The config that `init` writes. Each line that is commented out works as it stands. */
export function starterConfig({ vault, exclude }: { vault: string; exclude: string[] }): string {
  const excluded = exclude.map((directory) => `\n    ${JSON.stringify(directory)},`).join("");
  return `// Changes take effect by themselves. \`agentcron doctor\` checks them.
import { command, defineConfig, restore, sessionSave, snapshot } from "agentcron";

export default defineConfig({
  // Each session becomes a note in this folder.
  vault: ${JSON.stringify(vault)},

  // A session that ever worked in or under one of these directories or globs is never saved.
  exclude: [${excluded && `${excluded}\n  `}],

  // Lets sessionSave({ brief: "model" }) and shadow ask a model through your agent's own login.
  // ${MODEL_EXAMPLE},

  jobs: {
    "session-save": sessionSave({ schedule: "*/5 * * * *" }),

    // Records which agent runs in which tmux pane. After a reboot, \`agentcron restore\` brings them back.
    snapshot: snapshot({ schedule: "*/2 * * * *", on: ["shutdown"] }),

    // To have them brought back without asking:
    // restore: restore({ on: ["login"] }),

    // A job of your own:
    // backup: command({ schedule: "@daily", run: ["restic", "backup", "."], cwd: ${JSON.stringify(vault)} }),
  },
});
`;
}
