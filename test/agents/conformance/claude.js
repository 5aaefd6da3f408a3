// Claude Code 2.1.358.
import fs from "node:fs";
import { agent, appended, filesOf, rewound, user } from "./recording.js";

const recorded = (folder, id) => ({ id, play: appended(filesOf(folder, `${id}.jsonl`)) });

const mixed = {
  ...recorded("recorded", "494dfa81-980e-42b7-9b55-3065588da448"),
  said: [
    [user("Delegate to a worker"), agent("Starting a worker.\nThe worker has the task.\nThe worker reported back.")],
    [user("Use the greet skill"), agent("Greetings from the skill tool.")],
    [user("/greet now"), agent("Greetings from the skill.")],
    [user("/check README.md"), agent("The review found nothing.")],
    [user("!echo typed"), agent("The command printed one word.")],
    [user("[Image #1] Describe the picture"), agent("A red square.")],
    [user("Pause briefly"), agent("Pausing."), user("What is the capital of France?"), agent("Paris.")],
  ],
  shows: ["[→ Skill: greet]"],
  tokens: { output: 718, context: 6765 },
};

const france = [user("What is the capital of France?"), agent("Paris.")];
const italy = [user("And the capital of Italy?"), agent("Rome.")];
const spain = [user("And the capital of Spain?"), agent("Madrid.")];
const sum = [user("What is 2 + 2?"), agent("It is 4.")];

const MOVED_ID = "09ea1827-bfdf-426b-bb6e-1dcbb3a737de";

/** `/cd` moves the transcript to the new project's folder, and goes on there. */
function* moveOnCd(home) {
  const [[name, content]] = filesOf("recorded-moves", MOVED_ID);
  const firstName = name.replace("-proj-shop", "-proj-app");
  const at = content.indexOf('{"type":"relocated"');
  yield* appended([[firstName, content.slice(0, at)]])(home);
  fs.rmSync(home.at(firstName));
  yield* appended([[name, content.slice(at)]], [[name, content.slice(0, at)]])(home);
}

export default {
  prompt: {
    ...recorded("recorded", "4a61e2f8-f489-45c8-bc6c-5709292f93f8"),
    said: [sum, user("Now say it in Japanese: 日本語で 🙂"), agent("四です。\n```text\n2 + 2 = 4\n```"), france],
    tokens: { output: 90, context: 2523 },
  },
  midTurn: mixed,
  skill: mixed,
  question: {
    ...recorded("recorded-dialogue", "08f1d727-3bb5-4de4-b3be-2cc3a50eff7b"),
    said: [
      user("Help me pick a database"),
      agent("Which database should we use?\n- Postgres: Needs a server\n- SQLite: One file"),
      user("SQLite"),
      agent("Where should backups go?\n- Bucket: Object storage\n- Tape: Slow but cheap"),
      agent("Which extras do you want?\n- Metrics: Counters\n- Tracing: Spans\n- Audit log: Who did what"),
      user("> Where should backups go?\nOn the NAS in the cellar\n> Which extras do you want?\nMetrics, Audit log"),
      agent("Noted, thank you.\n*Recap:* RECAP: we chose a drink; next, brew it."),
    ],
    tokens: { output: 77, context: 2018, input: 5347 },
  },
  plan: {
    ...recorded("recorded-dialogue", "bb547c08-04f3-4d88-8a3c-427add378fde"),
    said: [
      [user("Plan the cache"), agent("#### Cache plan\n1. Run a Redis server.")],
      [user("No new servers, keep it in process"), agent("#### Cache plan\n1. Keep an LRU map in memory.")],
      agent("Starting on the approved work."),
    ],
    tokens: { output: 210, context: 3836, input: 17160 },
  },
  refusal: {
    ...recorded("recorded-dialogue", "3cb7aaf1-f0d0-40dd-bc46-61c67bf83b43"),
    said: [
      [user("Make the marker file"), agent("This needs approval.")],
      [user("No, call it flag.txt instead"), user("and never commit it"), agent("The flag is made.")],
    ],
    shows: ["[→ Bash: touch marker.txt] (denied)"],
    tokens: { output: 102, context: 2826, input: 7872 },
  },
  fork: {
    ...recorded("recorded", "6b2ecee3-94ce-4ce6-ac7a-ac3db9b95162"),
    said: [france, spain, sum, italy],
    tokens: { output: 89, context: 8179, input: 8179 },
  },
  rewind: {
    ...recorded("recorded", "2af7e496-a929-4497-b6c2-cf31bed35473"),
    said: [france, rewound(...italy), spain, sum],
    tokens: { output: 334, context: 8078 },
  },
  directory: {
    id: MOVED_ID,
    play: moveOnCd,
    said: [sum, france],
    tokens: { output: 40, context: 1000, input: 2000 },
    cwd: "/home/dev/proj/shop",
  },
  // The client writes a reply only once it is whole.
  crash: {
    ...recorded("recorded-moves", "216cdec7-a622-4331-bedd-f9ae8ef30f8b"),
    said: [sum, user("Write a long story")],
    tokens: { output: 20, context: 1000, input: 1000 },
  },
};
