import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { AGENT_NAMES } from "../src/agents/registry.ts";
import { ROOT } from "./support/needs.js";

/** A module imports only from its own row and those below. */
const LAYERS = [
  ["bin"],
  ["index.ts"],
  ["jobs"],
  ["src/cli"],
  ["src/service"],
  ["src/runner"],
  ["src/config"],
  ["src/job.ts", "src/job-spec.ts"],
  ["src/seq"],
  ["src/notes"],
  ["src/catalog"],
  ["src/live"],
  ["src/summary"],
  ["src/archive", "src/tmux", "src/vault"],
  ["src/context.ts"],
  ["src/model"],
  ["src/agents"],
  ["src/sessions"],
  ["src/redact"],
  ["src/os"],
  ["src/base", "package.json"],
];
const OS_ONLY = ["execa", "proper-lockfile", "pino"];

const isIn = (folder, file) => file === folder || file.startsWith(`${folder}/`);
const layerOf = (file) => LAYERS.findIndex((layer) => layer.some((folder) => isIn(folder, file)));

const sources = ["bin", "jobs", "src"]
  .flatMap((top) => fs.readdirSync(path.join(ROOT, top), { recursive: true }).map((name) => `${top}/${name}`))
  .concat("index.ts")
  .filter((file) => file.endsWith(".ts"));

/** Type-only and dynamic imports count too. */
const imports = sources.flatMap((from) => {
  const code = fs.readFileSync(path.join(ROOT, from), "utf8");
  return [...code.matchAll(/(?:^(?:import|export|\}) .*from |^\} from |^import |\bimport\()"([^"]+)"/gm)].map(
    ([, name]) => ({
      from,
      to: name.startsWith(".") ? path.join(path.dirname(from), name) : name,
      isLocal: name.startsWith("."),
    }),
  );
});
const importsWhere = (test) => imports.filter(test).map(({ from, to }) => `${from} -> ${to}`);

describe("imports", () => {
  it("are found, and every source file has a layer", () => {
    expect(importsWhere(({ to }) => to === "proper-lockfile")).toEqual(["src/os/lock.ts -> proper-lockfile"]);
    expect(importsWhere(({ from }) => from === "bin/agentcron.ts")).toContain("bin/agentcron.ts -> src/cli/main.ts");
    expect(sources.filter((file) => layerOf(file) < 0)).toEqual([]);
  });

  it("run one way", () => {
    expect(importsWhere(({ from, to, isLocal }) => isLocal && layerOf(to) < layerOf(from))).toEqual([]);
  });

  it("never lead from one job to another", () => {
    const jobOf = (file) => file.split("/")[1];
    expect(importsWhere(({ from, to }) => isIn("jobs", from) && isIn("jobs", to) && jobOf(from) !== jobOf(to))).toEqual(
      [],
    );
  });

  it("let jobs/shadow see a session only through src/seq", () => {
    const isSessions = (file) => ["src/sessions", "src/catalog", "src/live"].some((folder) => isIn(folder, file));
    expect(importsWhere(({ from, to }) => isIn("jobs/shadow", from) && isSessions(to))).toEqual([]);
  });

  it("reach an agent's folder only from the list", () => {
    const folderOf = (file) => /^src\/agents\/(\w+)\//.exec(file)?.[1];
    const outsiders = imports.filter(({ from, to }) => folderOf(to) && folderOf(from) !== folderOf(to));
    expect([...new Set(outsiders.map(({ from }) => from))]).toEqual(["src/agents/list.ts"]);
  });

  it("leave execa, proper-lockfile and pino to src/os", () => {
    expect(importsWhere(({ from, to }) => OS_ONLY.includes(to) && !isIn("src/os", from))).toEqual([]);
  });
});

it("only src/agents names a vendor in its code", () => {
  const vendor = new RegExp(AGENT_NAMES.join("|"), "i");
  const withoutComments = (file) =>
    fs.readFileSync(path.join(ROOT, file), "utf8").replace(/\/\*.*?\*\/|(?<!:)\/\/[^\n]*/gs, "");
  const naming = sources.filter((file) => vendor.test(withoutComments(file)));
  expect(naming).toContain("src/agents/list.ts");
  expect(naming.filter((file) => !isIn("src/agents", file))).toEqual([]);
});
