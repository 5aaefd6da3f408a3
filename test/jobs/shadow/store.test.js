import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { listWatchKeys, placesOf } from "../../../jobs/shadow/watch/places.ts";
import { pruneWatches, saveReport } from "../../../jobs/shadow/watch/store.ts";
import { FIXTURES, makeHome } from "../../support/home.js";
import { filesUnder, readAll, SKILL_TEXT } from "../../support/watching.js";

const STORED = path.join(FIXTURES, "stored/shadow");
const storedWatch = JSON.parse(fs.readFileSync(path.join(STORED, "watch-v1.json"), "utf8"));

/** The samples were made in the recorded home, at /home/dev. */
function homeWithSample() {
  const home = makeHome({ recorded: true });
  const places = placesOf(home.at(".llm"), storedWatch.key);
  const copy = (sample, to) =>
    home.write(to, readAll([path.join(STORED, sample)]).replaceAll('"/home/dev/.agents', `"${home.dir}/.agents`));
  copy("watch-v1.json", places.watch);
  return { home, places, copy, skillFile: home.write(".agents/skills/greet/SKILL.md", SKILL_TEXT) };
}

describe("what shadow stores", () => {
  it("continues a watch of version 1 from its cursor, beside its earlier report", async () => {
    const { home, places, copy } = homeWithSample();
    copy("report-v1.md", path.join(places.reports, "000001.md"));
    expect((await home.run(["run", "shadow"])).exitCode).toBe(0);
    const [earlier, next] = filesUnder(places.reports).map(home.read);
    expect(next).toContain(`- Previous: ${/- Current: (.*)/.exec(earlier)[1]}`);
    expect(next).not.toContain("tool call failed");
    expect(next.split("\n")[0]).toBe(earlier.split("\n")[0]);
  });

  it.each(["watch-v1.json", "watch-v2.json"])("lists %s with its state and last finding", async (sample) => {
    const { home, places, copy } = homeWithSample();
    copy(sample, places.watch);
    expect(JSON.parse((await home.run(["shadow", "--list", "--json"])).stdout)).toMatchObject([
      { status: "detached", cycles: 1, state: "running", activity: "idle", finding: "tooling_gap" },
    ]);
  });

  it("undoes the edits in a journal of version 1", async () => {
    const { home, places, copy, skillFile } = homeWithSample();
    copy("undo-v1.json", places.undo);
    home.write(skillFile, SKILL_TEXT.replace("warmly", "by name"));
    await home.run(["run", "shadow"]);
    expect(home.read(skillFile)).toBe(SKILL_TEXT);
  });

  it("keeps a watch's newest 200 reports", () => {
    const home = makeHome();
    const { reports } = placesOf(home.dir, "key");
    for (let cycle = 1; cycle <= 200; cycle++)
      home.write(path.join(reports, `${String(cycle).padStart(6, "0")}.md`), "");
    saveReport({ settings: { llmDir: home.dir } }, { key: "key", cycle: 201 }, "report");
    const names = fs.readdirSync(reports).sort();
    expect([names.length, names[0], names.at(-1)]).toEqual([200, "000002.md", "000201.md"]);
  });

  it("forgets a watch after 30 days, but not that a declared one has ended", () => {
    const home = makeHome();
    const ending = { reason: "stopped", atMs: 0 };
    const watches = {
      recent: [29, { ending }],
      old: [31, { ending }],
      paused: [31, { driver: "command" }],
      unfinished: [31, {}],
      declared: [31, { ending, driver: "config" }],
    };
    for (const [key, [days, fields]] of Object.entries(watches)) {
      const file = home.write(placesOf(home.dir, key).watch, JSON.stringify({ ...storedWatch, key, ...fields }));
      fs.utimesSync(file, new Date(), new Date(Date.now() - days * 86_400_000));
    }
    pruneWatches(home.dir);
    expect(listWatchKeys(home.dir).sort()).toEqual(["declared", "recent", "unfinished"]);
  });
});
