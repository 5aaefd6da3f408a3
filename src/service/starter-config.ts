import { MODEL_EXAMPLE } from "../agents/registry.ts";

export const MODEL_BRIEFS = [
  "A model can write each note's brief. It is sent the session's text, redacted",
  "and shortened, through your agent's own login, and so uses your own plan.",
];

interface Choices {
  vault: string;
  exclude: string[];
  /** The agent whose model writes the briefs. */
  briefsVia?: string;
  wantsAttention?: boolean;
  wantsKeepGoing?: boolean;
}

/** The config that `init` writes. Each line that is commented out works as it stands. */
export function starterConfig({ vault, exclude, briefsVia, wantsAttention, wantsKeepGoing }: Choices): string {
  const excluded = exclude.map((directory) => `\n    ${JSON.stringify(directory)},`).join("");
  return `// Changes take effect by themselves. \`agentcron doctor\` checks them.
import { archive, attention, command, defineConfig, keepGoing, restore, sessionSave, snapshot } from "agentcron";

export default defineConfig({
  // Each session becomes a note in this folder.
  vault: ${JSON.stringify(vault)},

  // A session that ever worked in or under one of these directories or globs is never saved.
  exclude: [${excluded && `${excluded}\n  `}],

  // Lets session-save and shadow ask a model.
  ${briefsVia ? `model: { via: ${JSON.stringify(briefsVia)} }` : `// ${MODEL_EXAMPLE}`},

  jobs: {
    "session-save": sessionSave({
      schedule: "*/5 * * * *",
      // ${MODEL_BRIEFS.join("\n      // ")}
      // It needs "model" above.
      ${briefsVia ? "" : "// "}brief: "model",
    }),

    // Keeps an unredacted copy of each session, for \`agentcron resume\`. Write \`archive: false\` to turn it off.
    archive: archive({ maxSize: "5GB" }),

    // Records which agent runs in which tmux pane. After a reboot, \`agentcron restore\` brings them back.
    snapshot: snapshot({ schedule: "*/2 * * * *", on: ["shutdown"] }),

    // To have them brought back without asking:
    // restore: restore({ on: ["login"] }),

    // Notifies you when an agent waits for you, has been stopped, or has finished a long turn.
    ${wantsAttention ? "" : "// "}attention: attention({ waitingFor: "1m", finishedAfter: "5m" }),

    // Tells an agent to go on once its usage limit has reset, or an API error has passed.
    ${wantsKeepGoing ? "" : "// "}"keep-going": keepGoing(),

    // A job of your own:
    // backup: command({ schedule: "@daily", run: ["restic", "backup", "."], cwd: ${JSON.stringify(vault)} }),
  },
});
`;
}
