import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { findWorker } from "../../src/sessions/store.ts";
import { describeNeeding, PUBLIC_SAMPLES } from "../support/needs.js";
import { readSession } from "../support/sessions.js";

function listSamples() {
  const [, ...lines] = fs.readFileSync(path.join(PUBLIC_SAMPLES, "SOURCES.tsv"), "utf8").trim().split("\n");
  return lines.map((line) => ({ name: line.split("\t")[0], counts: line.split("\t").at(-1) }));
}

function rowsOf(file) {
  const lines = fs.readFileSync(file, "utf8").split("\n");
  return lines.filter((line) => line.endsWith("}")).map((line) => JSON.parse(line));
}

/** What was said, found in a way that shares nothing with the readers. */
function spokenIn(file) {
  const isWorker = /\/agent-[0-9a-f]+\.jsonl$/.test(file);
  return rowsOf(file).flatMap(({ type, payload, message, isMeta, isSidechain, isCompactSummary }) => {
    if (type === "event_msg") return /^(user|agent)_message$/.test(payload.type) ? payload.message : [];
    if (!/^(user|assistant)$/.test(type) || isMeta || isCompactSummary || message.model === "<synthetic>") return [];
    if (isSidechain && !isWorker) return [];
    const texts =
      typeof message.content === "string"
        ? [message.content]
        : message.content.map(({ type, text }) => (type === "text" ? text : ""));
    return texts.filter((text) => text?.trim() && !/^(<command-name|<local-command|\[Request interrupted)/.test(text));
  });
}

describeNeeding(["public samples"], "other projects' sample transcripts", () => {
  const read = (name) => readSession(path.join(PUBLIC_SAMPLES, name));

  test("lose no message", () => {
    for (const { name } of listSamples()) {
      const { live, rewound } = read(name);
      const found = [...live, ...rewound];
      for (const text of spokenIn(path.join(PUBLIC_SAMPLES, name))) {
        const index = found.indexOf(text);
        expect(index, `${name}: ${text.slice(0, 60)}`).toBeGreaterThanOrEqual(0);
        found.splice(index, 1);
      }
    }
  });

  test("give the listed output tokens, less what a fork inherited or a worker wrote", () => {
    const listed = Object.fromEntries(
      listSamples().map(({ name, counts }) => [name, Number(/output(?:_tokens)?=(\d+)/.exec(counts)?.[1] ?? 0)]),
    );
    listed["codex/archived_sessions/child.jsonl"] -= listed["codex/archived_sessions/parent.jsonl"];
    // This one's last count is a zeroed placeholder; its only real count is 81.
    listed["codex/loose/agent-sessions-row-types.jsonl"] = 81;
    const mixed = read("claude/loose/happy-inline-sidechain.jsonl");
    const worker = readSession(findWorker(mixed.ref, mixed.ofKind("worker")[0].id));
    listed["claude/loose/happy-inline-sidechain.jsonl"] -= worker.facts.outputTokens;
    const counted = Object.fromEntries(Object.keys(listed).map((name) => [name, read(name).facts.outputTokens]));
    expect(counted).toEqual(listed);
  });

  test("show the rewind, the queued notices and the unanswered call for what they are", () => {
    expect(read("claude/projects/-experiments-ideas/03eb5929-52b3-4b13-ada3-b93ae35806b8.jsonl").rewound[0]).toMatch(
      /^I very much like/,
    );
    expect(read("claude/loose/agentsview-queued_system_messages.jsonl").live).toHaveLength(1);
    expect(read("claude/loose/agentsview-tool_call_pending.jsonl").calls[0].outcome).toBe("pending");
  });
});
