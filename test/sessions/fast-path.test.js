import fs from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { ClaudeParser } from "../../src/agents/claude/parser.ts";
import { skimRow as skimClaudeRow } from "../../src/agents/claude/skim.ts";
import { CodexParser } from "../../src/agents/codex/parser.ts";
import { skimRow } from "../../src/agents/codex/skim.ts";
import { AGENTS } from "../../src/agents/registry.ts";
import { makeHome } from "../support/home.js";
import { readSession, sessionsIn } from "../support/sessions.js";

function readUnskimmed(ref) {
  const spies = [ClaudeParser, CodexParser].map((Parser) => vi.spyOn(Parser.prototype, "skim").mockReturnValue());
  const session = readSession(ref);
  for (const spy of spies) spy.mockRestore();
  return session;
}

const SEED = 20_261_225;
/** Everything that the skimmers look for, as a tool might print it. */
const DECOYS = [
  '"',
  "\\",
  "\n",
  "é",
  "}",
  '"}]}',
  ',"userType":',
  ',"toolUseResult":',
  '{"parentUuid"',
  "\nOutput:",
  '"is_error":true',
];
const bulk = fc
  .array(fc.constantFrom(...DECOYS, "x".repeat(300)), { maxLength: 12 })
  .map((parts) => "y".repeat(1200) + parts.join(""));

/** Lengthens every tool output, since short lines are not skimmed. */
function inflate(line, extra) {
  return JSON.parse(line, (key, value) => {
    if (value?.type === "tool_result" && typeof value.content === "string")
      return { ...value, content: value.content + extra };
    if (key === "toolUseResult" && typeof value === "object")
      return { ...value, extra, nested: { a: 1, userType: "x", cwd: "/decoy" } };
    return key === "output" && typeof value === "string" && !value.startsWith("{") ? value + extra : value;
  });
}

/** Moves one key of every object, so that most of the client's layout is still there to mislead. */
function moveKey([from, to]) {
  return (_, value) => {
    if (value?.constructor !== Object) return value;
    const entries = Object.entries(value);
    const moved = entries.splice(from % (entries.length || 1), 1);
    return Object.fromEntries(entries.toSpliced(to % (entries.length + 1), 0, ...moved));
  };
}

test("skimming gives the events and facts of a plain read, for any key order and spacing", () => {
  const home = makeHome({ recorded: true });
  const refs = sessionsIn(home.dir).filter((ref) => !ref.path.endsWith(".zst") && readSession(ref).calls.length > 0);
  const skimmed = { claude: 0, codex: 0 };
  const layout = fc.record({
    move: fc.option(fc.tuple(fc.nat(40), fc.nat(40)), { freq: 3 }),
    spaced: fc.nat(4).map((n) => n === 0),
  });
  const property = fc.property(fc.constantFrom(...refs), bulk, layout, (ref, extra, { move, spaced }) => {
    const original = fs.readFileSync(ref.path, "utf8");
    const respell = (line) =>
      JSON.stringify(inflate(line, extra), move && moveKey(move), spaced ? 1 : 0).replaceAll("\n", "");
    const lines = original.trim().split("\n").map(respell);
    fs.writeFileSync(ref.path, `${lines.join("\n")}\n`);
    const [fast, plain] = [readSession(ref), readUnskimmed(ref)];
    fs.writeFileSync(ref.path, original);
    expect([fast.events, fast.facts]).toEqual([plain.events, plain.facts]);
    const skim = ref.store === AGENTS.claude.store ? skimClaudeRow : skimRow;
    skimmed[skim === skimRow ? "codex" : "claude"] += lines.filter((line) => skim(Buffer.from(line))).length;
  });
  fc.assert(property, { seed: SEED, numRuns: 400 });
  expect(Math.min(skimmed.claude, skimmed.codex)).toBeGreaterThan(15);
});

test("skims a picture's data, and the output of a client that writes no branch", () => {
  const skim = (row) => skimClaudeRow(Buffer.from(JSON.stringify(row)));
  const long = "A".repeat(20_000);
  const picture = (data) => ({ type: "image", source: { type: "base64", media_type: "image/png", data } });
  const prompt = (data) => ({ type: "user", message: { content: [picture(data), { type: "text", text: "Why?" }] } });
  expect(skim(prompt(long))).toEqual(prompt(""));
  expect(skim({ ...prompt(long), type: "assistant" })).toBeUndefined();

  const envelope = { uuid: "u", timestamp: "t", isSidechain: false, cwd: "/", sessionId: "s", version: "1.0.31" };
  const result = (content) => ({ ...envelope, type: "user", message: { content: [{ type: "tool_result", content }] } });
  expect(skim({ ...result(long), toolUseResult: long })).toEqual(result(""));
  expect(skim({ ...result(long), toolUseResult: long, gitBranch: "main" })).toBeUndefined();
});

test("a torn line that runs into the next row is still counted as damaged", () => {
  const home = makeHome({ recorded: true });
  for (const ref of sessionsIn(home.dir).filter(({ path }) => !path.endsWith(".zst"))) {
    const lines = fs.readFileSync(ref.path, "utf8").trim().split("\n");
    const whole = lines.map((line) => JSON.stringify(inflate(line, "y".repeat(2000))));
    const torn = whole.flatMap((line) => [line, line.slice(0, 0.8 * line.length) + line]);
    fs.writeFileSync(ref.path, `${torn.join("\n")}\n`);
    expect(readSession(ref).facts.skippedLines).toBe(readUnskimmed(ref).facts.skippedLines);
  }
});
