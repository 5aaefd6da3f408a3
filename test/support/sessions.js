import fs from "node:fs";
import path from "node:path";
import { defaultSources } from "../../src/agents/sources.ts";
import { listSessions, sessionAtPath } from "../../src/catalog/list.ts";
import { openSession } from "../../src/sessions/store.ts";
import { FIXTURES } from "./home.js";

export const RECORDED = path.join(FIXTURES, "recorded");
/** One session has its title in a `summary` row of the file beside it, which the recording does not list. */
const hasSiblingTitle = ({ version, scenario }) => version === "1.0.100" && scenario === "headless-tools";
export const EXPECTED = JSON.parse(fs.readFileSync(path.join(RECORDED, "expected.json"))).sessions.map((session) =>
  hasSiblingTitle(session) ? { ...session, title: "Mock side reply" } : session,
);

export const sessionsIn = (home) => listSessions(defaultSources({}, home)).sessions;

/** Reads a session whole, and sorts its messages into the live ones and the rewound. */
export function readSession(refOrFile) {
  const ref = typeof refOrFile === "string" ? sessionAtPath(refOrFile, []) : refOrFile;
  const reader = openSession(ref);
  const events = [...reader.events()];
  const isRewound = (event, index) =>
    events.some((later, at) => at > index && later.kind === "rewind" && later.fromTurn <= event.turn);
  const textsOf = (wanted) =>
    events
      .filter((event, index) => /^(prompt|reply)$/.test(event.kind) && isRewound(event, index) === wanted)
      .map(({ text }) => text);
  const ofKind = (kind) => events.filter((event) => event.kind === kind);
  const calls = ofKind("tool-call").map((call) => ({
    ...call,
    outcome: "pending",
    ...ofKind("tool-result").find(({ id }) => id === call.id),
  }));
  return { ref, events, facts: reader.facts, live: textsOf(false), rewound: textsOf(true), calls, ofKind };
}

/** Codex keeps nothing of an interrupted reply. */
export const storedMessages = ({ tool, messages }) => messages.filter(({ partial }) => tool === "claude" || !partial);

/** Codex counts compaction as the session's own output. Claude Code 1.0 does not record its true counts. */
export function storedOutput({ tool, version, outputTokens, compactionOutputTokens = 0 }) {
  if (tool === "codex") return outputTokens + compactionOutputTokens;
  return version.startsWith("1.") ? undefined : outputTokens;
}
