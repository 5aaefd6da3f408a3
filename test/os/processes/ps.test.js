import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { execa } from "execa";
import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { parseEnvironments, parseLsof, parsePs, psBackend } from "../../../src/os/processes/ps.ts";
import { makeHome, until } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";

// In the shapes that macOS's ps(1) and lsof(8) describe.
const PS = `    1     0     1     0 Ss    12:31.07 Tue Dec  1 08:00:02 2026     /sbin/launchd
  901   880   901   950 Ss     0:00.21 Fri Dec 25 09:05:00 2026     -zsh
  950   901   950   950 S+     0:03.50 Fri Dec 25 09:05:07 2026     less café.md a\\011b
  960   901   960   950 T      0:00.00 Fri Dec 25 09:06:00 2026     claude
  970   901   970   950 Z      0:00.00 Fri Dec 25 09:06:00 2026     <defunct>
`;
const ENVIRONMENTS = `  901 -zsh HOME=/Users/dev TMUX_PANE=%1
  950 less café.md HOME=/Users/dev TMUX_PANE=%2
  960 claude HOME=/Users/dev TMUX_PANE=%3
`;
const LSOF = `p950
fcwd
n/Users/dev/caf\\xc3\\xa9 app
ftxt
n/usr/bin/less
f3
ar
n/Users/dev/a\\nb
f5
aw
n/Users/dev/log
f4
n->0x1f
p960
fcwd
n/
`;

describe("macOS's listings", () => {
  it("give each process, with its start in UTC", () => {
    const [launchd, shell, pager, agent, ...rest] = parsePs(PS);
    expect(launchd).toMatchObject({
      pid: 1,
      foreground: false,
      startMs: Date.UTC(2026, 11, 1, 8, 0, 2),
      cpuMs: 751_070,
    });
    expect(shell).toMatchObject({ argv: ["-zsh"], foreground: false, state: "sleeping" });
    expect(pager).toMatchObject({ parentPid: 901, foreground: true, argv: ["less", "café.md", "a\tb"] });
    expect([agent.state, rest]).toEqual(["stopped", []]);
  });

  it.each([
    [
      "/Applications/My Tools/codex resume a",
      "/Applications/My Tools/codex",
      ["/Applications/My Tools/codex", "resume", "a"],
    ],
    [
      "node /Users/dev/Library/Application Support/fnm/codex a",
      "node",
      ["node", "/Users/dev/Library/Application Support/fnm/codex", "a"],
    ],
    ["/bin/sh /usr/bin/sh x", "/bin/sh", ["/bin/sh", "/usr/bin/sh", "x"]],
    ["npm run dev", "npm run dev", ["npm", "run", "dev"]],
  ])("keep the spaces in the program's path of `%s`", (args, comm, argv) => {
    const line = `  950   901   950   950 S+     0:03.50 Fri Dec 25 09:05:07 2026     ${args}`;
    expect(parsePs(line, `  950 ${comm}\n`)[0].argv).toEqual(argv);
  });

  it("give directories and open files, unescaped", () => {
    expect([...parseLsof(LSOF)]).toEqual([
      [
        950,
        {
          cwd: "/Users/dev/café app",
          openFiles: ["/Users/dev/a\nb", "/Users/dev/log"],
          writtenFiles: ["/Users/dev/log"],
        },
      ],
      [960, { cwd: "/", openFiles: [], writtenFiles: [] }],
    ]);
  });

  it("give variables whose values hold spaces", () => {
    const line = "  960 claude --model=opus HOME=/Users/dev CLAUDE_CONFIG_DIR=/Users/dev/work claude TMUX_PANE=%3";
    expect(parseEnvironments(line).get(960)).toEqual({
      HOME: "/Users/dev",
      CLAUDE_CONFIG_DIR: "/Users/dev/work claude",
      TMUX_PANE: "%3",
    });
  });

  it("yield only whole entries, however they are damaged", () => {
    const damaged = (text) =>
      fc
        .tuple(fc.nat(text.length), fc.nat(20), fc.string({ unit: "binary" }))
        .map(([at, length, noise]) => text.slice(0, at) + noise + text.slice(at + length));
    fc.assert(
      fc.property(damaged(PS), damaged(LSOF), damaged(ENVIRONMENTS), (ps, lsof, environments) => {
        for (const { pid, startMs, cpuMs } of parsePs(ps)) expect(pid + startMs + cpuMs).not.toBeNaN();
        for (const { cwd = "/" } of parseLsof(lsof).values()) expect(cwd).toMatch(/^\//);
        // The damage is too short to reach all three lines, and those that it missed keep their own variables.
        const intact = ENVIRONMENTS.split("\n", 3).filter((line) => environments.split("\n").includes(line));
        const found = parseEnvironments(environments);
        expect(intact).not.toEqual([]);
        for (const line of intact) {
          expect(found.get(Number.parseInt(line, 10))).toEqual({ HOME: "/Users/dev", TMUX_PANE: line.slice(-2) });
        }
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it("do not hang on a huge line", () => {
    for (const unit of [" ", "1 ", "\\x41", " A"]) {
      const line = unit.repeat(300_000);
      expect(parsePs(line)).toEqual([]);
      expect(parseLsof(`p7\nf3\nn/${line}`).get(7).openFiles).toHaveLength(1);
      expect(parseEnvironments(`7 ${line} B=1`).get(7)).toEqual({ B: "1" });
    }
  });
});

describeNeeding(["ps", "lsof"], "this machine's ps and lsof", () => {
  it("answer the same questions", async () => {
    const home = makeHome();
    const child = execa("sh", ["-c", "exec 3>open; exec cat"], { cwd: home.dir, reject: false });
    onTestFinished(() => child.stdin.end());

    const entry = await until(async () =>
      (await psBackend.list()).find(({ pid, argv }) => pid === child.pid && argv[0] === "cat"),
    );
    expect(entry.parentPid).toBe(process.pid);
    expect(Math.abs(entry.startMs - Date.now())).toBeLessThan(120_000);
    const details = (await psBackend.inspect([child.pid])).get(child.pid);
    expect(details).toMatchObject({ cwd: home.dir, writtenFiles: [home.at("open")] });
  });

  it("keep arguments that are not ASCII, whatever the locale variables say", async () => {
    for (const name of ["LANG", "LC_ALL", "LC_MESSAGES"]) vi.stubEnv(name, "en_XX.UTF-8");
    const child = execa("sh", ["-c", "read x", "café"], { reject: false });
    onTestFinished(() => void child.stdin.end());
    expect((await psBackend.list()).find(({ pid }) => pid === child.pid).argv.at(-1)).toBe("café");
  });

  it("name a socket whose file was removed", async () => {
    const socket = makeHome().at("socket");
    const server = net.createServer().listen(socket);
    onTestFinished(() => server.close());
    await once(server, "listening");
    fs.rmSync(socket);
    expect((await psBackend.boundSockets([process.pid])).get(process.pid)).toContain(socket);
  });
});
