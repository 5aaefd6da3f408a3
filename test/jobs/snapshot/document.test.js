import fs from "node:fs";
import path from "node:path";
import { execaSync } from "execa";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseSnapshot, readSnapshot, renderSnapshot } from "../../../jobs/snapshot/document.ts";
import { createSteps } from "../../../jobs/snapshot/restore/decide.ts";
import { placeSteps } from "../../../jobs/snapshot/restore/place.ts";
import { parseCommand, typeCommand } from "../../../jobs/snapshot/restore/shell-line.ts";
import { SnapshotStore } from "../../../jobs/snapshot/store.ts";
import { Failure } from "../../../src/base/errors.ts";
import { quoteCommand } from "../../../src/base/quote.ts";
import { FIXTURES, makeHome } from "../../support/home.js";

const sample = (name) => fs.readFileSync(path.join(FIXTURES, "stored/snapshot", name), "utf8");
const SAMPLE = sample("with-layout.json");

describe("a stored snapshot", () => {
  it("opens, and is written again as it was", () => {
    expect(renderSnapshot(parseSnapshot(SAMPLE, "file"))).toBe(SAMPLE);
    expect(parseSnapshot(sample("without-layout.json"), "file").rows[2]).toMatchObject({
      name: "café",
      tmux: undefined,
    });
  });

  it("has a state file that opens", () => {
    const home = makeHome();
    home.write("agentcron/snapshots/state.json", sample("state.json"));
    const { version, ...state } = JSON.parse(sample("state.json"));
    expect(new SnapshotStore(home.dir, { warn: expect.fail, readOnly: true }).state).toEqual(state);
  });

  it.each([
    ["a byte order mark", `\ufeff${SAMPLE}`],
    ["CRLF", SAMPLE.replaceAll("\n", "\r\n")],
    ["stray spaces", `\n ${SAMPLE.replaceAll('"claude"', '" claude "')}\n\n`],
    ["other letter case", SAMPLE.replaceAll('"tool": "claude"', '"tool": "Claude"')],
    ["quoted numbers", SAMPLE.replace(/"slot": (\d)/g, '"slot": "$1"')],
    ["keys that it does not know", SAMPLE.replaceAll('"note"', '"colour": 1, "note"')],
  ])("reads the same with %s", (_, text) => {
    expect(readSnapshot(makeHome().write("file", text))).toEqual(parseSnapshot(SAMPLE, "file"));
  });

  it("is planned or refused, whatever one of its values becomes", () => {
    const values = SAMPLE.match(/": [^[{\n]+?,?\n/g).length;
    fc.assert(
      fc.property(fc.nat(values), fc.json(), (target, json) => {
        let seen = 0;
        const text = SAMPLE.replace(/(?<=": )[^[{\n]+?(?=,?\n)/g, (value) => (seen++ === target ? json : value));
        try {
          const steps = createSteps(parseSnapshot(text, "file"), "/");
          const additions = placeSteps(steps, { panes: [], idle: new Set(), defaultSession: "main" });
          return additions.flatMap((addition) => addition.steps).length === steps.length;
        } catch (error) {
          return error instanceof Failure;
        }
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  it("is never written so large that it could not be read", () => {
    const snapshot = parseSnapshot(SAMPLE, "file");
    snapshot.rows[0].command = "x".repeat(10 * 2 ** 20);
    expect(() => renderSnapshot(snapshot)).toThrow("over the limit of 10 MB");
  });
});

describe("a row's command", () => {
  const awkward = fc.string({ unit: fc.constantFrom(..."a '\"\\$`;|&*~!#%-=(){}<>\n\t\x03é🎉") });

  it("reaches the program as the words that were saved, typed in printable ASCII", () => {
    const words = fc.sample(awkward, { seed: 1, numRuns: 300 }).map((word) => `${word}.`);
    const line = typeCommand(parseCommand(quoteCommand(["printf", "%s\\0", ...words])));
    expect(line).toMatch(/^[ -~]+$/);
    expect(execaSync("sh", ["-c", line]).stdout.split("\0").slice(0, -1)).toEqual(words);
  });

  it("is never shell syntax, however it is quoted", () => {
    for (const text of fc.sample(awkward, { seed: 2, numRuns: 60 })) {
      const command = parseCommand(`true ${text}; echo ran $(echo ran >&2)`);
      expect(execaSync("sh", ["-c", typeCommand(command)], { all: true }).all).toBe("");
    }
  });
});
