import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { Projects } from "../../../src/agents/claude/process/projects.ts";
import { makeHome } from "../../support/home.js";

it("finds the files created since a time in a folder that it has listed before", () => {
  const home = makeHome();
  const create = (digit, seconds) => {
    const file = home.write(`.claude/projects/-app/${digit.repeat(8)}-0000-4000-8000-000000000000.jsonl`, "{}\n");
    for (const changed of [file, path.dirname(file)]) fs.utimesSync(changed, seconds, seconds);
    return file;
  };
  const createdSince = (seconds) =>
    new Projects(home.at(".claude")).maybeCreatedSince(seconds * 1000, "/app").map((file) => [file.path, file.bytes]);

  create("1", 100);
  const second = create("2", 200);
  expect(createdSince(150)).toEqual([[second, 3]]);
  const third = create("3", 300);
  expect(createdSince(250)).toEqual([[third, 3]]);
  fs.appendFileSync(third, "{}\n");
  expect(createdSince(250)).toEqual([[third, 6]]);
});
