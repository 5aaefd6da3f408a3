import path from "node:path";
import { asNumber, asString, parseObject } from "../../base/json.ts";
import { readDocument } from "../../os/files.ts";
import { readAppended } from "../../sessions/appended.ts";
import type { Agent } from "../agent.ts";
import { askClaude } from "./ask.ts";
import { findWorkerFile, listTranscripts, listWorkerFiles, sessionAt } from "./files.ts";
import { claudeHeadless } from "./headless.ts";
import { createParser, titleIn } from "./parser.ts";
import { continuedIn } from "./process/background.ts";
import { claudeClients } from "./process/clients.ts";
import { filesToResume } from "./resume-files.ts";

const DEFAULT_RETENTION_DAYS = 30;

export const claude: Agent = {
  label: "Claude",
  homeVariable: "CLAUDE_CONFIG_DIR",
  homeFolder: ".claude",
  skillFolders: [".claude"],
  sessionVariable: "CLAUDE_CODE_SESSION_ID",
  keyVariables: /^(?:ANTHROPIC|CLAUDE)_.*(?:KEY|TOKEN)$/,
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
    sessionAt,
    findWorker: findWorkerFile,
    listWorkers: listWorkerFiles,
    open: readAppended({ createParser, titleIn }),
    filesToResume: (session) => filesToResume(session, claude.store),
    rowId: (row) => asString(row.uuid),
  },
  clients: claudeClients,
  ask: askClaude,
  headless: claudeHeadless,
};
