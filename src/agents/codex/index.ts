import fs from "node:fs";
import path from "node:path";
import type { Agent } from "../agent.ts";
import { askCodex } from "./ask.ts";
import { filesToResume, findThread, isPutAway, listThreads, SESSION_FOLDERS, sessionAt } from "./files.ts";
import { codexHeadless } from "./headless.ts";
import { open } from "./parser.ts";
import { codexClients } from "./process/clients.ts";

export const codex: Agent = {
  label: "Codex",
  homeVariable: "CODEX_HOME",
  homeFolder: ".codex",
  // The session-save skill for Codex looks here. The rows in it have Claude's shape.
  otherDirs: (home) => (fs.existsSync(path.join(home, ".Codex/projects")) ? [path.join(home, ".Codex")] : []),
  skillFolders: [".codex", "codex"],
  sessionVariable: "CODEX_THREAD_ID",
  keyVariables: /^(?:OPENAI|CODEX)_.*(?:KEY|TOKEN)$/,
  providerVariables: /^(?:OPENAI_(?:BASE_URL|ORGANIZATION|PROJECT)|CODEX_(?:CA_CERTIFICATE|OSS_\w+))$/,
  resumeCommand: (id) => ["codex", "resume", id],
  resumeHereFlags: ["-C", "."],
  beforeResume: ({ id, path: file }) => (isPutAway(file) ? ["codex", "unarchive", id] : undefined),
  store: {
    list: listThreads,
    folders: SESSION_FOLDERS,
    sessionAt,
    findWorker: findThread,
    open,
    filesToResume,
  },
  clients: codexClients,
  ask: askCodex,
  headless: codexHeadless,
};
