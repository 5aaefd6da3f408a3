import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { execa } from "execa";
import lockfile from "proper-lockfile";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { lockHolder, resourceLockFolder, tryLock, withLock } from "../../src/os/lock.ts";
import { bootId, identifyProcess, startInProcStat, startInPsLine } from "../../src/os/process-identity.ts";
import { makeHome } from "../support/home.js";
import { ROOT } from "../support/needs.js";

function startSleeper() {
  const sleeper = execa("sleep", ["999"], { reject: false });
  onTestFinished(() => sleeper.kill("SIGKILL"));
  return sleeper;
}

describe("a lock", () => {
  it("has one holder, even within one process", async () => {
    const folder = makeHome().at("lock");
    const lock = await tryLock(folder);
    expect([await tryLock(folder), lockHolder(folder)]).toEqual([undefined, process.pid]);
    lock.release();
    expect(await tryLock(folder)).toBeDefined();
  });

  it("is waited for until the signal aborts, and released when the work throws", async () => {
    const folder = makeHome().at("lock");
    const controller = new AbortController();
    setTimeout(() => controller.abort(new Error("Gave up")), 120);
    const nested = withLock(folder, {}, () => withLock(folder, { signal: controller.signal }, expect.unreachable));
    await expect(nested).rejects.toThrow("Gave up");
    expect(lockHolder(folder)).toBeUndefined();
  });

  it("is not held by a live process that merely has the holder's pid", async () => {
    const home = makeHome();
    const { pid } = startSleeper();
    const start = identifyProcess(pid).split("-")[2];
    home.write(`lock/${pid}-anotherboot-${start}.1.claim`, "");
    home.write(`lock/${pid}-${bootId()}-1.1.claim`, "");
    expect(await tryLock(home.at("lock"))).toBeDefined();
    expect(fs.readdirSync(home.at("lock"))).toHaveLength(1);
  });

  it("is held by a stopped process, whatever the claim's age, and free once it is killed", async () => {
    const home = makeHome();
    const sleeper = startSleeper();
    fs.utimesSync(home.write(`lock/${identifyProcess(sleeper.pid)}.1.claim`, ""), 0, 0);
    process.kill(sleeper.pid, "SIGSTOP");
    expect(await tryLock(home.at("lock"))).toBeUndefined();
    sleeper.kill("SIGKILL");
    await sleeper;
    expect(await tryLock(home.at("lock"))).toBeDefined();
  });

  it("loses no update among processes that fight for it", async () => {
    const home = makeHome();
    home.write("count", "0");
    const source = `import fs from "node:fs";
      import { withLock } from "./src/os/lock.ts";
      const add = () => fs.writeFileSync("count", String(Number(fs.readFileSync("count", "utf8")) + 1));
      (async () => { for (let i = 0; i < 300; i++) await withLock("lock", {}, add); })();`;
    await build({
      stdin: { contents: source, resolveDir: ROOT },
      bundle: true,
      platform: "node",
      outfile: home.at("add.cjs"),
    });
    await Promise.all(Array.from({ length: 6 }, () => execa(process.execPath, ["add.cjs"], { cwd: home.dir })));
    expect(home.read("count")).toBe("1800");
  });

  it("that two claimed at once goes to them in turn, through proper-lockfile", async () => {
    const home = makeHome();
    const folder = path.dirname(home.write("lock/.keep", ""));
    const rivalClaim = path.join(folder, `${identifyProcess(startSleeper().pid)}.1.claim`);
    const endRivalsTurn = await lockfile.lock(folder, { lockfilePath: path.join(folder, "gate") });
    // The rival's claim appears just as ours is made. It withdraws too, but is first in line.
    const { closeSync } = fs;
    vi.spyOn(fs, "closeSync").mockImplementationOnce((descriptor) => {
      closeSync(descriptor);
      fs.symlinkSync("/", rivalClaim);
    });
    const ours = tryLock(folder);
    fs.rmSync(rivalClaim);

    await sleep(40);
    expect(lockHolder(folder)).toBeUndefined();
    await endRivalsTurn();
    expect([await ours, lockHolder(folder)]).toEqual([expect.anything(), process.pid]);
  });

  it("of a vault is the same however the vault is spelt", () => {
    const home = makeHome();
    fs.symlinkSync(path.dirname(home.write("vault/note.md", "")), home.at("link"));
    expect(resourceLockFolder(`${home.at("link")}/`)).toBe(resourceLockFolder(home.at("vault")));
    expect(resourceLockFolder(home.at("other"))).not.toBe(resourceLockFolder(home.at("vault")));
  });
});

describe("a process's start time", () => {
  it("is read from /proc whatever the process is called, unless it is a zombie", () => {
    const stat = (state) => `7 (a) Z (b) ${state} 1 7 7 0 -1 4194304 1 0 0 0 0 0 0 0 20 0 1 0 4242 100 1`;
    expect([startInProcStat(stat("T")), startInProcStat(stat("Z"))]).toEqual(["4242", undefined]);
  });

  it("is read from the line that ps prints on macOS", () => {
    expect(startInPsLine("Ss   Fri Dec  4 13:03:22 2026\n")).toBe("FriDec41303222026");
    expect([startInPsLine("Z+   Fri Dec  4 13:03:22 2026\n"), startInPsLine("")]).toEqual([undefined, undefined]);
  });
});
