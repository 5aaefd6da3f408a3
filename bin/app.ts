import * as api from "../index.ts";
import { archiveType } from "../jobs/archive/index.ts";
import { attentionType } from "../jobs/attention/index.ts";
import { commandType } from "../jobs/command/index.ts";
import { keepGoingType } from "../jobs/keep-going/index.ts";
import { promptType, queueType } from "../jobs/prompt/index.ts";
import { sessionSaveType } from "../jobs/session-save/index.ts";
import { shadowType } from "../jobs/shadow/index.ts";
import { restoreType, snapshotType } from "../jobs/snapshot/index.ts";
import type { App } from "../src/config/config.ts";

export function createApp(executable: string): App {
  return {
    types: [
      sessionSaveType,
      snapshotType,
      restoreType,
      shadowType,
      archiveType,
      attentionType,
      keepGoingType,
      commandType,
      promptType,
      queueType,
    ],
    api: { ...api },
    executable,
  };
}
