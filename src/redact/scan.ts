// Finds the few places in a text that are worth a closer look, and asks the rules about those alone.
import { createClueSearch } from "./clues.ts";
import { NAME_CLUES, readName } from "./evidence/name.ts";
import type { ClueRule, NameRule, Rule, Span } from "./rule.ts";
import { nextLongRun } from "./runs.ts";
import { REACH } from "./text.ts";

export function createScanner(rules: readonly Rule[]): (text: string) => Span[] {
  const nameRules = rules.filter((rule) => "atName" in rule);
  const runRules = rules.filter((rule) => "atRun" in rule);
  const searchClues = createClueSearch([...rules.filter((rule) => "atClue" in rule), askAtNames(nameRules)]);

  return (text) => {
    const spans: Span[] = [];
    for (let run = nextLongRun(text, 0); run; run = nextLongRun(text, run[1])) {
      if (!/\d/.test(text.slice(run[0], run[1]))) continue;
      for (const rule of runRules) for (const span of rule.atRun(text, run)) spans.push(span);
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
