import path from "node:path";
import type { Agent } from "../agent.ts";
import { opencodeClients } from "./clients.ts";
import { store } from "./store.ts";

export const opencode: Agent = {
  label: "OpenCode",
  homeVariable: "XDG_DATA_HOME",
  storeVariable: "OPENCODE_DB",
  homeFolder: ".local/share/opencode",
  homeSubfolder: "opencode",
  settingsDir: (env, home) => path.resolve(home, env.XDG_CONFIG_HOME || ".config", "opencode"),
  skillFolders: [".opencode"],
  keyVariables: /^OPENCODE_.*(?:KEY|TOKEN|PASSWORD)$/,
  resumeCommand: (id) => ["opencode", "--session", id],
  store,
  clients: opencodeClients,
  // Its tools can be taken away, but 1.19 runs `.opencode/plugin` despite --pure and OPENCODE_DISABLE_PROJECT_CONFIG.
  headless: "it runs a project's plugins whatever its flags say, so it cannot be kept from writing",
};
