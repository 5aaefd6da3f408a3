// Finds the few places in a text that are worth a closer look, and asks the rules about those alone.
import { getOrMake } from "../base/group.ts";
import { escapeRegExp } from "../base/text.ts";
import { NAME_CLUES, readName } from "./evidence/name.ts";
import type { ClueRule, NameRule, Rule, Span } from "./rule.ts";
import { REACH } from "./text.ts";

/** The characters that keys are written in. Not `{20,}`: V8 spends time and stack on each turn of a counted loop. */
const LONG_RUN = new RegExp(`${"[\\w+/-]".repeat(20)}[\\w+/-]*`, "g");

export function createScanner(rules: readonly Rule[]): (text: string) => Span[] {
  const runRules = rules.filter((rule) => "atRun" in rule);
  const nameRules = rules.filter((rule) => "atName" in rule);
  const clueRules = [...rules.filter((rule) => "atClue" in rule), askAtNames(nameRules)];
  // The longest clue at a place is the one found, and it stands for the shorter ones that it starts with.
  const clues = clueRules.flatMap((rule) => rule.clues).sort((a, b) => b.length - a.length);
  const anyClue = new RegExp(clues.map(escapeRegExp).join("|"), "gi");
  const rulesByClue = new Map<string, ClueRule[]>();
  const rulesFor = (found: string) => clueRules.filter((rule) => rule.clues.some((own) => found.startsWith(own)));

  return (text) => {
    const spans: Span[] = [];
    LONG_RUN.lastIndex = anyClue.lastIndex = 0;
    for (let run = LONG_RUN.exec(text); run; run = LONG_RUN.exec(text)) {
      if (!/\d/.test(run[0])) continue;
      for (const rule of runRules)
        for (const span of rule.atRun(text, [run.index, LONG_RUN.lastIndex])) spans.push(span);
    }
    for (let clue = anyClue.exec(text); clue; clue = anyClue.exec(text)) {
      anyClue.lastIndex = clue.index + 1;
      for (const rule of getOrMake(rulesByClue, clue[0].toLowerCase(), rulesFor)) {
        for (const span of rule.atClue(text, clue.index)) {
          spans.push(span);
          // Every clue deep inside a long secret would otherwise measure it again.
          anyClue.lastIndex = Math.max(anyClue.lastIndex, span[1] - REACH);
        }
      }
    }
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
