import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { findWorker, openSession } from "../../src/sessions/store.ts";
import { makeHome } from "../support/home.js";
import { countIn, createSaver } from "../support/notes.js";
import { makeRecordedHome, readRecorded, TRUTHS, toLines, truthOf } from "../support/recorded-more.js";
import { readSession, sessionsIn } from "../support/sessions.js";

const LABELS = { gemini: "Gemini", opencode: "OpenCode", copilot: "Copilot" };
const NOTED = TRUTHS.filter(({ getsNote }) => getsNote);
const IN_FILES = NOTED.filter(({ agent }) => agent !== "opencode");

const refOf = (home, { id }) => sessionsIn(home.dir).find((ref) => ref.id === id);
const textsOf = (messages) => messages.map(({ text }) => text);
/** Gemini keeps rewound turns, and their tokens count as they do for Claude Code and Codex. */
const outputOf = (truth) => truth.outputTokens + (truth.agent === "gemini" ? truth.rewoundOutputTokens : 0);

describe("the recorded sessions", () => {
  it.each(NOTED)("$agent $scenario reads as it happened", (truth) => {
    const { facts, live, rewound, calls, ofKind } = readSession(refOf(makeRecordedHome(), truth));
    const typed = ofKind("prompt").filter(({ text }) => text.startsWith("!"));
    expect(typed.map(({ text }) => text.slice(1))).toEqual(truth.typedShellCommands ?? []);
    expect(live.filter((text) => !text.startsWith("!"))).toEqual(textsOf(truth.messages));
    expect(facts.turns - typed.length - rewound.length / 2).toBe(
      truth.messages.filter(({ role }) => role === "user").length,
    );
    if (truth.agent === "gemini") expect(rewound).toEqual(textsOf(truth.rewoundMessages));
    const own = calls.filter(({ turn }) => turn !== typed[0]?.turn);
    expect(own.map(({ id, name, input, outcome }) => ({ id, name, input, outcome }))).toEqual(truth.toolCalls);
    expect(ofKind("turn-end").filter(({ outcome }) => outcome === "error")).toHaveLength(
      truth.messages.filter(({ apiError }) => apiError).length,
    );
    expect(ofKind("compaction")).toHaveLength(truth.compactionOutputTokens ? 1 : 0);
    expect(facts).toMatchObject({ turnOpen: truth.endState === "killed", skippedLines: 0 });
    // Gemini records no version, and only OpenCode leaves a sign of a headless run.
    expect(facts.clientVersion).toBe(truth.agent === "gemini" ? undefined : truth.version);
    expect(facts.headless).toBe(truth.agent === "opencode" && truth.headless === true);
  });

  it("each get a true note if anything was asked, and a second run writes nothing", async () => {
    const saver = createSaver(makeRecordedHome());
    await saver.save();
    const notes = saver.notes();
    expect(notes.map(({ properties }) => properties.session_id).sort()).toEqual(NOTED.map(({ id }) => id).sort());
    for (const truth of NOTED) {
      const { name, properties, transcript } = notes.find((note) => note.properties.session_id === truth.id);
      expect(path.dirname(name)).toBe(`${LABELS[truth.agent]}-sessions/2026`);
      expect(properties).toMatchObject({
        agent: truth.agent,
        session: truth.title ?? truth.messages[0].text,
        cwd: truth.cwd,
        model: truth.model,
        output_tokens: outputOf(truth),
        resume: truth.resume?.join(" ") ?? null,
      });
      for (const { text } of truth.messages) expect(transcript).toContain(text);
      expect(countIn(transcript, "(failed)")).toBe(truth.toolCalls.filter((call) => call.outcome === "failed").length);
    }
    saver.forget();
    expect(await saver.save()).toMatchObject({ unchanged: true });
    expect(saver.warnings).toEqual([]);
  });

  it.each(IN_FILES.filter(({ worker }) => worker))("of $agent lead to their workers", (truth) => {
    const parent = readSession(refOf(makeRecordedHome(), truth));
    const { id, status } = parent.ofKind("worker").at(-1);
    const { facts, live, calls } = readSession(findWorker(parent.ref, id));
    expect([status, live[0]]).toEqual(["completed", truth.worker.prompt]);
    expect(calls).toMatchObject(truth.worker.toolCalls);
    expect(facts).toMatchObject({
      worker: { parentId: truth.id },
      outputTokens: truth.worker.outputTokens,
      turnOpen: false,
    });
  });

  it.each(IN_FILES)("$agent $scenario is known by its file alone", (truth) => {
    const { ref } = readSession(makeRecordedHome().at(truth.files[0]));
    expect(ref).toMatchObject({ agent: truth.agent, id: truth.id });
  });
});

/** What the session's file held after each write, and halfway through each line of a log. */
function statesOf({ files: [file] }) {
  const whole = readRecorded(file);
  if (file.endsWith(".json")) {
    const { messages, ...header } = JSON.parse(whole);
    return messages.flatMap((last, index) =>
      [{ ...last, toolCalls: undefined }, last].map((one) =>
        JSON.stringify({ ...header, messages: [...messages.slice(0, index), one] }, null, 2),
      ),
    );
  }
  return [...whole.matchAll(/.*\n/g)].flatMap(({ index, 0: line }) =>
    [line.length >> 1, line.length].map((length) => whole.slice(0, index + length)),
  );
}

function setUp({ files: [file, ...others] }) {
  const home = makeHome();
  for (const name of [".gemini/projects.json", ...others.filter((other) => other.endsWith(".yaml"))]) {
    home.write(name, readRecorded(name));
  }
  return { home, saver: createSaver(home), write: (state) => home.write(file, state) };
}

/** Turns that were saved before a rewind are marked below, and the others folded, so only the words compare. */
const wordsOf = ({ transcript }) =>
  transcript
    .match(/^(?:> )?(?:\[→ |[\p{L}!]).*/gmu)
    .map((line) => line.replace(/^> /, ""))
    .filter((line) => !line.startsWith("The session went back"));

describe.each(IN_FILES)("$agent $scenario", (truth) => {
  const states = statesOf(truth);

  it("saved at any point and again at the end loses and doubles nothing", async () => {
    const atOnce = setUp(truth);
    atOnce.write(states.at(-1));
    await atOnce.saver.save();
    const expected = atOnce.saver.note();
    const stepwise = setUp(truth);
    for (const [index, state] of states.entries()) {
      stepwise.write(state);
      if (index % 7 === 0) stepwise.saver.forget();
      await stepwise.saver.save();
    }
    const cut = setUp(truth);
    const notes = [stepwise.saver.note()];
    const stride = truth.rewoundMessages.length > 0 ? 2 : 12;
    for (const state of states.filter((_, index) => index % stride === 1)) {
      fs.rmSync(cut.home.at("2ndBrain"), { recursive: true, force: true });
      cut.saver.forget();
      for (const content of [state, states.at(-1)]) {
        cut.write(content);
        await cut.saver.save();
      }
      notes.push(cut.saver.note());
    }
    for (const note of notes) {
      expect(wordsOf(note)).toEqual(wordsOf(expected));
      expect(countIn(note.transcript, "Rewound")).toBeGreaterThanOrEqual(countIn(expected.transcript, "Rewound"));
      expect(note.properties.output_tokens).toBe(outputOf(truth));
    }
    expect([...stepwise.saver.warnings, ...cut.saver.warnings]).toEqual([]);
  });

  if (truth.scenario === "old-format") return;
  it("reads the same from a bookmark at any point", () => {
    const { home, write } = setUp(truth);
    // A Gemini reply seems to end its turn until its calls are written.
    const isLasting = ({ kind, outcome }) => kind !== "turn-end" || outcome !== "complete" || truth.agent !== "gemini";
    const events = [];
    let reader;
    for (const state of states.slice(1)) {
      write(state);
      const bookmark = reader?.bookmark();
      reader = openSession(refOf(home, truth), bookmark);
      expect(reader.resumed).toBe(bookmark !== undefined);
      events.push(...reader.events());
    }
    const whole = readSession(refOf(home, truth));
    expect(events.filter(isLasting)).toEqual(whole.events.filter(isLasting));
    expect(reader.facts).toEqual(whole.facts);
    for (const { text } of truth.messages) expect(reader.bookmark().json).not.toContain(text);
  });
});

it("turns that Copilot deletes by a rewind stay in the note, marked", async () => {
  const truth = truthOf("copilot", "cleared-rewound-compacted");
  const { saver, write } = setUp(truth);
  const whole = readRecorded(truth.files[0]);
  for (const { index, 0: line } of whole.matchAll(/.*"infoType":"rewind".*\n/g)) {
    const timestamp = new Date(Date.parse(JSON.parse(line).timestamp) - 5000).toISOString();
    const undone = truth.rewoundMessages
      .slice(0, 2)
      .map(({ role, text }) => ({ type: `${role}.message`, data: { content: text }, timestamp }));
    for (const rest of [toLines(undone), line]) {
      write(whole.slice(0, index) + rest);
      await saver.save();
    }
  }
  write(
    `${whole}${toLines([{ type: "user.message", data: { content: "Go on" }, timestamp: "2026-12-26T07:00:00Z" }])}`,
  );
  await saver.save();
  const said = saver.note().transcript.match(/^(?:Name a \w+|A pear|Mars|Go on|> \[!quote\]- Rewound)/gm);
  const undone = ["Name a fruit", "A pear", "> [!quote]- Rewound"];
  expect(said).toEqual([...undone, "Name a colour", "Name a river", "Name a planet", "Mars", ...undone, "Go on"]);
});
