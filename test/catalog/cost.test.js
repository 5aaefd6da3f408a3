import fs from "node:fs";
import { calcPrice, findProvider } from "@pydantic/genai-prices";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { costOf } from "../../src/catalog/cost.ts";
import { addUsage, TIER_STARTS } from "../../src/sessions/usage.ts";
import { FIXTURES, makeHome } from "../support/home.js";
import { createSaver, readNotes } from "../support/notes.js";
import { makeRecordedHome, TRUTHS } from "../support/recorded-more.js";
import { ClaudeTranscript, CodexTranscript } from "../support/transcripts.js";

/** At these prices, each reply of a `ClaudeTranscript` costs a dollar: 100 fresh, 900 cached and 10 output tokens. */
const prices = { "claude-test": { input: 1000, cacheRead: 500, output: 45_000 } };
const propertiesIn = (home) => readNotes(home)[0].properties;
const save = async (home, settings = { prices }, flags = undefined) => {
  await createSaver(home, { settings }).save(flags);
  return propertiesIn(home);
};

describe("summed usage", () => {
  const MODELS = ["claude-opus-4-6", "claude-sonnet-4-5-20250929", "gpt-5.4", "gemini-3.8-flash", "deepseek-chat"];
  const STARTS = ["2026-03-12T23:00Z", "2026-12-31T23:00Z"].map(Date.parse);
  const tokens = fc.integer({ min: 0, max: 90_000 });
  const request = fc.tuple(fc.constantFrom(...MODELS), fc.nat(600_000), tokens, tokens, tokens, tokens, tokens);

  it("costs what the library gives for each request at its own time", () => {
    const check = (startMs, requests) => {
      const rows = [];
      let [timeMs, expected] = [startMs, 0];
      for (const [model, pauseMs, fresh, cached, briefly, writtenForHour, output] of requests) {
        timeMs += pauseMs;
        const written = briefly + writtenForHour;
        const input = fresh + cached + written;
        addUsage(rows, { timeMs, model, context: input, input, cached, written, writtenForHour, output });
        const cache = { cache_read_tokens: cached, cache_write_tokens: written, cache_write_1h_tokens: writtenForHour };
        const usage = { input_tokens: input, output_tokens: output, ...cache };
        expected += calcPrice(usage, model, { timestamp: new Date(timeMs) }).total_price;
      }
      expect(costOf(rows).dollars).toBeCloseTo(expected, 8);
    };
    const requests = fc.array(request, { minLength: 20, maxLength: 60 });
    fc.assert(fc.property(fc.constantFrom(...STARTS), requests, check), { seed: 1, numRuns: 40 });
  });

  it("is kept apart at every tier that the makers of the agents have", () => {
    const models = ["anthropic", "openai", "google"].flatMap((providerId) => findProvider({ providerId }).models);
    const starts = JSON.stringify(models.map((model) => model.prices)).match(/(?<="start":)\d+/g);
    expect(new Set(starts.map(Number))).toEqual(new Set(TIER_STARTS));
  });

  it("has a price under a reseller's name, and none under a name that every object has", () => {
    const rows = ["anthropic/claude-sonnet-4.5", "constructor"].map((model) => ({ model, input: 1e5, timeMs: 0 }));
    expect(costOf(rows)).toEqual({ dollars: 0.3, unpriced: ["constructor"] });
  });
});

describe("a note's cost", () => {
  it("is unknown for a model with no price, until the config has one and all are saved again", async () => {
    const home = makeHome();
    new ClaudeTranscript(home).prompt("Fix the zip import").reply("Fixed.");
    expect(await save(home, {})).toMatchObject({ cost_usd: null, unpriced_models: "claude-test" });
    expect(await save(home, { prices }, { revive: true })).toMatchObject({ cost_usd: 1, unpriced_models: null });
    const free = { prices: { "claude-test": { input: 0, output: 0 } } };
    expect(await save(home, free, { revive: true })).toMatchObject({ cost_usd: 0 });
  });

  it("includes workers, inline or not, and advisors, and stays when a worker's transcript goes", async () => {
    const home = makeHome();
    const main = new ClaudeTranscript(home).prompt("Look into the zip import");
    main.assistant({ type: "tool_use", id: "toolu_1", name: "Agent", input: {} });
    const content = [{ type: "tool_result", tool_use_id: "toolu_1", content: "done" }];
    main.row({ type: "user", message: { role: "user", content }, toolUseResult: { agentId: "a1b2c3d" } });
    main.reply("An aside.", { isSidechain: true });
    const advice = { type: "advisor_message", model: "claude-test", input_tokens: 1000, output_tokens: 0 };
    const message = { id: "m", model: "claude-test", content: "Done.", usage: { iterations: [advice] } };
    main.row({ type: "assistant", message }).row({ type: "assistant", message });
    const worker = new ClaudeTranscript(home, { id: `${main.id}/subagents/agent-a1b2c3d` });
    worker.prompt("Look").reply("Looked.");
    expect(await save(home)).toMatchObject({ cost_usd: 4, output_tokens: 10 });
    fs.rmSync(worker.file);
    expect(await save(home, { prices }, { revive: true })).toMatchObject({ cost_usd: 4 });
  });

  it("gains a worker that names its parent, whichever is saved first", async () => {
    const home = makeHome();
    const start = (meta) =>
      new CodexTranscript(home, { meta }).row("turn_context", { model: "gpt-5.4" }).prompt("Review the branch");
    const { id } = start().count({ total: 1000, last: 1000 }).reply("Fine.");
    expect(await save(home)).toMatchObject({ cost_usd: 0.04 });
    start({ parent_thread_id: id }).count({ total: 2000, last: 2000 });
    expect(await save(home)).toMatchObject({ cost_usd: 0.12 });
  });

  it("includes the workers of Gemini, OpenCode and Copilot", async () => {
    const dollarAToken = { input: 0, output: 1e6 };
    const settings = { prices: { "mock-model": dollarAToken, "gemini-2.5-pro": dollarAToken } };
    const saver = createSaver(makeRecordedHome(), { settings });
    await saver.save();
    const costs = new Map(saver.notes().map(({ properties }) => [properties.session_id, properties.cost_usd]));
    const parents = TRUTHS.filter(({ worker }) => worker);
    expect(parents.map(({ agent, id }) => [agent, costs.get(id)])).toEqual([
      ["gemini", 254 + 79],
      ["opencode", 520 + 155],
      ["copilot", 716 + 211],
    ]);
  });

  it("is given to a note of the first release when all are saved", async () => {
    const home = makeHome();
    fs.cpSync(`${FIXTURES}/stored/session-save/v1/claude`, home.at(".claude"), { recursive: true });
    fs.cpSync(`${FIXTURES}/stored/session-save/v1/vault`, home.at("2ndBrain"), { recursive: true });
    await save(home, { prices }, { revive: true });
    expect(readNotes(home).find(({ stem }) => stem.endsWith("Plain")).properties.cost_usd).toBeGreaterThan(0);
  });

  it("is left as the user typed it", async () => {
    const home = makeHome();
    const transcript = new ClaudeTranscript(home).prompt("Fix the zip import").reply("Fixed.");
    await save(home);
    readNotes(home)[0].edit((text) => text.replace("cost_usd: 1", "cost_usd: 0.5"));
    transcript.prompt("And tar").reply("Fixed too.");
    expect(await save(home)).toMatchObject({ cost_usd: 0.5, output_tokens: 20 });
  });

  const LONG = "Coupons round down to the cent. ".repeat(50);
  it.each([
    ["a reply", true, (one) => one.reply(LONG, { output: 1 })],
    ["a file", true, (one) => one.tool("Write", { file_path: "a.md", content: LONG })],
    ["one turn of two", true, (one) => one.reply(LONG, { output: 1 }).prompt("Again").reply("No.", { output: 900 })],
    ["an early row", false, (one) => one.reply(LONG, { id: "m", output: 1 }).reply(".", { id: "m", output: 400 })],
    ["a fork's history", false, (one) => one.reply(LONG, { requestSessionId: "other" }).prompt("Go on").reply("Yes.")],
  ])("with too few tokens for %s is marked: %s", async (_, isMarked, write) => {
    const home = makeHome();
    write(new ClaudeTranscript(home).prompt("Explain the coupon rules"));
    expect((await save(home)).under_recorded ?? false).toBe(isMarked);
  });
});
