import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { readDatabase } from "../../../src/os/sqlite.ts";
import { planLaunch } from "../../../src/service/launch.ts";
import { makeHome } from "../../support/home.js";
import { createSaver, readNotes } from "../../support/notes.js";
import { copyOlderFiles, FOLDER, openDatabase, recorded } from "../../support/opencode.js";

const IN_DATABASE = 5;
/** Makes both ways of reading SQLite fail to load, and says when one was wanted. */
const WITHOUT_SQLITE = `const Module = require("node:module");
const { getBuiltinModule } = process;
process.getBuiltinModule = (name) => (name === "node:sqlite" ? void console.error("wanted SQLite") : getBuiltinModule(name));
const { _load } = Module;
Module._load = (name, ...rest) => _load(name === "@photostructure/sqlite" ? "not-installed" : name, ...rest);`;

const doctor = async (home, options) => (await home.run(["doctor"], options)).stdout.replace(/\s+/g, " ");
const contents = (home) =>
  Object.fromEntries(
    fs
      .readdirSync(home.at(FOLDER))
      .map((name) => [name, name.endsWith("-shm") || fs.readFileSync(home.at(FOLDER, name), "base64")]),
  );

describe("OpenCode's database", () => {
  it.each(["open", "closed"])(
    "is read whole and left as it was while it is %s, and no login gets out",
    async (state) => {
      const home = makeHome();
      const { db } = openDatabase(home);
      db.exec("CREATE TABLE login (token); INSERT INTO login VALUES ('plain-words-that-no-rule-redacts')");
      if (state === "closed") db.close();
      const before = contents(home);
      expect(Object.keys(before)).toHaveLength(state === "open" ? 3 : 1);
      expect(await home.run(["run", "session-save"])).toMatchObject({ exitCode: 0, stderr: "" });
      expect(readNotes(home)).toHaveLength(IN_DATABASE);
      expect(contents(home)).toEqual(before);
      const holders = fs
        .readdirSync(home.dir, { recursive: true })
        .filter((name) => fs.statSync(home.at(name)).isFile() && home.read(name).includes("plain-words"));
      expect(holders).toEqual([`${FOLDER}/opencode.db${state === "open" ? "-wal" : ""}`]);
    },
  );

  it("takes the client's writes during a read, which sees one moment and cannot write", () => {
    const { db, file } = openDatabase(makeHome());
    readDatabase(file, (query) => {
      const before = query("SELECT id FROM part");
      db.exec("DELETE FROM part");
      expect(query("SELECT id FROM part")).toEqual(before);
      expect(() => query("DELETE FROM message")).toThrow("readonly");
    });
    db.exec("BEGIN IMMEDIATE; DELETE FROM session");
    expect(readDatabase(file, (query) => query("SELECT id FROM session"))).toHaveLength(IN_DATABASE + 1);
  });

  it("is named when it is damaged, and the other sessions are saved", async () => {
    const home = makeHome();
    copyOlderFiles(home);
    const file = home.write(`${FOLDER}/opencode.db`, "not a database, but long enough to have been one".repeat(9));
    const { exitCode, stderr, stdout } = await home.run(["save", "--all"]);
    expect([exitCode, stdout + stderr]).toEqual([
      1,
      expect.stringContaining(`Cannot read ${file}: file is not a database`),
    ]);
    expect(readNotes(home)).toHaveLength(1);
  });

  it("is named by doctor if it holds sessions in tables that are not known", async () => {
    const home = makeHome();
    const { db } = openDatabase(home);
    expect(await doctor(home)).not.toContain("another version");
    db.exec("DROP TABLE part; DROP TABLE message");
    expect(await doctor(home)).toContain(`~/${FOLDER}/opencode.db holds sessions of another version of OpenCode`);
  });

  it("needs SQLite only where it exists; without it doctor says what to do, and the rest is saved", async () => {
    const home = makeHome({ recorded: true });
    const options = { env: { NODE_OPTIONS: `--require ${home.write("without.cjs", WITHOUT_SQLITE)}` } };
    expect((await home.run(["save", "--all"], options)).stderr).not.toContain("SQLite");
    const { length } = readNotes(home);
    openDatabase(home);
    copyOlderFiles(home);
    const saved = await home.run(["save", "--all"], options);
    expect(saved).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("get no notes") });
    expect(readNotes(home)).toHaveLength(length + 1);
    expect(await doctor(home, options)).toContain("install agentcron again without --omit=optional");
  });

  it.each(["work.db", "~/elsewhere/work.sqlite"])(
    "is found, and recorded for the service, as OPENCODE_DB=%s",
    async (name) => {
      const home = makeHome();
      const { db, file } = openDatabase(home);
      db.close();
      const env = { OPENCODE_DB: name.replace("~", home.dir) };
      fs.renameSync(file, home.write(path.resolve(home.at(FOLDER), env.OPENCODE_DB), ""));
      await home.run(["save", "--all"], { env });
      expect(readNotes(home)).toHaveLength(IN_DATABASE);
      expect(planLaunch({ execPath: process.execPath, argv: [], env }, home.dir).env).toMatchObject(env);
    },
  );

  it("is found for another release channel under XDG_DATA_HOME", async () => {
    const home = makeHome();
    const { db, file } = openDatabase(home);
    db.close();
    fs.renameSync(file, home.write("data/opencode/opencode-dev.db", ""));
    await home.run(["save", "--all"], { env: { XDG_DATA_HOME: home.at("data") } });
    expect(readNotes(home)).toHaveLength(IN_DATABASE);
  });
});

describe("OpenCode's older files", () => {
  const { id } = recorded("old-format");

  it("can be resumed while no later client has run, and give way to their copy in the database", async () => {
    const home = makeHome();
    copyOlderFiles(home);
    const saver = createSaver(home);
    await saver.save();
    expect(saver.note().properties.resume).toBe(`opencode --session ${id}`);
    openDatabase(home, { empty: true }).start(id).turn("Go on", "Gone on.");
    await saver.save();
    expect(saver.notes()).toHaveLength(1);
    expect(saver.note().transcript).toMatch(/the notes are written.*Gone on/s);
  });

  it("lose and double nothing when saved as each file appears", async () => {
    const [home, whole] = [makeHome(), makeHome()];
    copyOlderFiles(whole);
    const madeAt = (name) => (name.includes("/session/") ? "" : name.slice(-31));
    const files = fs.readdirSync(whole.dir, { recursive: true }).filter((name) => name.endsWith(".json"));
    const [saver, atOnce] = [createSaver(home), createSaver(whole)];
    for (const name of files.sort((a, b) => (madeAt(a) < madeAt(b) ? -1 : 1))) {
      home.write(name, whole.read(name));
      await saver.save();
    }
    await atOnce.save();
    expect(saver.note().transcript).toBe(atOnce.note().transcript);
  });
});
