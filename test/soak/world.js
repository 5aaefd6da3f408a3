// The other actors of the soak: agents whose transcripts grow, and a user who edits and renames notes.
import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { parse } from "yaml";
import { setAge } from "../jobs/archive/archiver.js";
import { toLines } from "../support/recorded-more.js";
import { ClaudeTranscript, CodexTranscript } from "../support/transcripts.js";

const MARK = /\b(?:said|typed)\d+x\b/g;
const SHARED_ID = "aaaaaaaa-0000-4000-8000-000000000001";

/** With more than one home, they share the vault, and each goes on with its own copy of one session. */
export function createWorld(homes, random) {
  const vault = homes[0].at("vault");
  const sessions = [];
  /** Each message and each edit is a unique word. These are the words that each session's note must end up with. */
  const owed = new Map();
  /** The words that have been seen in each session's note, and so may never leave it. */
  const seen = new Map();
  let count = 0;
  const mark = (kind, id) => {
    const word = `${kind}${++count}x`;
    owed.set(id, [...(owed.get(id) ?? []), word]);
    return word;
  };
  const notes = () =>
    (fs.existsSync(vault) ? fs.readdirSync(vault, { recursive: true }) : [])
      .filter((name) => name.endsWith(".md"))
      .map((name) => readNote(path.join(vault, name)));
  const now = () => Date.parse("2026-03-02T09:00:00Z") + count * 1000;
  const row = (type, data) => ({ type, data, timestamp: new Date(now()).toISOString() });
  const sharedTurn = () => [
    row("user.message", { content: `Please ${mark("said", SHARED_ID)}` }),
    row("assistant.message", { content: `Done: ${mark("said", SHARED_ID)}` }),
  ];
  const start = homes.length > 1 && [row("session.start", { sessionId: SHARED_ID }), ...sharedTurn()];
  const copies = new Map(start ? homes.map((home) => [home, [start]]) : []);
  /** Copilot deletes the turns that it rewinds, so its file is written afresh. */
  const rewriteShared = (home, { rewind = false } = {}) => {
    const turns = copies.get(home);
    if (rewind && turns.length > 1) turns.pop();
    turns.push(sharedTurn());
    const file = home.at(".copilot/session-state", SHARED_ID, "events.jsonl");
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.renameSync(home.write("draft", toLines(turns.flat())), file);
  };
  for (const home of copies.keys()) rewriteShared(home);

  return {
    vault,
    /** Only for when every turn has been saved: one that is rewound before that is owed to no note. */
    rewind: (home) => rewriteShared(home, { rewind: true }),
    /** A session of about 20 KB when packed, which its client is about to delete. */
    addExpiring(home) {
      const session = new ClaudeTranscript(home).at(now());
      session
        .prompt(`Please ${mark("said", session.id)}`)
        .tool("Read", { file_path: "a" }, { result: random.hex(20_000) });
      setAge(session.file, 28);
      return session;
    },
    converse() {
      const home = random.pick(homes);
      if (copies.has(home) && random.chance(0.3)) return rewriteShared(home);
      if (sessions.length < 3 || random.chance(0.03)) {
        sessions.push(new (random.pick([ClaudeTranscript, CodexTranscript]))(home).prompt("Begin").reply("Ready"));
        owed.set(sessions.at(-1).id, []);
      }
      const session = random.pick(sessions.slice(-6));
      session.prompt(`Please ${mark("said", session.id)}`).reply(`Done: ${mark("said", session.id)}`);
    },
    editNote() {
      const note = random.pick(notes());
      if (!note) return;
      const word = mark("typed", note.id);
      const edit = random.pick([
        (text) => `${text}\nMy thought: ${word}\n`,
        (text) => text.replace("---\n", `---\nmine${count}: ${word}\n`),
        (text) => text.replace("## Session Transcript\n", `$&\n==${word}==\n`),
      ]);
      // As an editor saves: whole, and from what it read a moment ago.
      const draft = path.join(vault, ".draft");
      fs.writeFileSync(draft, edit(fs.readFileSync(note.file, "utf8")));
      fs.renameSync(draft, note.file);
      seen.set(note.id, [...(seen.get(note.id) ?? []), word]);
    },
    renameNote() {
      const note = random.pick(notes());
      if (note) fs.renameSync(note.file, path.join(vault, `Renamed ${++count}.md`));
    },
    /** What must hold at any moment. Messages are left to the end, since an editor's save may put them back a run. */
    checkWhole() {
      const found = notes();
      expect(new Set(found.map(({ id }) => id)).size, "one note a session").toBe(found.length);
      for (const { file, id, words } of found) {
        expect(new Set(words).size, `nothing doubled in ${file}`).toBe(words.length);
        expect(words, `no edit lost from ${file}`).toEqual(expect.arrayContaining(seen.get(id) ?? []));
      }
    },
    /** What must hold after a run that was left in peace. */
    checkComplete() {
      const sorted = (entries) => Object.fromEntries(entries.map(([id, words]) => [id, words.toSorted()]));
      expect(sorted(notes().map(({ id, words }) => [id, words]))).toEqual(sorted([...owed]));
      return count;
    },
  };
}

/** Throws if the note is torn. The title, the brief and the headings quote messages, so they do not count. */
function readNote(file) {
  const text = fs.readFileSync(file, "utf8");
  const parts = /^---\n(.*?)\n---\n.*?## Executive Brief\n.*?## Session Transcript\n(.*\n)$/s.exec(text);
  if (!parts) throw new Error(`${file} is torn:\n${text}`);
  const dialogue = parts[2].replace(/^### [\d :-]+Please said\d+x/gm, "");
  const words = [...(parts[1].match(/\btyped\d+x\b/g) ?? []), ...(dialogue.match(MARK) ?? [])];
  return { file, id: parse(parts[1]).session_id, words };
}
