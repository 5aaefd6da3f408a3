// OpenCode 2.2.5.
import { france, italy, NO_PLAN, opening, recorded, skillAndShell, spain, sum, tokensOf } from "./opencode.js";
import { agent, noSuchThing, rewound, user } from "./recording.js";

const dialogue = {
  ...recorded("ses_d2a7678e5ffeA7WbsfaQOtQfh0", "2-dialogue"),
  said: [
    opening,
    [user("/greet now please"), agent("The guarded command ran."), user("!echo typed")],
    [user("Pause briefly"), agent("Pausing."), ...france],
    [user("Delegate to a worker"), agent("Starting a worker.\nThe worker has the task.")],
    [user("Trigger an API error"), user("Write a long story"), agent("Once upon a time")],
  ],
  shows: ["[→ shell: touch guarded.txt] (denied)", "[→ shell: ls nope] (failed)", "[→ write: notes.md]"],
  tokens: tokensOf(11),
};

// The output leaves out that of a compaction and of the undone reply.
const undoneAndCrashed = {
  ...recorded("ses_d2a759bd7ffeTjKIEr3LJaRPSQ", "2-undone-crashed"),
  said: [
    [...sum, user("@greet now please"), agent("Greetings from the skill.")],
    [user("Run the guarded command"), agent("This needs approval.")],
    [...rewound(...france), ...italy, ...sum, user("Write a long story"), ...italy],
  ],
  tokens: tokensOf(6),
};

const upgraded = {
  ...recorded("ses_d2a7791c9ffeIvfAIKCU9yqT1n", "1-dialogue", "2-upgraded"),
  said: [opening, skillAndShell, france, italy],
  tokens: tokensOf(8),
};

const forkedAndMoved = {
  ...recorded("ses_d2a7431d3ffewnExOnI3w3t1vH", "2-forked-moved"),
  said: [france, italy, spain],
  tokens: tokensOf(2),
  cwd: "/home/dev/proj/other",
};

export default {
  prompt: [
    upgraded,
    {
      ...recorded("ses_d2a74e677ffeUMEY6VP3ChbFBo", "2-run"),
      said: [user('What is 2 + 2? Say "four"'), agent("It is 4.")],
      tokens: tokensOf(1),
    },
  ],
  midTurn: dialogue,
  skill: [dialogue, undoneAndCrashed],
  question: dialogue,
  plan: noSuchThing(NO_PLAN),
  refusal: [
    dialogue,
    {
      ...recorded("ses_d2a74092fffeuAzcHnQSyjiye2", "2-feedback"),
      said: [
        [user("Run the guarded command"), agent("This needs approval.")],
        [user("Use make instead"), agent("The guarded command ran.")],
      ],
      shows: ["[→ shell: touch guarded.txt] (denied)"],
      tokens: tokensOf(2),
    },
  ],
  fork: forkedAndMoved,
  rewind: undoneAndCrashed,
  directory: forkedAndMoved,
  crash: undoneAndCrashed,
};
