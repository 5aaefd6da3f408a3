import fs from "node:fs";
import { expect, test } from "vitest";
import { readState, writeState } from "../../src/os/versioned.ts";
import { makeHome } from "../support/home.js";

const V1 = { check: ({ deleted }) => (typeof deleted === "string" ? { deleted } : undefined) };
const V2 = {
  migrations: [({ deleted }) => ({ deleted: deleted.split(",") })],
  check: ({ deleted }) => (Array.isArray(deleted) ? { deleted } : undefined),
};
const V3 = {
  migrations: [...V2.migrations, ({ deleted }) => ({ count: deleted.length })],
  check: ({ count }) => ({ count }),
};

function setUp() {
  const warnings = [];
  return { file: makeHome().at("state.json"), warnings, options: { warn: (message) => warnings.push(message) } };
}

test("a version 1 store opens as version 2, and as version 3 by way of it", () => {
  const { file, warnings, options } = setUp();
  writeState(file, V1, { deleted: "a,b" });
  expect([readState(file, V2, options), readState(file, V3, options)]).toEqual([{ deleted: ["a", "b"] }, { count: 2 }]);
  writeState(file, V2, readState(file, V2, options));
  expect(JSON.parse(fs.readFileSync(file))).toEqual({ version: 2, deleted: ["a", "b"] });
  expect([readState(file, V2, options), warnings]).toEqual([{ deleted: ["a", "b"] }, []]);
});

test("a newer store is refused and left as it is", () => {
  const { file, options } = setUp();
  writeState(file, V2, { deleted: ["a"] });
  expect(() => readState(file, V1, options)).toThrow(/newer agentcron/);
  expect(readState(file, V2, options)).toEqual({ deleted: ["a"] });
});

test.each(['{"deleted":["a"]}', '{"version":0,"deleted":["a"]}', '{"version":1,"deleted":7}', "{"])(
  "%s is set aside as damaged",
  (text) => {
    const { file, warnings, options } = setUp();
    fs.writeFileSync(file, text);
    expect(readState(file, V2, options)).toBeUndefined();
    expect([fs.readFileSync(`${file}.damaged`, "utf8"), warnings.length]).toEqual([text, 1]);
  },
);
