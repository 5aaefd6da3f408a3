import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { oneLine } from "../../../src/base/text.ts";
import { makeHome } from "../../support/home.js";
import { hostileLine, hostileMessage } from "../../support/hostile-text.js";
import { countIn, createSaver } from "../../support/notes.js";
import { activeContent, outline } from "../../support/rendered.js";
import { EXPECTED, RECORDED } from "../../support/sessions.js";
import { ClaudeTranscript, CodexTranscript } from "../../support/transcripts.js";

const SEED = 20_261_225;
const STEPS = ["prompt", "reply", "tool", "rewind", "save", "save", "forget", "type", "append", "section", "property"];
const RARE_STEPS = ["highlight", "move", "restyle", "crlf"];

test("edits, moves, growth, rewinds and lost state leave one whole note a session", async () => {
  const step = fc.record({ kind: fc.constantFrom(...STEPS, ...STEPS, ...RARE_STEPS), which: fc.nat(1), at: fc.nat() });
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 60, size: "max" }), async (steps) => {
    const home = makeHome();
    const { save, forget, notes, warnings } = createSaver(home);
    const sessions = [new ClaudeTranscript(home), new CodexTranscript(home)];
    const [said, typed] = [
      [[], []],
      [[], []],
    ];
    let serial = 0;
    const mark = (list, prefix) => list[list.push(`${prefix}${++serial}x`) - 1];
    for (const [which, session] of sessions.entries()) session.prompt(mark(said[which], "said"));

    for (const { kind, which, at } of steps) {
      const session = sessions[which];
      const note = notes().find(({ text }) => text.includes(session.id));
      const type = () => mark(typed[which], "typed");
      const editBody = (change) => note?.edit((text) => text.slice(0, -note.body.length) + change(note.body));
      const actions = {
        prompt: () => session.prompt(mark(said[which], "said")),
        reply: () => session.reply(`${mark(said[which], "said")}\n\n- a list\n\n\`\`\`\nopen fence`),
        tool: () => session.tool?.("Read", { file_path: mark(said[which], "said") }),
        rewind: () => session.rewind(1 + (at % 2)).prompt(mark(said[which], "said")),
        save,
        forget,
        type: () =>
          editBody((body) =>
            body
              .split("\n")
              .toSpliced(at % countIn(body, "\n"), 0, type())
              .join("\n"),
          ),
        highlight: () => editBody((body) => body.replace(/^said\d+x/m, (text) => `==${text}== ${type()}`)),
        append: () => editBody((body) => `${body} ${type()}`),
        section: () => editBody((body) => `${body}\n\n## ${type()}\n\n${type()}\n`),
        property: () => note?.edit((text) => text.replace(/^(---(\r?\n))/, `$1${type()}: ${type()}$2`)),
        move: () => note && fs.renameSync(note.file, home.write(`2ndBrain/f${at % 3}/n${++serial}.md`, "")),
        restyle: () => note?.edit(() => `---\n${stringify(note.properties, { lineWidth: 30 })}---\n${note.body}`),
        crlf: () => note?.edit((text) => text.replace(/\r?\n/g, "\r\n")),
      };
      await actions[kind]();
    }
    await save();

    expect([notes().length, warnings]).toEqual([2, []]);
    for (const [which, { id }] of sessions.entries()) {
      const note = notes().find(({ properties }) => properties.session_id === id);
      expect(note.transcript.replace(/^### .*/gm, "").match(/said\d+x/g)).toEqual(said[which]);
      expect((note.text.match(/typed\d+x/g) ?? []).sort()).toEqual(typed[which].sort());
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: 120 });
});

test("any title and text give valid YAML, a legal name and an inert note", async () => {
  const title = fc.oneof(hostileLine, fc.string({ unit: "binary" }), fc.constantFrom(...AWKWARD_TITLES));
  const property = fc.asyncProperty(
    title,
    fc.array(hostileMessage, { minLength: 4, maxLength: 4 }),
    async (given, texts) => {
      const home = makeHome();
      const [prompt, reply, rewound, command] = texts.map((text) => `${text} end`);
      new ClaudeTranscript(home)
        .prompt(prompt)
        .tool("Bash", { command })
        .tool("Write", { file_path: given })
        .reply(reply)
        .prompt(rewound)
        .rewind()
        .prompt(reply)
        .reply(command)
        .title(given);
      const { save, note } = createSaver(home, { options: { fileName: "{title}" } });
      await save();
      const { properties, name, stem, body, text } = note();

      if (oneLine(given) !== "" && given.length < 300) expect(properties.session).toBe(oneLine(given).toWellFormed());
      expect(path.dirname(name)).toBe("Claude-sessions/2026");
      expect(stem).not.toMatch(/^$|[\\/:*?"<>|#^[\]\p{Cc}]|^[. ]|[. ]$|^(con|nul|com\d)(\.|$)/iu);
      expect(Buffer.byteLength(stem)).toBeLessThan(200);
      expect(text).not.toContain("<%");
      expect(activeContent(body.replace("> [!quote]- Rewound\n", ""))).toEqual([]);
      expect(outline(body).filter((line) => /User|Claude/.test(line))).toHaveLength(5);
    },
  );
  await fc.assert(property, {
    seed: SEED,
    numRuns: 300,
    examples: AWKWARD_TITLES.map((text) => [text, ["a", "b", "c", "d"]]),
  });
});

const AWKWARD_TITLES = [
  "Why?",
  "@scope/pkg",
  'C:\\Users: "x"',
  "no",
  "12:30",
  "null",
  "1e3",
  "CON",
  "..",
  "---",
  "<% x %>",
  "\ud83d",
  "長".repeat(250),
];

test("a transcript gives the same note for any key order, spacing and split into appends", async () => {
  const plain = EXPECTED.filter(({ files, rewoundMessages, forkedFrom, tool }) => {
    return !files[0].endsWith(".zst") && rewoundMessages.length === 0 && !(tool === "codex" && forkedFrom);
  });
  const options = { fileName: "{id}" };
  const run = fc.record({
    session: fc.constantFrom(...plain),
    shuffle: fc.option(fc.nat()),
    ending: fc.constantFrom("\n", "\r\n", " \n\n"),
    spaced: fc.boolean(),
    cuts: fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { maxLength: 8 }),
    evenCuts: fc.integer({ min: 1, max: 12 }),
  });
  const property = fc.asyncProperty(run, async ({ session, shuffle, ending, spaced, cuts, evenCuts }) => {
    const [file] = session.files;
    const original = fs.readFileSync(path.join(RECORDED, file), "utf8");
    const whole = makeHome();
    whole.write(file, original);
    const reference = createSaver(whole, { options });
    await reference.save();

    const reorder = (_, value) =>
      shuffle !== null && value?.constructor === Object
        ? Object.fromEntries(
            Object.entries(value).sort(([a], [b]) => ((a.length * shuffle) % 7) - ((b.length * shuffle) % 7)),
          )
        : value;
    const respell = (line) => JSON.stringify(JSON.parse(line), reorder, spaced ? 1 : 0).replaceAll("\n", "") + ending;
    const bytes = Buffer.from(original.trim().split("\n").map(respell).join(""));
    const pieced = makeHome();
    const saver = createSaver(pieced, { options });
    const shares = [...cuts, ...Array.from({ length: evenCuts }, (_, index) => (index + 1) / evenCuts)];
    for (const share of shares.sort((a, b) => a - b)) {
      pieced.write(file, bytes.subarray(0, Math.round(share * bytes.length)));
      await saver.save();
    }
    expect(saver.note().body).toBe(reference.note().body);
    expect(saver.note().properties).toEqual(reference.note().properties);
  });
  await fc.assert(property, { seed: SEED, numRuns: 100 });
});
