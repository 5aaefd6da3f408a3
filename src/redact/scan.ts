// Finds the few places in a text that are worth a closer look, and asks the rules about those alone.
import { createClueSearch } from "./clues.ts";
import { NAME_CLUES, readName } from "./evidence/name.ts";
import type { ClueRule, NameRule, Rule, Span } from "./rule.ts";
import { REACH } from "./text.ts";

/** The characters that keys are written in. Not `{20,}`, since V8 spends stack on each turn of a counted loop. */
const LONG_RUN = /[\w+/-]{20}[\w+/-]*/g;

export function createScanner(rules: readonly Rule[]): (text: string) => Span[] {
  const nameRules = rules.filter((rule) => "atName" in rule);
  const runRules = rules.filter((rule) => "atRun" in rule);
  const searchClues = createClueSearch([...rules.filter((rule) => "atClue" in rule), askAtNames(nameRules)]);

  return (text) => {
    const spans: Span[] = [];
    for (const { 0: run, index } of text.matchAll(LONG_RUN)) {
      if (!/\d/.test(run)) continue;
      for (const rule of runRules) for (const span of rule.atRun(text, [index, index + run.length])) spans.push(span);
    }
    searchClues(text, (start, owners) => {
      let from = start + 1;
      for (const rule of owners) {
        for (const span of rule.atClue(text, start)) {
          spans.push(span);
          // Every clue deep inside a long secret would otherwise measure it again.
          from = Math.max(from, span[1] - REACH);
        }
      }
      return from;
    });
    return spans;
  };
}

/** Reads a name once for all the rules that want it. */
function askAtNames(rules: readonly NameRule[]): ClueRule {
  return {
    name: "names",
    clues: NAME_CLUES,
    atClue(text, start) {
      const name = readName(text, start);
      return name ? rules.flatMap((rule) => rule.atName(text, name)) : [];
    },
  };
}
