import { ask } from "./exec.ts";

const FOR_EVER = ["sleep", "2147483647"];
/** Tried in turn. Outside a login session, systemd may grant only the weaker hold. */
const HOLDERS = [
  ["caffeinate", "-i", ...FOR_EVER],
  ...["idle:sleep", "idle"].map((what) => ["systemd-inhibit", `--what=${what}`, "--who=agentcron", ...FOR_EVER]),
];

/** Keeps the machine from going to sleep by itself during `work`, where the system allows that. */
export async function whileAwake<T>(work: () => Promise<T>): Promise<T> {
  const done = new AbortController();
  const hold = async () => {
    for (const argv of HOLDERS) await ask(argv, { signal: done.signal });
  };
  const holding = hold();
  try {
    return await work();
  } finally {
    done.abort();
    await holding;
  }
}

/** A sleeping Mac wakes for some seconds at a time, without graphics, and nothing can keep it awake then. */
export async function isInDarkWake(): Promise<boolean> {
  const { stdout } = await ask(["pmset", "-g", "systemstate"], { timeoutMs: 2000 });
  return /Capabilities are:(?!.*Graphics)/.test(stdout);
}
