import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Failure } from "../../src/base/errors.ts";
import { runForEach } from "../../src/tmux/command.ts";
import { parseLayout } from "../../src/tmux/layout.ts";
import { listingFormat, parseListing, readServer } from "../../src/tmux/panes.ts";
import { describeNeeding } from "../support/needs.js";
import { makeTmuxHome } from "../support/tmux.js";

const SEPARATOR = "~x7k2~";

function listingOf(...paths) {
  const row = (cwd, number) =>
    listingFormat(SEPARATOR).replace(
      /#\{([^}]+)\}/g,
      (_, name) => ({ pane_id: `%${number}`, pane_current_path: cwd })[name] ?? "1",
    );
  return paths.map((cwd, number) => `${row(cwd, number)}\n`).join("");
}

describe("a listing of panes", () => {
  it("keeps any text in a field", () => {
    fc.assert(
      fc.property(fc.array(fc.string({ unit: "binary" }), { minLength: 1 }), (paths) => {
        expect(parseListing(listingOf(...paths), SEPARATOR, "/s").panes.map(({ cwd }) => cwd)).toEqual(paths);
      }),
      { seed: 1 },
    );
  });

  it("is refused if it is cut off inside a row, or has lost a field", () => {
    const text = listingOf("/a", "/b");
    const rowEnd = text.indexOf("\n");
    const cuts = [...text]
      .map((_, end) => end)
      .filter((end) => ![0, rowEnd, rowEnd + 1, text.length - 1].includes(end));
    for (const end of cuts) expect(() => parseListing(text.slice(0, end), SEPARATOR, "/s")).toThrow(Failure);
    expect(() => parseListing(text.replace(SEPARATOR, "_"), SEPARATOR, "/s")).toThrow("cannot be read");
  });

  it("is read whole or refused, however it is damaged", () => {
    const text = listingOf("/a", "/b");
    fc.assert(
      fc.property(fc.nat(text.length), fc.nat(30), fc.string({ unit: "binary" }), (at, length, noise) => {
        let server;
        try {
          server = parseListing(text.slice(0, at) + noise + text.slice(at + length), SEPARATOR, "/s");
        } catch (error) {
          return error instanceof Failure;
        }
        return server.panes.length === 2;
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe("a layout", () => {
  it("gives its size and its panes in order", () => {
    expect(parseLayout("c3a1,160x48,0,0{80x48,0,0[80x24,0,0,12,80x23,0,25,3],79x48,81,0,7}")).toMatchObject({
      width: 160,
      height: 48,
      paneIds: ["%12", "%3", "%7"],
    });
    for (const text of ["", "tiled", "-n", `c3a1,1x1,${"0,".repeat(300_000)};`])
      expect(parseLayout(text)).toBeUndefined();
  });

  // The expected layouts, with their checksums, are tmux 3.3a's.
  it.each([
    ["0000,80x24,0,0{40x24,0,0,1,39x24,41,0,2,30x6,4,2,5}<30x6,4,2,5>", "020a,80x24,0,0{40x24,0,0,1,39x24,41,0,2}"],
    [
      "0000,80x24,0,0[9x9,-3,2,5,80x24,0,0{40x24,0,0,1,39x24,41,0,2}]<9x9,-3,2,5>",
      "020a,80x24,0,0{40x24,0,0,1,39x24,41,0,2}",
    ],
    ["0000,80x24,0,0[80x24,0,0,0,30x6,4,2,5,30x6,8,4,6]<30x6,8,4,6,30x6,4,2,5>", "b25d,80x24,0,0,0"],
  ])("of tmux 3.7 loses its floating panes: %s", (layout, tiled) => {
    expect(parseLayout(layout)).toMatchObject({ tiled, floatingIds: expect.arrayContaining(["%5"]) });
    expect(parseLayout(layout).paneIds).not.toContain("%5");
  });
});

describeNeeding(["tmux", "bash"], "a tmux server", () => {
  it("runs every batch, past those that fail and past the size of one call", async () => {
    const home = makeTmuxHome();
    await home.window();
    const socket = await home.tmux("display-message", "-p", "#{socket_path}");
    const numbers = [...Array(400).keys()];
    const toBatch = (number) => [number % 150 ? ["display-message", "-p", `${number};`] : ["kill-pane", "-t", "%99"]];

    const results = await runForEach({ socket }, numbers, toBatch);
    expect(results.map(([, { output, error }]) => error ?? output)).toEqual(
      numbers.map((number) => (number % 150 ? `${number};\n` : expect.stringContaining("%99"))),
    );
  });

  it("is not taken for gone when it does not answer", async () => {
    const home = makeTmuxHome();
    await home.window();
    const [pid, socket] = (await home.tmux("display-message", "-p", "#{pid} #{socket_path}")).split(" ");
    process.kill(Number(pid), "SIGSTOP");
    try {
      await expect(readServer(socket, { timeoutMs: 200 })).rejects.toThrow("does not answer");
    } finally {
      process.kill(Number(pid), "SIGCONT");
    }
    await home.kill();
    expect(await readServer(socket)).toBeUndefined();
  });
});
