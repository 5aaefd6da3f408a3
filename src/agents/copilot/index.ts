import { readAppended } from "../../sessions/appended.ts";
import type { Agent } from "../agent.ts";
import { copilotClients } from "./clients.ts";
import { layout } from "./files.ts";
import { makeParser } from "./parser.ts";

export const copilot: Agent = {
  label: "Copilot",
  homeVariable: "COPILOT_HOME",
  homeFolder: ".copilot",
  skillFolders: [".github"],
  sessionVariable: "COPILOT_AGENT_SESSION_ID",
  keyVariables: /^COPILOT_.*(?:KEY|TOKEN)$/,
  resumeCommand: (id) => ["copilot", `--resume=${id}`],
  resumeHereFlags: ["-C", "."],
  store: { ...layout, open: readAppended({ makeParser }) },
  clients: copilotClients,
  headless: "it runs the hooks of a trusted project, and no flag turns them off",
};
