// What a client's file in this folder is written with. The file is named for its agent, as `claude.js`, or for one
// generation of it, as `opencode-2.js`. Its default export answers each row of the table in ../conformance.test.js
// with a recording of the real client, a list of them, or `noSuchThing(why)`. A recording is:
//
//   id       the session's id
//   play     a generator that writes the session into a home as the client did, and yields wherever a save could
//            come: `appended`, `rewritten` or `written`, or one of your own that `yield*`s them
//   said     all that the note must say, in order and without tool lines: `user`, `agent` and `rewound`
//   tokens   the true `output` and `context`, and if known `input` and `cached`: what the scripted model sent
//   shows    optional: more text that must be there once, such as a tool line
//   cwd      optional: the note's directory
import fs from "node:fs";
import path from "node:path";
import { FIXTURES } from "../../support/home.js";

export const user = (text) => ({ speaker: "user", text });
export const agent = (text) => ({ speaker: "agent", text });
export const rewound = (...messages) => messages.map((message) => ({ ...message, isRewound: true }));
export const noSuchThing = (why) => ({ noSuchThing: why });

/** The files of a folder of test/fixtures whose path holds `part`, as `[path in a home, content]`, sorted by path. */
export function filesOf(recording, part) {
  const folder = path.join(FIXTURES, recording);
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => name.includes(part));
  const files = names.filter((name) => fs.statSync(path.join(folder, name)).isFile()).sort();
  if (files.length === 0) throw new Error(`No file of ${recording} has ${part} in its path`);
  return files.map((name) => [name, fs.readFileSync(path.join(folder, name), "utf8")]);
}

/** Cuts `files` after each line, every other time with half of the next. Those `beside` them are there from the start. */
export const appended = (files, beside = []) =>
  function* (home) {
    for (const [name, content] of beside) home.write(name, content);
    for (const [name, content] of files) {
      for (const [index, text] of content.split(/(?<=\n)/).entries()) {
        const line = Buffer.from(text);
        const torn = index % 2 === 0 ? 0 : line.length >> 1;
        if (index > 0) {
          home.write(name, line.subarray(0, torn), { flag: "a" });
          yield;
        }
        home.write(name, line.subarray(torn), { flag: "a" });
      }
      yield;
    }
  };

/** Each of `versions`, a `[path, content]`, replaces its file. A save can come when half of it is written. */
export const rewritten = (versions, beside = []) =>
  function* (home) {
    for (const [name, content] of beside) home.write(name, content);
    for (const [name, content] of versions) {
      for (const text of [content.slice(0, content.length >> 1), content]) {
        home.write(name, text);
        yield;
      }
    }
  };

/** For a database. `writesIn(home)` opens it, and gives a function for each of the client's transactions. */
export const written = (writesIn) =>
  function* (home) {
    for (const write of writesIn(home)) {
      write();
      yield;
    }
  };
