import path from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { parse as parsePlist } from "plist";
import { expect, test } from "vitest";
import { readPackageFolder } from "../../src/service/package-files.ts";
import { renderPlist, renderUnit } from "../../src/service/render.ts";
import { makeHome } from "../support/home.js";
import { describeNeeding } from "../support/needs.js";

const AWKWARD = `a b %h 100% $HOME \${X} $& & <"it's"> \\n ; é`;
const template = (platform, name) => readPackageFolder(platform).find((file) => file.path === name).content;

describeNeeding(["systemd-analyze"], "systemd", () => {
  /** With debug logging, systemd also dumps each unit as it understood it. */
  async function verify(home, render, env = {}) {
    const files = readPackageFolder("systemd").map((file) => home.write(`units/${file.path}`, render(file.content)));
    const units = files.filter((file) => path.dirname(file) === home.at("units"));
    return execa("systemd-analyze", ["--user", "--man=no", "verify", ...units], {
      env: { ...home.env, XDG_RUNTIME_DIR: home.dir, ...env },
      extendEnv: false,
      all: true,
    });
  }

  test("accepts the templates as they are", async () => {
    expect((await verify(makeHome(), (content) => content)).all).toBe("");
  });

  test.each(["plain", "a b %h & é", AWKWARD])("accepts the units rendered for a folder named %s", async (name) => {
    const home = makeHome();
    const node = home.write(`${name}/node`, "", { mode: 0o755 });
    const launch = { node, executable: `/${name}/cli`, configFile: `/${name}/c.ts`, env: { PATH: `/${name}` } };
    const render = (content) => renderUnit(content, launch);
    expect((await verify(home, render)).all).toBe("");
    expect((await verify(home, render, { SYSTEMD_LOG_LEVEL: "debug" })).stdout).toContain(
      `Environment: PATH=/${name}\n`,
    );
  });
});

test("a unit doubles $ in arguments only, and % everywhere", () => {
  const launch = { node: "/n/node", executable: '/$a %b "c"', env: { PATH: "/$a %b" } };
  const unit = renderUnit(template("systemd", "agentcron-tick.service"), launch);
  expect(unit).toContain('\nExecStart=/n/node "/$$a %%b \\"c\\"" tick --stay\n');
  expect(unit).toContain('\nEnvironment="PATH=/$a %%b"\n');
});

test("each launchd template is a property list labelled as its file is named", () => {
  const templates = readPackageFolder("launchd");
  expect(templates).toHaveLength(4);
  for (const { path: name, content } of templates)
    expect(parsePlist(content)).toMatchObject({ Label: name.replace(".plist", ""), MaterializeDatalessFiles: true });
});

test("any path comes back from a rendered property list unchanged", () => {
  const tick = template("launchd", "agentcron.tick.plist");
  const anyPath = fc.string({ unit: "grapheme" }).map((text) => `/${text}`);
  fc.assert(
    fc.property(anyPath, (file) => {
      const plist = parsePlist(
        renderPlist(tick, { node: file, executable: file, configFile: file, env: { PATH: file, HOME: "/a&b" } }),
      );
      expect(plist).toEqual({
        ...parsePlist(tick),
        ProgramArguments: [file, file, "tick", "--stay", "--config", file],
        EnvironmentVariables: { PATH: file, HOME: "/a&b" },
        StandardErrorPath: "/a&b/Library/Logs/agentcron.log",
      });
    }),
    { seed: 6, examples: [[`/${AWKWARD}`], ["/]]><!-- &amp;"]] },
  );
});

test("a line break in a value is refused, not written as a new setting", () => {
  const launch = { node: "/node", executable: "/cli", env: { TZ: "UTC\nExecStartPre=/bin/false" } };
  expect(() => renderUnit(template("systemd", "agentcron-tick.service"), launch)).toThrow(/control character.*TZ=UTC/);
  expect(() => renderPlist(template("launchd", "agentcron.tick.plist"), launch)).toThrow(/control character/);
});
