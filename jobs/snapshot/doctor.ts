import { agentOf } from "../../src/agents/registry.ts";
import { ifReadable, tolerate } from "../../src/base/errors.ts";
import { plural } from "../../src/base/text.ts";
import type { Settings } from "../../src/context.ts";
import { type Check, caution, fail, ok } from "../../src/job.ts";
import { mainFile } from "../../src/live/outside.ts";
import { exec } from "../../src/os/exec.ts";
import { statIfPresent } from "../../src/os/files.ts";
import { findTmux } from "../../src/tmux/command.ts";
import { listServers } from "../../src/tmux/servers.ts";
import { currentSocket, knownSockets, resolveSocket } from "../../src/tmux/sockets.ts";
import { readSnapshot } from "./document.ts";
import type { CaptureOptions } from "./options.ts";

export async function checkSnapshots(settings: Settings, options: CaptureOptions): Promise<Check[]> {
  const program = findTmux();
  if (!program) {
    const message = "tmux is not on PATH, so restore can only print the command of each agent";
    return [caution("tmux", message, "Install tmux to have restore start them"), ...checkMainFile(settings)];
  }
  return [await checkTmux(program, options), ...checkMainFile(settings), ...checkAgents(settings)];
}

async function checkTmux(program: string, { sockets }: CaptureOptions): Promise<Check> {
  const name = "tmux";
  const version = (await exec([program, "-V"], { timeoutMs: 5000 })).stdout.trim();
  const [, major = "99", minor = "0"] = /^tmux (?:next-)?(\d+)\.(\d+)/.exec(version) ?? [];
  if (Number(major) * 100 + Number(minor) < 302) {
    return fail(name, `${version} is too old for restore`, "Install tmux 3.2 or later");
  }
  const { servers, problems } = await listServers(knownSockets(sockets), { timeoutMs: 5000 });
  if (problems.size > 0) {
    const fix = "Try `tmux list-panes -a` on that socket. After an upgrade of tmux, restart the server";
    return fail(name, [...problems.values()].join(" "), fix);
  }
  const current = currentSocket();
  if (!["default", ...sockets].map(resolveSocket).includes(current)) {
    const message = `this shell's tmux server, on ${current}, is not the one that scheduled snapshots look for`;
    return caution(name, message, `Give the snapshot job sockets: [${JSON.stringify(current)}]`);
  }
  const panes = plural(servers.flatMap((server) => server.panes).length, "pane");
  return ok(name, `${version}, ${servers.length > 0 ? panes : "no server running"}`);
}

function checkMainFile({ llmDir }: Settings): Check[] {
  const faults: Check[] = [];
  const complain = (reason: string) => faults.push(caution("snapshot", reason, "Run `agentcron snapshot`"));
  tolerate(() => readSnapshot(mainFile(llmDir)), complain);
  return faults;
}

function checkAgents({ sources }: Settings): Check[] {
  return sources.flatMap(({ agent, dir }) => {
    const advice = ifReadable(() => statIfPresent(dir) && agentOf({ agent }).clients.advice?.(dir));
    return advice ? { ...advice, status: advice.fix ? "warn" : "ok" } : [];
  });
}
