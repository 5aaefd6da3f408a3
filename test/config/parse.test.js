import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { commandType } from "../../jobs/command/index.ts";
import { sessionSaveType } from "../../jobs/session-save/index.ts";
import { shadowType } from "../../jobs/shadow/index.ts";
import { restoreType, snapshotType } from "../../jobs/snapshot/index.ts";
import { ConfigError } from "../../src/config/config.ts";
import { parseConfig } from "../../src/config/parse.ts";
import { createRedactor } from "../../src/redact/redactor.ts";

const TYPES = [sessionSaveType, snapshotType, restoreType, shadowType, commandType];
const parse = (input) => parseConfig(input, { configFile: "/etc/x/c.json", home: "/home/al", env: {} }, TYPES);
const job = (options) => ({ jobs: { a: { type: "command", run: "true", ...options } } });
const triggersOf = async (jobs) =>
  (await parse({ jobs })).jobs.map(({ name, schedule, on }) => [name, schedule, ...on]);

describe("a config", () => {
  it("that is empty gives the defaults", async () => {
    expect((await parse({})).settings).toMatchObject({
      vault: "/home/al/2ndBrain",
      llmDir: "/home/al/.llm",
      shutdownBudgetMs: 4000,
    });
    expect(await triggersOf({})).toEqual([
      ["session-save", "*/5 * * * *"],
      ["snapshot", "*/2 * * * *", "shutdown"],
      ["shadow", "* * * * *"],
    ]);
  });

  it("replaces a default job by type or turns it off by name, and keeps the triggers that it does not name", async () => {
    expect(
      await triggersOf({
        panes: { type: "snapshot", schedule: false },
        shadow: false,
        restore: false,
        mine: { type: "command", run: "x" },
      }),
    ).toEqual([
      ["session-save", "*/5 * * * *"],
      ["panes", undefined, "shutdown"],
      ["mine", undefined],
    ]);
  });

  it("gives a job the documented defaults", async () => {
    expect((await parse(job({}))).jobs.at(-1)).toMatchObject({
      timeoutMs: 600_000,
      retries: 0,
      retryDelayMs: 10_000,
      catchUp: true,
    });
  });

  it("expands ~ and starts relative paths at the file, but lets **/ match anywhere", async () => {
    const { settings } = await parse({
      vault: " notes/ ",
      sources: [{ agent: "codex", dir: "~/c" }],
      exclude: ["~/work/*", "../y", "**/secret"],
      model: { command: ["./ask", "~"] },
      notify: { command: ["mail"] },
    });
    expect(settings).toMatchObject({
      vault: "/etc/x/notes",
      sources: [{ agent: "codex", dir: "/home/al/c" }],
      exclude: ["/home/al/work/*", "/etc/y", "/**/secret"],
      model: { command: ["/etc/x/ask", "~"] },
      notify: { command: ["mail"] },
    });
  });

  it("redacts by regular expression, and a string also as typed", async () => {
    const { settings } = await parse({ redact: [/acme-\d+/i, "id\\d{3}", "p4$s+word"] });
    const redact = createRedactor(JSON.parse(JSON.stringify(settings.redact)));
    expect(redact("ACME-1 id123 p4$s+word id1")).toBe("[redacted] [redacted] [redacted] id1");
  });

  it("takes schedules, zones and durations as people type them", async () => {
    const { jobs } = await parse(job({ schedule: " 0  4\t* * MON ", timezone: "europe/berlin ", timeout: " 1H 30m" }));
    expect(jobs.at(-1)).toMatchObject({ schedule: "0 4 * * MON", timeoutMs: 5_400_000 });
    await expect(parse(job({ schedule: "@DAILY" }))).resolves.toBeDefined();
  });

  it.each([
    [{ valut: "x" }, 'valut: Unknown key. Did you mean "vault"?'],
    [{ llm_dir: "x" }, 'llm_dir: Unknown key. Did you mean "llmDir"?'],
    [{ notify: { sound: true } }, "notify.sound: Unknown key. Use one of: desktop, command."],
    [job({ Schedule: "@daily" }), 'jobs.a.Schedule: Unknown key. Did you mean "schedule"?'],
    [job({ cdw: "x" }), 'jobs.a.cdw: Unknown key. Did you mean "cwd"?'],
    [job({ type: "Command" }), 'jobs.a.type: "Command" is not a type of job. Did you mean "command"?'],
    [job({ type: undefined }), "jobs.a.type: Missing. Use one of: session-save, snapshot, restore, shadow, command."],
    [job({ run: undefined }), "jobs.a.run: Give a program and its arguments"],
    [job({ run: [] }), "jobs.a.run: Empty."],
    [job({ env: { PORT: 80 } }), "jobs.a.env.PORT: Expected a string. Put the value in quotes."],
    [job({ on: ["Shutdown"] }), 'jobs.a.on[0]: Cannot be "Shutdown". Did you mean "shutdown"?'],
    [job({ on: "login" }), 'jobs.a.on: Expected a list, not "login".'],
    [job({ schedule: "* * * * * *" }), "is not a schedule. Write five fields"],
    [job({ schedule: "61 * * * *" }), "Invalid value for minute: 61. Write five fields"],
    [job({ schedule: "2030-01-01T10:00:00" }), "is not a schedule. Write five fields"],
    [job({ schedule: "@reboot" }), 'Use on: ["login"].'],
    [job({ schedule: "@often" }), "Use @hourly"],
    [job({ schedule: true }), "Expected a cron string or false, not true."],
    [job({ timezone: "New York" }), 'Did you mean "America/New_York"?'],
    [job({ timeout: 5 }), "jobs.a.timeout: 5 is not a duration. Write it like 500ms, 90s, 1h30m or 2d."],
    [job({ timeout: "0s" }), "jobs.a.timeout: Cannot be zero."],
    [job({ retries: -1 }), "jobs.a.retries: Cannot be negative."],
    [job({ catchUp: "no" }), 'jobs.a.catchUp: Expected true or false, not "no".'],
    [{ jobs: { "../up": { type: "snapshot" } } }, 'jobs["../up"]: Name a job with'],
    [{ jobs: { a: { type: "snapshot" }, A: { type: "snapshot" } } }, "jobs.A: That name is taken, ignoring case."],
    [{ jobs: { restor: false } }, 'There is no such default job to turn off. Did you mean "restore"?'],
    [{ jobs: { Shadow: false } }, 'Did you mean "shadow"?'],
    [{ jobs: { backup: false } }, "jobs.backup: There is no such default job to turn off. Remove it"],
    [{ jobs: { snapshto: false } }, 'There is no such default job to turn off. Did you mean "snapshot"?'],
    [{ jobs: { a: () => {} } }, "jobs.a: Expected a job, not a function. Call it"],
    [{ vault: "$HOME/notes" }, "vault: Variables are not expanded. Write ~"],
    [{ vault: "" }, "vault: Empty. Give a path."],
    [{ exclude: "~/work" }, 'exclude: Expected a list, not "~/work".'],
    [{ redact: ["(secret"] }, "redact[0]: Not a regular expression: Unterminated group."],
    [{ redact: ["x*"] }, "redact[0]: It matches even empty text."],
    [{ model: { via: "claude", command: ["x"] } }, "model: Give either"],
    [{ sources: [{ agent: "claude" }] }, "sources[0].dir: Missing. Give a string."],
    [[], "Expected an object, not a list."],
  ])("is refused for %j", async (input, message) => {
    await expect(parse(input)).rejects.toThrow(message);
  });

  it("has all its problems reported at once", async () => {
    const error = await parse({ valut: 1, exlude: 2, ...job({ retries: "x" }) }).catch((thrown) => thrown);
    expect(error.message.split("\n").map((line) => line.split(":")[0])).toEqual([
      "/etc/x/c.json",
      "  valut",
      "  exlude",
      "  jobs.a.retries",
    ]);
  });

  it("of any shape either loads or is refused in words", async () => {
    const cron = fc.array(fc.string({ unit: fc.constantFrom(..."0123456789*/,-LW#?+"), minLength: 1, maxLength: 4 }), {
      minLength: 5,
      maxLength: 5,
    });
    const withKeys = (...keys) => fc.dictionary(fc.constantFrom(...keys), fc.anything({ maxDepth: 2 }), { maxKeys: 2 });
    const configs = fc.oneof(
      fc.anything(),
      withKeys("vault", "sources", "exclude", "redact", "model", "notify", "shutdownBudget", "jobs"),
      withKeys("type", "run", "env", "schedule", "timezone", "on", "timeout", "retries").map(job),
      cron.map((fields) => job({ schedule: fields.join(" ") })),
    );
    const property = fc.asyncProperty(configs, (input) =>
      parse(input).then(
        () => true,
        (error) => error instanceof ConfigError,
      ),
    );
    await fc.assert(property, { seed: 1, numRuns: 400 });
  });
});
