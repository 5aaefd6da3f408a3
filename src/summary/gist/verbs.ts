// Tells an order from a statement by its first words.

export const VERBS =
  `add address adjust align allow analyse analyze annotate answer apply ask audit automate avoid backport
  benchmark bisect brainstorm bring build bump cache calculate call center centre change check cherry-pick clean clear
  clone close combine commit compare complete configure confirm connect consolidate continue convert copy correct count
  create cut debug dedupe define delete deploy deprecate describe design determine diagnose diff dig disable display
  document download draft draw drop edit enable enforce ensure estimate evaluate examine execute expand explain explore
  export expose extend extract fetch figure fill find finish fix format generalise generalize generate get give go
  handle harden hide identify implement import improve include increase initialise initialize inline insert inspect
  install integrate introduce investigate keep let lint list load locate look make measure merge migrate mock modernise
  modernize modify move open optimise optimize organise organize outline parse patch pick pin plan plot polish port
  prepare prevent print profile proofread propose prune publish pull push put read rebase rebuild redesign redo reduce
  refactor regenerate release remind remove rename render reorder reorganise reorganize repair replace reproduce rerun
  research reset resolve restart restore restructure retry return reuse revert review revise rework rewrite rip roll run
  save scaffold scan search send set setup ship shorten show simplify skip solve sort speed split squash start stop
  store strip style suggest summarise summarize support swap switch sync tag take tell test think tidy trace track
  translate triage trim troubleshoot try turn tweak undo unify uninstall update upgrade upload use validate verify walk
  wire work wrap write`.split(/\s+/);

const KNOWN_VERBS = new Set(VERBS);
const ALSO_NOUNS =
  `build cache commit copy delete deploy design display download draft edit export format import install
  lint list load merge patch print profile pull push release render reset review save scan search sort store style sync
  tag test update upgrade upload`.split(/\s+/);
const PREDICATE =
  /(?:is|are|was|were|has|does)(?:n't)?|won't|can't|don't|should|fails|seems|looks|returns|throws|crashes|hangs|takes|keeps|shows|broke|no longer|\w+ed (?:to|after|since|with)/;
const OBJECT_START = /the|an?|this|that|these|it|all|my|our|me|and|to|if|whether|how|wh\w+/;
/** "Release notes are missing": a subject of up to three words, and then its verb. */
const STATEMENT = new RegExp(
  `^(?:${ALSO_NOUNS.join("|")}) (?:(?!(?:${OBJECT_START.source}) )[\\w-]+ ){0,2}(?:${PREDICATE.source})(?: |$)`,
  "i",
);
const AFTER_A_SUBJECT = /^(?:is|are|was|has|fails?|failed|seems|looks|does|doesn't|isn't|of)$/;

export function isOrder(text: string): boolean {
  const [verb = "", next = ""] = text.toLowerCase().split(" ", 2);
  if (verb === "have" || verb === "do") return /^(?:an?|the)$/.test(next);
  return KNOWN_VERBS.has(verb.replace(/[.!]$/, "")) && !AFTER_A_SUBJECT.test(next) && !STATEMENT.test(text);
}
