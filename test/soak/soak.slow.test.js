// Ticks under fire. Short by default; `npm run soak` makes it 1,000 kills, and AGENTCRON_SOAK_SEED picks other choices.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { createRandom } from "../../bench/corpus/random.js";
import { ARCHIVE, createArchiver, readTree } from "../jobs/archive/archiver.js";
import { until } from "../support/home.js";
import { describeNeeding } from "../support/needs.js";
import { at, fingerprint, runnerHome } from "../support/runner.js";
import { startStay } from "../support/staying.js";
import { createWorld } from "./world.js";

const KILLS = Number(process.env.AGENTCRON_SOAK_KILLS ?? 25);
const SEED = Number(process.env.AGENTCRON_SOAK_SEED ?? 1);
const MINUTE_MS = 60_000;
const schedule = "* * * * *";
// The kernel frees this lock only when its holder has really gone, so it is an independent witness of an overlap.
// The clock has another shift in each round.
const WITNESS = `round=$CLOCK_SHIFT_MS; exec 9> witness; flock -n -E 99 9; [ $? = 99 ] && echo $round >> overlaps
  echo $round >> slots; exec sleep 0.3`;

describeNeeding(["linux", "flock", "tmux"], `the soak of ${KILLS} kills (seed ${SEED})`, () => {
  const timeout = KILLS * 20_000;

  it("overlaps, tears, loses and doubles nothing", { timeout }, async () => {
    const home = runnerHome();
    await soak([home]);
    const stores = [".claude", ".codex"].map((name) => home.at(name));
    const transcripts = stores.map(readTree);
    for (const store of stores) fs.rmSync(store, { recursive: true, force: true });
    const archiver = createArchiver(home);
    for (const id of archiver.ids()) archiver.putBack({ id });
    expect(stores.map(readTree), "every session comes back from the archive").toEqual(transcripts);
  });

  it("holds for two homes with one vault, a rewritten store and a small archive", { timeout }, async () => {
    const homes = [runnerHome(), runnerHome()];
    const onlyCopies = new Map(homes.map((home) => [home, []]));
    const idsIn = (home) => createArchiver(home).ids();
    const expiring = new Map();
    await soak(homes, {
      archive: { maxSize: "60KB" },
      afterPeace(world, home) {
        const session = expiring.get(home);
        if (session) fs.rmSync(session.file);
        if (session && idsIn(home).includes(session.id)) onlyCopies.get(home).push(session.id);
        expiring.set(home, world.addExpiring(home));
        world.rewind(home);
      },
    });
    for (const [home, ids] of onlyCopies) {
      const lost = ids.filter((id) => !idsIn(home).includes(id));
      expect(lost, "the archive ran out of room").not.toEqual([]);
      for (const id of lost) expect(home.read("notices"), "each only copy that went was announced").toContain(id);
    }
  });
});

/** One home ticks at a time, since no lock reaches from one machine to another. */
async function soak(homes, { archive, afterPeace } = {}) {
  const random = createRandom(SEED);
  const world = createWorld(homes, random);
  const jobs = {
    "session-save": { type: "session-save", schedule },
    snapshot: { type: "snapshot", schedule },
    archive: { type: "archive", schedule, ...archive },
    witness: { schedule, run: WITNESS },
  };
  for (const home of homes) {
    const command = ["sh", "-c", 'cat >> "$0"', home.at("notices")];
    home.setJobs(jobs, { vault: world.vault, notify: { desktop: false, command } });
    const tmux = (...args) => execa("tmux", ["-f", "/dev/null", ...args], { env: home.env, extendEnv: false });
    await tmux("new-session", "-d", "sleep 99999");
    onTestFinished(() => tmux("kill-server"));
  }

  const ours = () => processesMarked(`SOAK=${homes[0].dir}`);
  onTestFinished(() => ours().forEach(({ pid }) => void signal(pid, "SIGKILL")));
  const firstMinuteMs = Math.floor(Date.now() / MINUTE_MS) * MINUTE_MS;
  const tally = { rounds: 0, kills: 0, stops: 0 };
  const env = { SOAK: homes[0].dir };
  const roundMs = () => firstMinuteMs + tally.rounds * MINUTE_MS;
  const tick = (home) => home.run(["tick", "--json"], at(roundMs(), env));
  const stays = new Map();
  /** As the timer does, it starts a staying tick unless the last one still runs. */
  const tickByTimer = async (home) => {
    if (stays.get(home)?.hasLeft() === false) await stays.get(home).moveTo(roundMs());
    else stays.set(home, await startStay(home, roundMs(), { env, flags: ["--show-runs"] }));
    return stays.get(home);
  };
  const isAtRest = () => ours().every(({ pid }) => [...stays.values()].some(({ child }) => child.pid === pid));
  let tickMs;
  const tickInPeace = async () => {
    for (const home of homes) {
      tally.rounds++;
      const result = await tick(home);
      const isExpected = (line) => line.startsWith("The archive keeps") || (archive && line.includes("maxSize"));
      const warnings = result.stderr.split("\n").filter((line) => line && !isExpected(line));
      expect([result.exitCode, warnings], result.stdout).toEqual([0, []]);
      tickMs = result.durationMs;
    }
  };
  const catchUp = async () => {
    world.converse();
    await tickInPeace();
    world.checkComplete();
    for (const home of homes) afterPeace?.(world, home);
  };

  // Enough to fill a small archive.
  for (let round = 0; round < (afterPeace ? 4 : 1); round++) await catchUp();
  while (tally.kills < KILLS) {
    tally.rounds++;
    const home = random.pick(homes);
    for (let turn = 0; turn < 4; turn++) world.converse();
    if (random.chance(0.1)) world.renameNote();
    const ticks = [random.chance(0.5) ? tickByTimer(home) : tick(home)];
    for (let blow = 0; blow < 3; blow++) {
      // Writing takes a small part of a run, so chance alone would seldom hit it.
      const isAimed = blow === 0 && random.chance(0.5);
      const [target, folder] = random.pick([
        ["session-save", world.vault],
        ["archive", home.at(ARCHIVE)],
      ]);
      await (isAimed ? activityIn(folder, 3 * tickMs) : sleep((random.next() * tickMs) / (blow === 0 ? 1 : 4)));
      const victim = random.pick(ours().filter(({ command }) => !isAimed || command.includes(target)));
      // A notice that is killed on its way proves nothing about its sender.
      if (!victim || /^cat\b|\/notices/.test(victim.command.join(" "))) continue;
      const isStopped = random.chance(0.3) && signal(victim.pid, "SIGSTOP");
      if (random.chance(0.5)) world.editNote();
      if (random.chance(0.5)) world.converse();
      if (isStopped) {
        tally.stops++;
        // The next minute's tick finds the job due again, and held by a process that shows no sign of life.
        tally.rounds++;
        ticks.push(tick(home));
        await sleep(random.next() * tickMs * 1.5);
      }
      if (isStopped && random.chance(0.5)) signal(victim.pid, "SIGCONT");
      else if (signal(victim.pid, "SIGKILL")) tally.kills++;
    }
    const ticked = await Promise.all(ticks);
    await until(isAtRest);
    for (const { stderr } of ticked) expect(stderr).not.toMatch(/damaged|This is a bug/);
    world.checkWhole();
    expect(JSON.parse(home.read(".llm/resume-after-reboot-state.json")).schema).toBe("resume-after-reboot/v1");
    if (random.chance(afterPeace ? 0.2 : 0.05)) await catchUp();
  }

  await catchUp();
  await tickInPeace();
  const words = world.checkComplete();
  // A full run of the archive takes its turn with a passing file, which moves the time of the folder itself.
  const kept = () => [fingerprint(world.vault), ...homes.map((home) => fingerprint(home.at(ARCHIVE)).slice(1))];
  const before = kept();
  for (let round = 0; round < 2; round++) await tickInPeace();
  expect(kept(), "idle runs change no file").toEqual(before);
  for (const home of homes) {
    expect(home.lines("overlaps")).toEqual([]);
    const slots = home.lines("slots");
    expect(slots).toEqual([...new Set(slots)]);
  }
  expect(fs.readdirSync(world.vault, { recursive: true }).filter((name) => name.endsWith(".tmp"))).toEqual([]);

  process.stderr.write(
    `Soak: ${tally.kills} kills and ${tally.stops} stops over ${tally.rounds} slots, with ${words} messages and edits\n`,
  );
}

/** The processes that inherited this variable, which only this test's ticks are given. */
function processesMarked(variable) {
  return fs.readdirSync("/proc").flatMap((pid) => {
    try {
      const read = (name) => fs.readFileSync(`/proc/${pid}/${name}`, "utf8").split("\0");
      return /^\d+$/.test(pid) && read("environ").includes(variable)
        ? [{ pid: Number(pid), command: read("cmdline") }]
        : [];
    } catch {
      return [];
    }
  });
}

function signal(pid, name) {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

async function activityIn(root, limitMs) {
  // The year's folder of notes, or a session's folder in the archive.
  const inner = fs
    .readdirSync(root)
    .filter((name) => /-sessions$|@/.test(name))
    .flatMap((name) => [
      name,
      ...fs
        .readdirSync(`${root}/${name}`)
        .filter((inside) => /^\d{4}$/.test(inside))
        .map((year) => `${name}/${year}`),
    ]);
  const folders = [root, ...inner.map((name) => `${root}/${name}`)];
  const watchers = folders.map((folder) => fs.watch(folder));
  await Promise.race([
    sleep(limitMs),
    ...watchers.map((watcher) => new Promise((resolve) => watcher.once("change", resolve))),
  ]);
  for (const watcher of watchers) watcher.close();
}
