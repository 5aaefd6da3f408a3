import { ProcessTable } from "../../../src/os/processes/table.ts";

/** A process table made from a list. An entry needs `pid` and `argv`, and may have `details` and `locks`. */
export function makeTable(entries) {
  const defaults = { parentPid: 1, foreground: true, state: "sleeping", startMs: Date.now() - 60_000, cpuMs: 0 };
  const processes = entries.map((entry) => ({ ...defaults, startTicks: "777", ...entry }));
  const detailsOf = (pid) => ({
    environment: {},
    openFiles: [],
    writtenFiles: [],
    ...entries.find((entry) => entry.pid === pid).details,
  });
  const holders = new Map(entries.flatMap(({ pid, locks = [] }) => locks.map((file) => [file, pid])));
  return new ProcessTable(processes, {
    inspect: async (pids) => new Map(pids.map((pid) => [pid, detailsOf(pid)])),
    lockHolders: (files) => new Map([...holders].filter(([file]) => files.includes(file))),
  });
}
