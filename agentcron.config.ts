// agentcron's defaults, written out. Every option is described in docs/config.md.
import { archive, defineConfig, queue, sessionSave, shadow, snapshot } from "agentcron";

export default defineConfig({
  vault: "~/2ndBrain",
  llmDir: "~/.llm",
  jobs: {
    "session-save": sessionSave({ schedule: "*/5 * * * *" }),
    snapshot: snapshot({ schedule: "*/2 * * * *", on: ["shutdown"] }),
    shadow: shadow({ schedule: "* * * * *" }),
    archive: archive({ schedule: "@hourly" }),
    queue: queue({ schedule: "* * * * *" }),
  },
});
