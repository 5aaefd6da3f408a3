import fs from "node:fs";
import path from "node:path";
import { readAppended } from "../../sessions/appended.ts";
import type { Agent } from "../agent.ts";
import { askCodex } from "./ask.ts";
import { findThread, listThreads, segmentsOf, sessionAt } from "./files.ts";
import { createParser, titleIn } from "./parser.ts";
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
  resumeCommand: (id) => ["codex", "resume", id],
  store: {
    list: listThreads,
    sessionAt,
    findWorker: findThread,
    open: readAppended({ segments: segmentsOf, createParser, titleIn }),
  },
  clients: codexClients,
  ask: askCodex,
};
