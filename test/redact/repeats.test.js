import { describe, expect, it } from "vitest";
import { createRedactor, forSession } from "../../src/redact/redactor.ts";

const plain = createRedactor([{ source: "(?<=door )\\w+", flags: "" }]);

describe("a session's redactor", () => {
  it.each([
    ["DB_PASSWORD=tRk7-plum-Vq92x", "try `tRk7-plum-Vq92x`, x=tRk7-plum-Vq92xy", "try `[redacted]`, x=[redacted]y"],
    ['password: "hunter2"', "so hunter2, not hunter22", "so [redacted], not hunter22"],
    ["amqp://app:Gr4nite%40fox7@mq/", "type Gr4nite@fox7", "type [redacted]"],
    ["PASSWORD=Gr4nite@fox7", "see /x/Gr4nite%40fox7", "see /x/[redacted]"],
    ["PASSWORD=correct-horse-battery-staple", "correct-horse-battery-staple", "[redacted]"],
    ["door 90817263", "dial 90817263", "dial [redacted]"],
    ["DB_PASSWORD=postgres", "start postgres", "start postgres"],
  ])("after %j makes %j into %j", (first, later, expected) => {
    const redact = forSession(plain);
    expect(redact(first)).toContain("[redacted]");
    expect(redact(later)).toBe(expected);
    expect(forSession(plain)(`${first}\n\n\nNext. Then ${later}`)).toContain(expected);
    expect(forSession(plain)(later)).toBe(later);
  });

  it("hides a repeat in a text that it had found clean before it met the secret", () => {
    const redact = forSession(plain);
    expect(redact("try tRk7-plum-Vq92x")).toBe("try tRk7-plum-Vq92x");
    redact("DB_PASSWORD=tRk7-plum-Vq92x");
    expect(redact("try tRk7-plum-Vq92x")).toBe("try [redacted]");
  });
});

// Each of these would run for hours if a pattern could match one text in many ways, or a rule read on to the end.
describe("text that makes a pattern backtrack", () => {
  it.each(["A_KEY=", "password=", "password: ", "aws_session_token=aB3xK9mQ7z"])("is got through: %s", (unit) => {
    const text = `${unit}${"AB".repeat(60)}!\n${unit.repeat(200_000 / unit.length)}\n\nDB_PASSWORD=tRk7-plum-Vq92x`;
    expect(forSession(plain)(text)).toMatch(/\nDB_PASSWORD=\[redacted\]$/);
  });
});
