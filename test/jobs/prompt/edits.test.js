import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { FIXTURES } from "../../support/home.js";
import { describeNeeding } from "../../support/needs.js";
import { KILL_WORKER, setUp } from "./stand-in.js";

const CHECKOUT = "cksum .git/index .git/HEAD; find . -path ./.git -prune -o -type f -exec cksum {} + | sort";
const IN_WORKTREE = { allow: "edit", worktree: true };
const SUBMODULE = "git -c protocol.file.allow=always submodule -q";
const COMMIT = "git -c user.name=Dev -c user.email=dev@example.com commit -qm more";
const ADD_SUBMODULE = `git clone -q . ~/lib; ${SUBMODULE} add ~/lib lib; ${COMMIT}`;

describeNeeding(["git"], "an edit in place", () => {
  it("says how to get back the uncommitted work that it overwrote, and drops copies after 30 days", async () => {
    const { home, sh, work, run } = setUp({ allow: "edit" });
    sh(`GIT_COMMITTER_DATE=2020-01-01T00:00 git -c user.name=Dev -c user.email=dev@example.com commit -q --amend -m old
      git update-ref refs/agentcron/kept/old HEAD; echo draft >> README.md; echo new > 'my new.md'; echo safe > other.md`);
    const before = sh(CHECKOUT);
    work("echo tidy > README.md; rm 'my new.md'");
    const { summary } = await run();
    expect(summary).toContain("It changed 2 files with uncommitted work");
    expect(sh("cksum .git/index")).toBe(before.split("\n")[0]);
    sh(/`(.*)`/.exec(summary)[1]);
    expect([home.read("app/README.md"), home.read("app/my new.md")]).toEqual(["one\ndraft\n", "new\n"]);
    expect(sh("git for-each-ref refs/agentcron")).toMatch(/^\w+ commit\trefs\/agentcron\/kept\/\d\S+$/);
  });

  it("keeps the work in a repository with no commit, also when the run fails", async () => {
    const { home, sh, work, run } = setUp({ allow: "edit" });
    sh("rm -rf .git; git init -q");
    work("rm README.md; false");
    const { status, summary } = await run();
    expect(status).toBe("failed");
    sh(/`(.*)`/.exec(summary)[1]);
    expect(home.read("app/README.md")).toBe("one\n");
  });

  it("keeps the uncommitted work in a submodule", async () => {
    const { home, sh, work, run } = setUp({ allow: "edit" });
    sh(`${ADD_SUBMODULE}; echo draft > lib/README.md`);
    work("echo tidy > lib/README.md");
    sh(/`(.*)`/.exec((await run()).summary)[1]);
    expect(home.read("app/lib/README.md")).toBe("draft\n");
  });

  it("keeps only its own folder of a home that is a repository", async () => {
    const { sh, run } = setUp({ allow: "edit" });
    sh("rm -rf .git; git init -q ~");
    await run();
    expect(sh("git ls-tree -r --full-tree --name-only $(git for-each-ref --format='%(refname)')")).toBe(
      "app/README.md",
    );
  });

  it("gets a warning from doctor outside git", async () => {
    const { sh, json } = setUp({ allow: "edit" });
    sh("rm -rf .git");
    const message = "~/app is not in a git repository, so what an edit overwrites is lost.";
    expect(await json(["doctor"])).toContainEqual(expect.objectContaining({ status: "warn", message }));
  });
});

describeNeeding(["git", "ps"], "a worktree", () => {
  it("leaves the agent's changes on a branch, none of setup's, and the checkout as it was", async () => {
    const { home, sh, work, run, branches, notes } = setUp({ ...IN_WORKTREE, worktree: { setup: "touch installed" } });
    sh("echo draft >> README.md; echo new > NEW.md");
    const before = sh(CHECKOUT);
    expect((await run()).summary).toMatch(/^Done\. No file changed\./);
    expect(branches()).toEqual([]);
    work("test -e installed && test ! -e NEW.md && printf 'a\\nb\\n' > README.md && echo c > 'é \"x\".txt'");
    const [first, second] = [await run(), await run()];
    const [branch] = branches();
    expect(branches()).toEqual([expect.stringMatching(/^agentcron\/tidy-\d{4}-\d\d-\d\d$/), expect.any(String)]);
    expect(first.summary).toContain(`Done. ${branch} +3 −1.`);
    expect(second.summary).toContain(branches()[1]);
    expect(sh(`git ls-tree -z --name-only ${branch}`)).toBe('README.md\0é "x".txt\0');
    expect(sh(CHECKOUT)).toBe(before);
    expect(sh("git worktree list").split("\n")).toHaveLength(1);
    expect(home.read(`2ndBrain/${notes()[0]}`)).toMatch(/^project: app$/m);
  });

  it("runs no hook, filter or monitor on what the agent wrote, and follows no link that it changed", async () => {
    const { home, sh, work, run, branches } = setUp(IN_WORKTREE);
    sh(`git config core.hooksPath hooks; git config core.fsmonitor ./run; git config filter.a=b.clean ./run
      git config filter.a=b.required true; git config filter.p.process ./run`);
    work(`printf '#!/bin/sh\\ntouch ~/ran\\n' > run; chmod +x run; mkdir hooks
      for hook in pre-commit post-commit post-index-change reference-transaction; do cp run hooks/$hook; done
      printf '* filter=a=b\\nrun filter=p\\n' > .gitattributes; rm README.md .git; mkdir README.md; echo a > README.md/a
      git init -q inner; git -C inner config core.fsmonitor $PWD/run; echo kept > inner/file; echo 'gitdir: inner/.git' > .git`);
    expect(await run()).toMatchObject({ status: "ok" });
    expect(fs.existsSync(home.at("ran"))).toBe(false);
    expect(sh(`git show ${branches()[0]}:inner/file ${branches()[0]}:README.md/a`)).toBe("kept\na");
  });

  it.each([
    ["checked out", { setup: `${SUBMODULE} update --init` }, "echo two >> lib/README.md", "one\ntwo"],
    ["empty", true, "echo new > lib/NEW.md", "new\none"],
  ])("keeps the changes in a submodule that is %s, as a patch", async (_, worktree, script, expected) => {
    const { sh, work, run } = setUp({ ...IN_WORKTREE, worktree });
    sh(ADD_SUBMODULE);
    expect((await run()).summary).toContain("No file changed.");
    work(script);
    const [, command] = /in a submodule are on no branch: `(.*)`/.exec((await run()).summary);
    expect(sh(`${command} | git -C lib apply; cat lib/*.md`)).toBe(expected);
  });

  it("says that a file which needs a filter is committed as plain content", async () => {
    const { sh, work, run } = setUp(IN_WORKTREE);
    sh(`echo '*.key filter=git-crypt' > .gitattributes; git add .; ${COMMIT}`);
    work("echo open > a.key; echo two > README.md");
    expect((await run()).summary).toContain("It holds 1 file as plain content");
  });

  it("counts as its repository for `exclude`", async () => {
    const { home, run, json } = setUp(IN_WORKTREE, { exclude: ["~/app"], jobs: { "session-save": undefined } });
    expect((await run()).summary).toContain("is excluded");
    await json(["run", "session-save"]);
    expect(fs.existsSync(home.at("2ndBrain/Claude-sessions"))).toBe(false);
  });

  it("keeps the changes of a run that times out", async () => {
    const { work, run, branches } = setUp({ ...IN_WORKTREE, timeout: "8s" });
    work("echo half > half.txt; sleep 60");
    const { status, summary } = await run();
    expect([status, summary]).toEqual(["timeout", expect.stringContaining(`after 8s. ${branches()[0]} +1 −0.`)]);
  });

  it("is named by doctor after a kill, and then committed", async () => {
    const { sh, work, run, json, branches, notices } = setUp(IN_WORKTREE);
    work(`echo half > half.txt; touch .placeholder; chmod 444 .placeholder; ${KILL_WORKER}`);
    expect((await run()).summary).toContain("SIGKILL");
    const leftOver = async () => (await json(["doctor"])).filter(({ message }) => message.includes("left a worktree"));
    expect(await leftOver()).toHaveLength(1);
    await json(["run", "queue"]);
    expect(sh(`git diff --name-only main ${branches()[0]}`)).toBe("half.txt");
    expect(notices()).toEqual([expect.stringContaining(branches()[0])]);
    expect(await leftOver()).toEqual([]);
  });

  it("is committed from the record that an earlier release left", async () => {
    const { home, sh, json } = setUp();
    const folder = ".llm/agentcron/worktrees/0a1b2c";
    const [base, tree] = sh("git rev-parse HEAD HEAD^{tree}").split("\n");
    const stored = fs.readFileSync(path.join(FIXTURES, "stored/prompt/worktree-v1.json"), "utf8");
    const record = stored.replaceAll("/home/dev", home.dir).replace(/a{40}/, base).replace(/b{40}/, tree);
    home.write(`${folder}/worktree.json`, record);
    home.write(`${folder}${home.dir}/app/README.md`, "two\n");
    await json(["run", "queue"]);
    expect(sh("git show agentcron/tidy-2027-01-02:README.md")).toBe("two");
  });

  it("gives the agent no shell where the sandbox is broken, and says so", async () => {
    const { home, run, calls } = setUp(IN_WORKTREE);
    home.write("bin/socat", "#!/bin/sh\nexit 1", { mode: 0o755 });
    const hasNoShell = process.platform === "linux";
    expect((await run()).summary.includes("It had no shell")).toBe(hasNoShell);
    expect(calls()[0].args.join().includes("--disallowedTools=Bash,")).toBe(hasNoShell);
  });
});
