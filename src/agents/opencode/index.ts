import type { Agent } from "../agent.ts";
import { opencodeClients } from "./clients.ts";
import { store } from "./store.ts";

export const opencode: Agent = {
  label: "OpenCode",
  homeVariable: "XDG_DATA_HOME",
  homeFolder: ".local/share/opencode",
  homeSubfolder: "opencode",
  skillFolders: [".opencode"],
  keyVariables: /^OPENCODE_.*(?:KEY|TOKEN|PASSWORD)$/,
  resumeCommand: (id) => ["opencode", "--session", id],
  store,
  clients: opencodeClients,
};
