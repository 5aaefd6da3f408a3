import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createRedactor, createSecretFinder } from "../../src/redact/redactor.ts";
import { LOOK_ALIKES, SECRETS } from "../support/secrets.js";

const redact = createRedactor([]);
const github = SECRETS.find(({ name }) => name === "GitHub token");

describe("built-in rules", () => {
  it.each(SECRETS)("removes a $name and keeps what surrounds it", ({ text, redacted }) => {
    expect(redact(text)).toBe(redacted);
    expect(redact(`Here it is:\n${text}\n\nWhat now?`)).toBe(`Here it is:\n${redacted}\n\nWhat now?`);
    expect(redact(redacted)).toBe(redacted);
  });

  it.each(SECRETS)("removes a $name from JSON, a code span and CRLF text", ({ text, secret }) => {
    for (const wrapped of [JSON.stringify(`a\n${text}\nb`), `\`${text}\``, `${text}\n`.replaceAll("\n", "\r\n")]) {
      expect(redact(wrapped)).not.toContain(secret);
    }
  });

  it.each(LOOK_ALIKES)("leaves %j alone", (text) => {
    expect(redact(text)).toBe(text);
  });

  it("sees through colour codes before and inside a secret", () => {
    expect(redact(`\x1b[31m${github.text}\x1b[0m`)).toBe("[redacted]");
    expect(redact(`${github.text.slice(0, 15)}\x1b[0m${github.text.slice(15)}`)).toBe("[redacted]");
    expect(redact(`\x1b]8;;https://example.com/${github.text}\x07link`)).not.toContain(github.secret);
    expect(redact("\x1b[31mred\r\n")).toBe("\x1b[31mred\r\n");
  });

  it("finds a secret inside an expression that is not one", () => {
    expect(redact('token=login(password="tiger42")')).toBe('token=login(password="[redacted]")');
  });

  it("removes a value of any length whole", () => {
    expect(redact(`TOKEN=${"a1".repeat(5000)} b`)).toBe("TOKEN=[redacted] b");
  });

  it.each(["eyJ", "ghp_", "Bearer 1", "-----BEGIN PRIVATE KEY-----\n"])(
    "survives 20 MB in one run after %j",
    (start) => {
      expect(redact(`${start}${"a".repeat(2e7)}.bbbbbbbbbbbbbbbb.c`).slice(0, 20)).toContain("[redacted]");
    },
  );

  it("changes nothing the second time, whatever the text", () => {
    const pieces = [...SECRETS.map(({ text }) => text), ...LOOK_ALIKES, ..." \n\"'`=:@\\,", "password", "[redacted]"];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => parts.join(""));
    fc.assert(
      fc.property(texts, (text) => {
        const once = redact(text);
        expect(redact(once)).toBe(once);
      }),
      { seed: 3, numRuns: 3000 },
    );
  });

  // At this size, quadratic work would outlast the test's timeout.
  it.each([
    "eyJ-",
    "a",
    "sk-",
    "://a:",
    "token=$",
    'password:"',
    "password=(",
    "bearer ",
    "curl ",
    "cookie:a",
    "cookie:a=b; ",
    "API_KEY_A",
    "pass=",
    `pass=abc${"1".repeat(90)}_ `,
    "mysql \\\n",
    "-----BEGIN PRIVATE KEY-----",
    "-----BEGIN PRIVATE KEY-----\nComment: ",
    " -p",
    "pw",
    "password a1b2c3 ",
    "| password |\n|--|\n",
    "AAA=",
    "aB3/",
    "X-A: aB3aB3aB3aB3aB3aB3aB3aB3 ",
  ])("finishes on half a megabyte of %j", (piece) => {
    const text = piece.repeat(5e5 / piece.length);
    expect(redact(`${text}\n${github.text}`)).not.toContain(github.secret);
  });
});

describe("the user's patterns", () => {
  const redactWith = (source, flags = "") => createRedactor([{ source, flags }]);

  it("apply everywhere, with their flags", () => {
    expect(redactWith("acme-\\d+", "iy")("a ACME-1, acme-22")).toBe("a [redacted], [redacted]");
  });

  it("do not eat the mark itself or match nothing", () => {
    expect(redactWith("red")("red [redacted]")).toBe("[redacted] [redacted]");
    expect(redactWith("z*")("abc")).toBe("abc");
  });

  it("do not break up a secret that a built-in rule takes whole", () => {
    expect(redactWith(github.secret.slice(5, 9))(github.text)).toBe("[redacted]");
  });
});

it("gives the spans that it would replace, in order and joined where they overlap", () => {
  const find = createSecretFinder([{ source: "acme|42 x", flags: "" }]);
  expect(find("acme PASSWORD=tiger42 x y")).toEqual([
    [0, 4],
    [14, 23],
  ]);
});
