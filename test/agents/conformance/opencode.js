// OpenCode 1.19.5.
import { openDatabase, setClock } from "../../support/opencode.js";
import { agent, noSuchThing, rewound, user, written } from "./recording.js";

/** The last cut comes a day after the last write. */
export const recorded = (id, ...names) => ({
  id,
  play: written((home) => [
    ...names.flatMap(openDatabase(home, { empty: true }).writesIn),
    () => setClock(Date.now() + 86_400_000),
  ]),
});

/** For so many replies of the scripted model. */
export const tokensOf = (replies) => ({ output: 20 * replies, input: 1000 * replies, context: replies && 1000 });

export const france = [user("What is the capital of France?"), agent("Paris.")];
export const italy = [user("And the capital of Italy?"), agent("Rome.")];
export const spain = [user("And the capital of Spain?"), agent("Madrid.")];
export const sum = [user("What is 2 + 2?"), agent("It is 4.")];
export const opening = [
  [user("Run a command"), agent("Running.\nRan.")],
  [user("Ask me"), agent("Which colour?\n- Red: r\n- Blue: b"), user("Red"), agent("Thanks.")],
  [user("Run the guarded command"), agent("This needs approval.")],
].flat();
export const skillAndShell = [user("/greet now please"), agent("Greetings from the skill."), user("!echo typed")];
export const NO_PLAN = "Its plan mode answers in ordinary replies, and feedback is an ordinary prompt.";

const pause = [user("Pause briefly"), agent("Pausing.\nThe pause is over.")];
const dialogue = {
  ...recorded("ses_d2a7791c9ffeIvfAIKCU9yqT1n", "1-dialogue"),
  said: [opening, skillAndShell, france],
  shows: ["[→ bash: touch guarded.txt] (denied)"],
  tokens: tokensOf(7),
};

export default {
  prompt: dialogue,
  midTurn: {
    ...recorded("ses_d2a6e5733ffeSyh8l6mG6AA3jb", "1-queued"),
    said: [user("Pause briefly"), agent("Pausing."), france],
    tokens: tokensOf(2),
  },
  skill: dialogue,
  question: dialogue,
  plan: noSuchThing(NO_PLAN),
  refusal: dialogue,
  fork: {
    ...recorded("ses_d2a719bfbffeBilaXHN3mXT3oR", "1-forked"),
    said: [pause, france, spain, sum],
    tokens: tokensOf(1),
  },
  // The client deletes the tokens of an undone reply with it.
  rewind: {
    ...recorded("ses_d2a71cfc5ffeM1rEhHFkW8SI9u", "1-undone"),
    said: [pause, france, rewound(...italy), spain],
    tokens: tokensOf(4),
  },
  directory: noSuchThing("It has no /cd."),
  // It writes a reply's text only once that is whole.
  crash: {
    ...recorded("ses_d2a717d87ffeZFtLgufTW9pgVL", "1-crashed"),
    said: [user("Write a long story"), user("And the capital of Italy?")],
    tokens: tokensOf(0),
  },
};
