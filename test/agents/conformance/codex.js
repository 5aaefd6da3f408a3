// Codex 0.177.3, and 0.130.0 where its rows differ.
import { agent, appended, filesOf, rewound, user } from "./recording.js";

const recorded = (folder, id, beside) => ({ id, play: appended(filesOf(folder, id), beside) });

const mixed = {
  ...recorded("recorded", "01a2ad1c-b41c-7f71-8826-6c5012dd59b8"),
  said: [
    [user("Delegate to a worker"), agent("Starting a worker.\nThe worker has the task.")],
    [user("$greet now"), agent("Greetings from the skill.")],
    [user("!echo typed"), user("[Image #1] Describe the picture"), agent("A red square.")],
    [user("Pause briefly"), agent("Pausing."), user("What is the capital of France?"), agent("Paris.")],
  ],
  tokens: { output: 461, context: 6563 },
};

const france = [user("What is the capital of France?"), agent("Paris.")];
const italy = [user("And the capital of Italy?"), agent("Rome.")];
const spain = [user("And the capital of Spain?"), agent("Madrid.")];
const sum = [user("What is 2 + 2?"), agent("It is 4.")];
const REWOUND_ID = "01a2ad1d-0b41-7e81-a15b-b508d7ce173e";

/** A session of Claude Code that began with `/clear`, after `/import`. None of its replies is Codex's own. */
const imported = {
  ...recorded("recorded-import", "01a2d58d-b13a-77e1-8338-999610aadf49"),
  said: [
    [...sum, user("/greet now"), agent("Greetings from the skill.")],
    [user("!echo typed"), agent("Greetings from the skill."), user("Write a long story"), agent("Once upon a time")],
    [user("Delegate to a worker"), agent("Starting a worker.\nThe worker has the task.\nThe worker reported back.")],
    france,
  ],
  tokens: { output: 0, context: 0 },
};

export default {
  prompt: {
    ...recorded("recorded", "01a2ad1c-065d-7571-a06f-6bfb7c872a47"),
    said: [sum, user("Now say it in Japanese: 日本語で 🙂"), agent("四です。\n```text\n2 + 2 = 4\n```"), france],
    tokens: { output: 96, context: 2624 },
  },
  midTurn: mixed,
  skill: [mixed, imported],
  question: {
    ...recorded("recorded-dialogue", "01a2b105-b373-7952-8a9e-7c1a311e405c"),
    said: [
      user("Ask and wait"),
      agent("Which database should we use?\n- Postgres: Needs a server\n- SQLite: One file"),
      agent("Where should backups go?\n- Bucket: Object storage\n- Tape: Slow but cheap"),
      user("> Which database should we use?\nSQLite\n> Where should backups go?\nOn the NAS in the cellar"),
      agent("Noted, thank you."),
    ],
    tokens: { output: 130, context: 5856, input: 11510 },
  },
  plan: {
    ...recorded("recorded-dialogue", "01a2b106-ba42-7901-9c9c-0d05e9438e43"),
    said: [
      [user("Design the queue"), agent("#### Queue plan\n1. Run a Kafka cluster.")],
      [user("Too heavy, use a table"), agent("#### Queue plan\n1. Poll a jobs table.\nHere is a lighter one.")],
      [user("Implement the plan."), agent("Starting on the approved work.")],
    ],
    tokens: { output: 209, context: 6361, input: 18679 },
  },
  refusal: {
    ...recorded("recorded-dialogue", "01a2b107-2ce9-73f3-ac1b-96df080c5516"),
    said: [
      [user("Make the marker file"), agent("This needs approval.")],
      [user("Do not, just tell me: What is 2 + 2?"), agent("It is 4.")],
    ],
    shows: ["[→ exec: touch marker.txt] (denied)"],
    tokens: { output: 152, context: 6967, input: 13732 },
  },
  fork: {
    ...recorded("recorded", "01a2ad1d-6fb6-7420-85e3-bf859e458175", filesOf("recorded", REWOUND_ID)),
    said: [france, spain, sum, italy],
    tokens: { output: 87, context: 7977, input: 7977 },
  },
  // The output includes that of a compaction, which Codex counts as the session's own.
  rewind: [
    {
      ...recorded("recorded", REWOUND_ID),
      said: [france, rewound(...italy), spain, sum],
      tokens: { output: 320 + 83, context: 7674 },
    },
    {
      ...recorded("recorded", "01a2ad1e-945b-7dd2-8035-6962c566f27a"),
      said: [france, rewound(...italy), spain, sum],
      tokens: { output: 519 + 131, context: 12522 },
    },
  ],
  // `/cd` forks the thread, and `resume -C` goes on in it.
  directory: [
    {
      ...recorded("recorded-moves", "01a2d588-e25e-74b2-815d-722e2b8b3329", filesOf("recorded-moves", "01a2d588-d77d")),
      said: [sum, france],
      tokens: { output: 20, context: 1000, input: 1000 },
      cwd: "/home/dev/proj/shop",
    },
    {
      ...recorded("recorded-moves", "01a2d591-31e5-7593-b2fb-cee69a1e6061"),
      said: [sum, france],
      tokens: { output: 40, context: 1000, input: 2000 },
      cwd: "/home/dev/proj/shop",
    },
  ],
  // The client writes a reply only once it is whole.
  crash: {
    ...recorded("recorded-moves", "01a2d589-021b-7c02-a216-5b2d6c6e7241"),
    said: [sum, user("Write a long story")],
    tokens: { output: 20, context: 1000, input: 1000 },
  },
};
