import fs from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { makeHome } from "../support/home.js";

const RATES = ".llm/agentcron/rates.json";
const STORED = fs.readFileSync(new URL("../fixtures/stored/session-save/rates-v1.json", import.meta.url), "utf8");
const usage = [{ model: "claude-opus-4-7", timeMs: Date.parse("2026-09-01"), input: 1_000_000 }];

/** As a new process would. */
async function priceAfresh(home) {
  vi.resetModules();
  const { costOf, recallRates } = await import("../../src/catalog/cost.ts");
  const keep = recallRates(home.at(".llm"));
  const { dollars } = costOf(usage);
  keep();
  return dollars;
}

describe("the kept answers of the price list", () => {
  it("are written once, and give the same cost", async () => {
    const home = makeHome();
    expect(await priceAfresh(home)).toBe(5);
    const { ino } = fs.statSync(home.at(RATES));
    expect(await priceAfresh(home)).toBe(5);
    expect(fs.statSync(home.at(RATES)).ino).toBe(ino);
  });

  it.each([
    ["as stored", STORED],
    ["with a changed figure", STORED.replace('"input_mtok":5', '"input_mtok":9')],
    ["cut short", STORED.slice(0, 40)],
  ])("give the list's price %s", async (_, text) => {
    const home = makeHome();
    home.write(RATES, text);
    expect(await priceAfresh(home)).toBe(5);
  });
});
