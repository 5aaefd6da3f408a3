import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { exec, MissingProgram, spawnDetached } from "../../src/os/exec.ts";
import { identifyProcess } from "../../src/os/process-identity.ts";
import { makeHome, until } from "../support/home.js";

const sh = (script, options) => exec(["sh", "-c", script], options);

describe("exec", () => {
  it("gives both streams and the exit code, and feeds stdin", async () => {
    expect(await sh("cat; echo oops >&2; exit 3", { input: "hi\n" })).toEqual({
      stdout: "hi\n",
      stderr: "oops\n",
      exitCode: 3,
      timedOut: false,
      truncated: false,
    });
  });

  it("gives a program no input unless asked, and survives one that ignores its input", async () => {
    expect((await exec(["cat"])).exitCode).toBe(0);
    expect((await exec(["true"], { input: "x".repeat(5_000_000) })).exitCode).toBe(0);
  });

  it("passes arguments as data", async () => {
    const words = ["a b", "$HOME", "'\"", "", "*", "x\ny"];
    expect((await exec(["printf", "%s|", ...words])).stdout).toBe(`${words.join("|")}|`);
  });

  it("extends or trims the environment", async () => {
    const show = 'echo "$A/$HOME"';
    expect((await sh(show, { env: { A: "1" } })).stdout).toBe(`1/${process.env.HOME}\n`);
    expect((await sh(show, { env: { HOME: undefined } })).stdout).toBe("/\n");
  });

  it("names a missing program or folder", async () => {
    await expect(exec(["no-such-program"])).rejects.toThrow(MissingProgram);
    await expect(exec(["true"], { cwd: "/no/such" })).rejects.toThrow("in /no/such: there is no such folder");
  });

  it("ends grandchildren that ignore SIGTERM at the timeout", async () => {
    const result = await sh("trap '' TERM; sleep 999 & echo $!; wait", { timeoutMs: 1500 });
    expect(result.timedOut).toBe(true);
    await until(() => !identifyProcess(Number(result.stdout)));
  });

  it("throws the reason for an abort", async () => {
    const controller = new AbortController();
    const onLine = () => controller.abort(new Error("enough"));
    await expect(sh("echo go; sleep 999", { signal: controller.signal, onLine })).rejects.toThrow("enough");
  });

  it("keeps only the start of a flood, NUL bytes included", async () => {
    const result = await sh("head -c 200000000 /dev/zero", { maxOutputBytes: 10 });
    expect(result).toMatchObject({ stdout: "\0".repeat(10), truncated: true, exitCode: 0 });
  });

  it("does not wait for a background child that keeps the output open", async () => {
    const pid = Number((await sh("sleep 999 & echo $!")).stdout);
    expect(identifyProcess(pid)).toBeDefined();
    process.kill(pid);
  });

  it("lets a background child go on printing after the program has ended", async () => {
    const home = makeHome();
    const child = "until [ -e go ]; do sleep 0.1; done; seq 200000 && seq 200000 >&2 && touch finished";
    await exec(["sh", "-c", `(${child}) &`], { cwd: home.dir });
    home.write("go", "");
    expect(await until(() => fs.existsSync(home.at("finished")))).toBe(true);
  });

  it("starts a detached program", async () => {
    const home = makeHome();
    await spawnDetached(["touch", "made"], { cwd: home.dir });
    expect(await until(() => fs.existsSync(home.at("made")))).toBe(true);
  });
});
