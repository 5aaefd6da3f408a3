import fc from "fast-check";
import { expect, it } from "vitest";
import { keepAgents } from "../../../jobs/snapshot/keep-agents.ts";

const place = (pane) => ({ session: "main", window: 0, window_id: "@0", pane, pane_id: `%${pane}` });
const agent = (pane, id, match = "exact") => ({ tool: "claude", session_id: id, match, tmux: place(pane) });
const keep = (before, now) => keepAgents(before, now, { isShutdown: true });

it("keeps every agent in its own pane, in whatever order they and their panes die", () => {
  const fate = fc.constantFrom("alive", "guessed as another", "not matched", "exited", "pane closed");
  fc.assert(
    fc.property(fc.array(fc.array(fate, { minLength: 4, maxLength: 4 }), { minLength: 1, maxLength: 3 }), (looks) => {
      const original = [0, 1, 2, 3].map((pane) => agent(pane, `id${pane}`));
      const see = (state, pane) =>
        ({
          alive: original[pane],
          "guessed as another": agent(pane, `id${(pane + 1) % 4}`, "guess"),
          "not matched": agent(pane, null, "none"),
          exited: { tool: "shell", session_id: null, tmux: place(pane) },
          "pane closed": [],
        })[state];
      expect(looks.reduce((before, fates) => keep(before, fates.flatMap(see)), original)).toEqual(original);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it("keeps what an agent was doing once it no longer says", () => {
  const before = [0, 1].map((pane) => ({ ...agent(pane, `id${pane}`), was: "working" }));
  const now = [agent(0, "id0"), { ...agent(1, "id1"), was: "idle" }];
  expect(keep(before, now).map(({ was }) => was)).toEqual(["working", "idle"]);
});

it("lists once an agent that was resumed in another pane", () => {
  const now = [{ tool: "shell", session_id: null, tmux: place(0) }, agent(1, "id0")];
  expect(keep([agent(0, "id0")], now)).toEqual(now);
  expect(keep([agent(0, "id0")], [agent(1, "id0", "guess")]).map(({ session_id }) => session_id)).toEqual(["id0"]);
});
