// session-save as the timer runs it: `run` and its supervised worker, both counted.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import { repeatTranscripts } from "./corpus/repeat.js";
import { appendPrompt, makeHome, truthOf } from "./home.js";
import { agentcron, EMPTY_NODE, measure, yardstick } from "./measure.js";
import { memoryRow, ratioRow } from "./rows.js";

const OTHER_NOTES = 20_000;
/** Other people's sessions, which may not be copied into this project. */
const REAL_WORK = path.resolve(import.meta.dirname, "../../shared/data/real-work");
const REAL_COPIES = 50;

export default async function* ({ scratch, corpus }) {
  const homeOver = (name, ...corpora) => makeHome(path.join(scratch, name), corpora);
  const [usual, tenfold] = [await corpus(), await corpus({ sessions: 5000, mb: 5000 })];

  const ccusage = process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, "ccusage"))
    .find(fs.existsSync);
  const first = await measure(
    {
      save: { ...firstSave(homeOver("usual", usual), usual), memory: true },
      yardstick: yardstick(usual),
      ...(ccusage && {
        ccusage: { argv: [ccusage, "daily", "--offline"], env: { HOME: usual, PATH: process.env.PATH } },
      }),
    },
    { runs: 5 },
  );
  const byYardstick = { baselineMs: first.yardstick.cpuMs, against: "the yardstick" };
  yield ratioRow("First save, 500 sessions in 500 MB", { ms: first.save.cpuMs, ...byYardstick, limit: 2.75 });
  yield memoryRow("First save, 500 sessions in 500 MB", { peakMb: first.save.peakMb, limit: 300 });
  if (ccusage) yield ratioRow("ccusage, which only counts tokens", { ms: first.ccusage.cpuMs, ...byYardstick });

  yield await realTextRow(path.join(scratch, "real"), homeOver);

  const scaled = await measure(
    {
      usual: firstSave(homeOver("again", usual), usual),
      tenfold: { ...firstSave(homeOver("tenfold", tenfold), tenfold), memory: true },
    },
    { runs: 1, warmups: 0 },
  );
  const tenTimes = "First save, 5,000 sessions in 5 GB";
  yield ratioRow(tenTimes, {
    ms: scaled.tenfold.cpuMs,
    baselineMs: scaled.usual.cpuMs,
    against: "that of 500",
    limit: 11,
  });
  yield memoryRow(tenTimes, { peakMb: scaled.tenfold.peakMb, limit: 400 });

  const giant = await corpus({ sessions: 1, mb: 1050, codex: 0 });
  const { one } = await measure(
    { one: { ...firstSave(homeOver("giant", giant), giant), memory: true } },
    { runs: 1, warmups: 0 },
  );
  yield memoryRow("First save, one 1 GB transcript", { peakMb: one.peakMb, limit: 400 });

  const growing = path.join(scratch, "growing");
  fs.cpSync(await corpus({ sessions: 1, mb: 210, codex: 0 }), growing, { recursive: true });
  const crowded = homeOver("crowded", usual);
  addOtherNotes(crowded);
  const later = await measure(
    {
      idle: idleSave(homeOver("idle", usual)),
      crowded: idleSave(crowded),
      append: saveAfterAppend(homeOver("append", usual, growing), growing),
      node: EMPTY_NODE,
    },
    { runs: 15 },
  );
  const byIdle = { baselineMs: later.idle.cpuMs, against: "nothing changed", limit: 2 };
  yield ratioRow("Save with nothing changed", {
    ms: later.idle.cpuMs,
    baselineMs: later.node.cpuMs,
    against: "`node -e 0`",
    limit: 12,
  });
  yield ratioRow("Save after a small append to 200 MB", { ms: later.append.cpuMs, ...byIdle });
  yield ratioRow("Nothing changed, among 20,000 other notes", { ms: later.crowded.cpuMs, ...byIdle });
}

async function realTextRow(corpus, homeOver) {
  const work = `First save of 11 real sessions, ${REAL_COPIES} copies of each`;
  if (!fs.existsSync(REAL_WORK)) return { work, measured: "skipped", result: "needs the real sessions" };
  repeatTranscripts(REAL_WORK, corpus, REAL_COPIES);
  const home = homeOver("over-real", corpus);
  const after = () => assert.equal(notesIn(home).length, 11 * REAL_COPIES);
  const times = await measure({ save: { ...firstSave(home), after }, yardstick: yardstick(corpus) }, { runs: 3 });
  return ratioRow(work, { ms: times.save.cpuMs, baselineMs: times.yardstick.cpuMs, against: "the yardstick" });
}

const saveIn = (home) => ({ argv: agentcron("run", "session-save"), env: { HOME: home }, cwd: home });

function firstSave(home, corpus) {
  let round = 0;
  return {
    ...saveIn(home),
    // Moved aside, not deleted: some file systems are slow to make files while others are freshly deleted.
    before() {
      for (const folder of ["2ndBrain", ".llm"].map((name) => path.join(home, name))) {
        if (fs.existsSync(folder)) fs.renameSync(folder, `${folder}-${round++}`);
      }
    },
    after() {
      const saved = new Map(
        notesIn(home)
          .map((file) => parse(fs.readFileSync(file, "utf8").split("---\n", 2)[1]))
          .map((note) => [note.session_id, note]),
      );
      for (const { sessionId, outputTokens: output, lastContextTokens: context } of truthOf(corpus)) {
        assert.deepEqual(saved.get(sessionId)?.tokens, { output, context, total: output + context });
      }
    },
  };
}

function idleSave(home) {
  let stamps;
  return {
    ...saveIn(home),
    after() {
      const now = notesIn(home).map((file) => fs.statSync(file).ctimeMs);
      stamps ??= now;
      assert.deepEqual(now, stamps, "a save with nothing changed wrote to the vault");
    },
  };
}

function saveAfterAppend(home, corpus) {
  return {
    ...saveIn(home),
    before: () => appendPrompt(corpus),
    after: ({ stdout }) => assert.match(stdout, /501 new notes|1 updated note/),
  };
}

function notesIn(home) {
  const vault = path.join(home, "2ndBrain");
  const names = fs.readdirSync(vault, { recursive: true });
  return names.filter((name) => /^\w+-sessions\/.*\.md$/.test(name)).map((name) => path.join(vault, name));
}

function addOtherNotes(home) {
  for (let note = 0; note < OTHER_NOTES; note++) {
    const folder = path.join(home, "2ndBrain", `Topic ${note % 100}`);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(
      path.join(folder, `Note ${note}.md`),
      `---\ntags: [mine]\n---\n\n${"Some thoughts. ".repeat(100)}\n`,
    );
  }
}
