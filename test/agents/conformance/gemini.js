// Gemini CLI 0.72.0.
import { agent, appended, filesOf, rewound, user } from "./recording.js";

/** The scripted model counted 1,000 tokens in and 20 out for each reply. */
const recorded = (id, replies) => ({
  id,
  play: appended(filesOf("recorded-more-dialogue", id.slice(0, 8)), filesOf("recorded-more-dialogue", ".project_root")),
  tokens: { output: 20 * replies, input: 1000 * replies, context: 1000 },
});

const sum = [user("What is 2 + 2?"), agent("It is 4.")];
const france = [user("What is the capital of France?"), agent("Paris.")];
const review = [user("/review the kiln"), agent("The review found nothing.")];
const fruit = rewound(user("Name a fruit"), agent("A pear."));

// It begins with the notice that Shift+Tab has left plan mode.
const dialogue = {
  ...recorded("5b686b10-33a1-4e4c-9f4c-9c7e63188f4a", 4),
  said: [
    [user("Ask me"), agent("Which colour?\n- Red: A colour\n- Blue: A colour"), user("Red"), agent("Noted.")],
    [user("Run the guarded command"), agent("This needs approval.")],
    sum,
  ],
  shows: ["[→ run_shell_command: touch guarded.txt] (denied)"],
};

const commands = {
  ...recorded("7c37cc53-9640-4b24-b50d-b76f0286d558", 4),
  said: [
    [user("/greet"), agent("Greetings.")],
    review,
    [user("Pause longer"), agent("Pausing."), user("use the blue glaze"), agent("Done.")],
  ],
};

// An AfterAgent hook demanded more work after each prompt.
const hooked = {
  ...recorded("d330fe88-5777-41fb-b29f-4b719e0fb942", 7),
  said: [
    [...france, agent("The tests pass.")],
    [...review, agent("The tests pass.")],
    [user("Run the failing command"), agent("Trying it.\nThe command failed.\nThe tests pass.")],
  ],
};

export default {
  prompt: hooked,
  midTurn: commands,
  skill: commands,
  question: dialogue,
  plan: {
    ...recorded("4eb5dd15-e30e-4915-a74e-7266718712dd", 5),
    said: [
      [user("Plan the firing"), agent("Drafting.\n#### Firing\n1. Warm the kiln slowly.")],
      [user("Fire the mugs first"), agent("#### Firing\n1. Fire the mugs slowly.\nPlan is go.")],
    ],
    shows: ["[→ exit_plan_mode: kiln.md] (denied)"],
  },
  refusal: dialogue,
  // `/chat resume` copies a checkpoint into a new session.
  fork: {
    ...recorded("dea5b6ac-a969-48f1-b378-40d504834524", 1),
    said: [sum, france, user("And the capital of Italy?"), agent("Rome.")],
  },
  rewind: {
    id: "7be02ac7-41a6-40d0-ae4a-8fb501dbc984",
    play: appended(filesOf("recorded-more", "7be02ac7.jsonl")),
    said: [
      [user("Add 2 and 2"), agent("It is 4.")],
      fruit,
      [user("Name a colour in Japanese"), agent("青 (ao) means blue 🙂\n```sh\necho ao\n```")],
      [user("Name a river"), agent("The Nile."), user("Name a planet"), agent("Mars.")],
      fruit,
    ],
    tokens: { output: 179 + 92, context: 7900 },
  },
  // `/dir add` adds one. A session never leaves its own.
  directory: { ...recorded("575dc47d-d08f-4621-b12b-489497512dfe", 2), said: [sum, france], cwd: "/home/dev/proj/app" },
  // A reply is stored only when it is whole.
  crash: { ...recorded("0fcbe4b5-b4b9-4b63-9741-f7205f30f637", 1), said: [sum, user("Write a long story")] },
};
