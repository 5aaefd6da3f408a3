import fs from "node:fs";
import path from "node:path";
import { vi } from "vitest";
import { parse } from "yaml";
import { runSessionSave } from "../../jobs/session-save/job.ts";
import { defaultSources } from "../../src/agents/sources.ts";
import { createRedactor } from "../../src/redact/redactor.ts";

/** Every Markdown file in the home's vault, read with a YAML parser other than the product's. */
export function readNotes(home, vault = "2ndBrain") {
  const names = fs.existsSync(home.at(vault)) ? fs.readdirSync(home.at(vault), { recursive: true }) : [];
  return names
    .filter((name) => name.endsWith(".md"))
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .map((name) => readNote(home.at(vault, name), name));
}

function readNote(file, name) {
  const text = fs.readFileSync(file, "utf8");
  const [, yaml = "", body = text] = /^\ufeff?---\r?\n(.*?)\r?\n---\r?\n(.*)$/s.exec(text) ?? [];
  const transcript = body.slice(body.indexOf("## Session Transcript"));
  return {
    file,
    name,
    stem: path.basename(name, ".md"),
    text,
    body,
    transcript,
    /** The transcript without the heading above each prompt, which repeats its first words. */
    dialogue: transcript.replace(/^### (?:[\d-]{10} )?\d\d:\d\d .*\r?\n\r?\n(?=\*\*User\*\*)/gm, ""),
    get properties() {
      return parse(yaml) ?? {};
    },
    brief: (/## Executive Brief\s+(.*?)\r?\n\r?\n/s.exec(body)?.[1] ?? "").split(/\r?\n/),
    edit: (change) => fs.writeFileSync(file, change(fs.readFileSync(file, "utf8"))),
  };
}

export const countIn = (text, part) => text.split(part).length - 1;

/** Runs the job in this process, which is what lets property tests run it thousands of times. */
export function createSaver(home, { settings, options } = {}) {
  vi.stubEnv("HOME", home.dir);
  const warnings = [];
  const context = {
    settings: {
      home: home.dir,
      vault: home.at("2ndBrain"),
      llmDir: home.at(".llm"),
      sources: defaultSources({}, home.dir),
      exclude: [],
      redact: [],
      notify: {},
      ...settings,
    },
    dryRun: false,
    redact: createRedactor(settings?.redact),
    signal: new AbortController().signal,
    log: { debug() {}, info() {}, warn: (message) => warnings.push(message), error: (stack) => warnings.push(stack) },
    progress() {},
    async notify() {},
  };
  const defaults = { headless: true, folder: "{agent}-sessions/{year}", fileName: "{date} {title}", brief: "digest" };
  const save = (flags) => runSessionSave(context, { ...defaults, ...options }, flags);
  const forget = () => fs.rmSync(home.at(".llm/agentcron"), { recursive: true, force: true });
  return { context, save, forget, warnings, notes: () => readNotes(home), note: () => readNotes(home)[0] };
}
