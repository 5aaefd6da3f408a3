import fs from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, it, vi } from "vitest";
import { checkArchive } from "../../../jobs/archive/doctor.ts";
import { whyNothingToArchive } from "../../../jobs/archive/job.ts";
import { readRecord, writeRecord } from "../../../src/archive/record.ts";
import { makeHome } from "../../support/home.js";
import { ClaudeTranscript } from "../../support/transcripts.js";
import { createArchiver, setAge } from "./archiver.js";

const OPTIONS = { maxSize: 2 ** 30 };
const empty = (file) => fs.truncateSync(file);
const zero = (file) => fs.writeFileSync(file, Buffer.alloc(fs.statSync(file).size));

function restart(folder) {
  const record = readRecord(folder);
  writeRecord({ folder, record: { ...record, unflushedIn: record.unflushedIn && "earlier" } });
}

it.each([
  ["the copy whole", () => {}, []],
  ["an empty file", ({ packed }) => empty(packed), []],
  ["no file", ({ packed }) => fs.rmSync(packed), []],
  ["half a file", ({ packed }) => fs.truncateSync(packed, 100), []],
  ["a file of zeros", ({ packed }) => zero(packed), ["warn"]],
  ["an empty record", ({ record }) => empty(record), []],
  ["a record of zeros", ({ record }) => zero(record), []],
  ["everything empty", ({ packed, record }) => [packed, record].forEach(empty), []],
  ["an empty folder", ({ packed, record }) => [packed, record].forEach((file) => void fs.rmSync(file)), []],
  [
    "an empty file, and the transcript is then rewritten",
    ({ packed, live }) => {
      empty(packed);
      fs.writeFileSync(live, fs.readFileSync(live, "utf8").replace("Hello", "Howdy"));
    },
    [],
  ],
])("the next run leaves a sound copy if a power cut after the first left %s", async (_, spoil, findings) => {
  const home = makeHome();
  const archiver = createArchiver(home);
  const session = new ClaudeTranscript(home).prompt("Hello").reply("Hi");
  // Old enough that an unchanged stamp alone would pass it over.
  setAge(session.file, 29);
  await archiver.run();
  const folder = archiver.folderOf(session);
  restart(folder);
  spoil({ packed: archiver.packedOf(session)[0], record: path.join(folder, "session.json"), live: session.file });

  expect(await whyNothingToArchive(archiver.context, OPTIONS)).toBeUndefined();
  await archiver.run();
  const copies = archiver.packedOf(session).map((file) => gunzipSync(fs.readFileSync(file)));
  expect(copies).toEqual([fs.readFileSync(session.file)]);
  expect(await whyNothingToArchive(archiver.context, OPTIONS)).toBe("Nothing new to archive");
  expect(checkArchive(archiver.context.settings, OPTIONS).map(({ status }) => status)).toEqual(["ok", ...findings]);
});

it("a first copy does not wait for the disk, and a change waits for all of the session's files", async () => {
  const home = makeHome();
  const archiver = createArchiver(home);
  const session = new ClaudeTranscript(home).prompt("Hello");
  home.write(`.claude/tasks/${session.id}/1.json`, "{}");
  const flushed = new Set();
  vi.spyOn(fs, "fsyncSync").mockImplementation((descriptor) => flushed.add(fs.fstatSync(descriptor).ino));
  const runAndListFlushed = async () => {
    await archiver.run();
    const files = [...archiver.packedOf(session), path.join(archiver.folderOf(session), "session.json")];
    return files.map((file) => flushed.has(fs.statSync(file).ino));
  };
  expect(await runAndListFlushed()).toEqual([false, false, false]);
  session.reply("Hi");
  expect(await runAndListFlushed()).toEqual([true, true, true]);
});
