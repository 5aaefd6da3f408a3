import fs from "node:fs";
import { execa } from "execa";
import { expect, it, onTestFinished, vi } from "vitest";
import { viewPane } from "../../src/tmux/view.ts";
import { until } from "../support/home.js";
import { describeNeeding } from "../support/needs.js";
import { makeTmuxHome } from "../support/tmux.js";

const HOUR_MS = 3_600_000;

describeNeeding(["tmux", "bash"], "a pane shown in control mode", () => {
  it("is watched while it reads keys, however long ago the terminal attached", async () => {
    const home = makeTmuxHome();
    const { id } = await home.window();
    const [socket, tty] = (await home.list("#{socket_path} #{pane_tty}"))[0].split(" ");
    const client = execa("tmux", ["-S", socket, "-C", "attach", "-t", id], { reject: false });
    onTestFinished(() => client.stdin.end());
    const isWatched = async () => (await viewPane({ id, socket })).isWatched;
    await until(isWatched);

    fs.utimesSync(tty, 0, 0);
    client.stdin.write(`send-keys -t ${id} x\n`);
    await until(() => fs.statSync(tty).atimeMs > 0);

    const later = new Date(Date.now() + HOUR_MS);
    vi.spyOn(Date, "now").mockReturnValue(later.getTime());
    onTestFinished(() => vi.restoreAllMocks());
    expect(await isWatched()).toBe(false);
    fs.utimesSync(tty, later, 0);
    expect(await isWatched()).toBe(true);
  });
});
