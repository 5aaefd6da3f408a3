import { createHash } from "node:crypto";
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { generateCorpus } from "../../bench/corpus/generate.js";
import { measure, yardstick } from "../../bench/measure.js";
import { makeHome } from "../support/home.js";

const SMALL = { mb: 8, seed: 4, sessions: 9, codex: 0.5 };

describe("the benchmark corpus", () => {
  it("has the same bytes in every release, so that figures stay comparable", () => {
    const home = makeHome();
    generateCorpus(home.dir, SMALL);
    const files = JSON.parse(home.read("truth.json")).files.map(({ file }) => file);
    const hash = createHash("sha256");
    for (const file of [...files.sort(), "truth.json"]) hash.update(fs.readFileSync(home.at(file)));
    expect(hash.digest("hex")).toBe("87021b91cc080972bcb0b765371a6c5ea8ef1851e7f495b4b97db7a9b479dbd4");
  });

  it("is read whole by the yardstick", async () => {
    const home = makeHome();
    const { all } = generateCorpus(home.dir, SMALL);
    let printed;
    await measure(
      { yardstick: { ...yardstick(home.dir), after: ({ stdout }) => (printed = stdout) } },
      { runs: 1, warmups: 0 },
    );
    expect(printed).toBe(`${all.lines} lines\n`);
  });

  it("refuses a bad option and a folder that is in use", () => {
    const home = makeHome();
    home.write("mine.txt", "");
    expect(() => generateCorpus(home.at("new"), { mb: "lots" })).toThrow('"mb" cannot be lots.');
    expect(() => generateCorpus(home.dir)).toThrow("is not empty");
  });
});
