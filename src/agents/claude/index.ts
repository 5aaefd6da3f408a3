import path from "node:path";
import { asNumber, asString, parseObject } from "../../base/json.ts";
import { readDocument } from "../../os/files.ts";
import type { Agent, ModelQuestion, ModelWorkspace } from "../agent.ts";
import { breakMentions } from "../mentions.ts";
import { findWorkerFile, listTranscripts, listWorkerFiles, sessionAt } from "./files.ts";
import { claudeHeadless, errorIn } from "./headless.ts";
import { open } from "./parser.ts";
import { continuedIn } from "./process/background.ts";
import { claudeClients } from "./process/clients.ts";
import { filesToResume } from "./resume-files.ts";

// Unlike --bare, --safe-mode keeps a subscription's login while it drops hooks, plugins and CLAUDE.md.
const ISOLATION = [
  "--safe-mode",
  "--tools",
  "",
  "--strict-mcp-config",
  "--disable-slash-commands",
  "--no-session-persistence",
];

const DEFAULT_RETENTION_DAYS = 30;

export const claude: Agent = {
  label: "Claude",
  homeVariable: "CLAUDE_CONFIG_DIR",
  homeFolder: ".claude",
  skillFolders: [".claude"],
  sessionVariable: "CLAUDE_CODE_SESSION_ID",
  keyVariables: /^(?:ANTHROPIC|CLAUDE)_.*(?:KEY|TOKEN)$/,
  providerVariables:
    /^(?:CLAUDE_CODE_(?:USE_\w+|SKIP_\w+_AUTH)|ANTHROPIC_\w*(?:URL|MODEL|PROJECT_ID|RESOURCE)|AWS_(?:PROFILE|\w*REGION|\w+_FILE)|CLOUD_ML_REGION|VERTEX_REGION_\w+|GOOGLE_APPLICATION_CREDENTIALS)$/,
  resumeCommand: (id) => ["claude", "--resume", id],
  continuedIn,
  resumeHereFlags: [],
  retention(dir) {
    const file = path.join(dir, "settings.json");
    const setting = "cleanupPeriodDays";
    const days = asNumber(parseObject(readDocument(file) ?? "{}")?.[setting]);
    return { days: days ?? DEFAULT_RETENTION_DAYS, setting, file };
  },
  store: {
    list: listTranscripts,
    folders: ["projects"],
    sessionAt,
    findWorker: findWorkerFile,
    listWorkers: listWorkerFiles,
    open,
    filesToResume: (session) => filesToResume(session, claude.store),
    rowId: (row) => asString(row.uuid),
  },
  clients: claudeClients,
  ask: askClaude,
  headless: claudeHeadless,
};

async function askClaude(question: ModelQuestion, workspace: ModelWorkspace): Promise<string> {
  // Arguments are limited in size and visible to other users.
  const system = ["--system-prompt-file", workspace.write("instructions.txt", question.instructions)];
  const format = ["--output-format", "json", "--json-schema", JSON.stringify(question.schema)];
  const modelFlags = question.model ? [`--model=${question.model}`] : [];
  const argv = ["claude", "--print", ...ISOLATION, ...modelFlags, ...system, ...format];
  const findError = (stdout: string) => errorIn(parseObject(stdout) ?? {});
  const stdout = await workspace.run(argv, breakMentions(question.material, "@"), findError);
  const { structured_output: structured, result } = parseObject(stdout) ?? { result: stdout };
  return structured ? JSON.stringify(structured) : (asString(result) ?? "");
}
