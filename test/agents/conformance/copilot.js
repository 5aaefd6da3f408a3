// Copilot CLI 1.0.102, and 1.0.78, which counts tokens in another way.
import { agent, appended, filesOf, rewound, rewritten, user } from "./recording.js";

const files = (part) => filesOf("recorded-more-dialogue", part);
/** The scripted model counted 1,000 tokens in and 20 out for each reply. */
const recorded = (id, replies) => ({
  id,
  play: appended(files(`${id}/events`), files(`${id}/workspace`)),
  tokens: { output: 20 * replies, input: 1000 * replies, context: 1000 },
});

const sum = [user("What is 2 + 2?"), agent("It is 4.")];
const france = [user("What is the capital of France?"), agent("Paris.")];
const italy = [user("And the capital of Italy?"), agent("Rome.")];
const spain = [user("And the capital of Spain?"), agent("Madrid.")];

const dialogue = {
  ...recorded("c685fc47-c9e2-4063-9d09-43ee04c418fc", 8),
  said: [
    [user("/greet now"), agent("Greetings from the skill.")],
    [user("Ask me"), agent("Which colour?\n- Red\n- Blue"), user("Red"), agent("Noted.")],
    [user("Run the guarded command"), agent("This needs approval.")],
    [user("Leave that file alone"), agent("The guarded command ran.")],
    [user("Researching: glazes"), agent("Glazes are glass.")],
    [user("Plan the firing"), agent("- Warm the kiln slowly")],
    [user("Fire the mugs first"), agent("I will start with the mugs.")],
  ],
  shows: ["[→ bash: touch guarded.txt] (denied)"],
};

// A reply is stored only when it is whole.
const steered = {
  ...recorded("dd68cd72-cd66-4927-a5e2-fe4e4945e1b8", 2),
  said: [
    [user("Run the slow command"), agent("Starting it."), user("use the blue glaze"), agent("Blue it is.")],
    user("Write a long story"),
  ],
};

const scheduled = {
  ...recorded("2aca5c4e-02d9-4684-99ad-20065b70c8cd", 4),
  said: [user("check the kiln"), Array(4).fill(agent("It is at 900 degrees."))],
};

const REWOUND_ID = "3ea5c654-c7e3-435a-a198-d91d17c569b9";
const [[rewoundFile, afterRewind]] = files(`${REWOUND_ID}/events`);
const [[, beforeRewind]] = files("before-rewind");

export default {
  prompt: {
    ...recorded("db0d3cd6-25b3-4daa-976d-9e09e6fdb782", 3),
    said: [user("Run the failing command"), agent("Trying it.\nThe command failed."), sum],
    // This version does not record the input of one reply.
    tokens: { output: 60, input: 3000, context: 0 },
  },
  midTurn: steered,
  skill: [dialogue, scheduled],
  question: dialogue,
  plan: dialogue,
  refusal: dialogue,
  fork: { ...recorded("4e636069-4c1e-48fa-9d9b-0469772aef9f", 2), said: [france, spain, sum, italy] },
  // The tokens of the rewound turn are deleted with it.
  rewind: {
    ...recorded(REWOUND_ID, 2),
    *play(home) {
      yield* appended([[rewoundFile, beforeRewind]])(home);
      yield* rewritten([[rewoundFile, afterRewind]])(home);
    },
    said: [france, rewound(...italy), spain],
  },
  directory: {
    ...recorded("d58cf0d9-a842-4e15-80d2-c58302ddfd5f", 3),
    said: [sum, italy, spain],
    cwd: "/home/dev/proj/lib",
  },
  crash: steered,
};
