import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { createRedactor } from "../../src/redact/redactor.ts";
import { RULES } from "../../src/redact/rules.ts";
import { createScanner } from "../../src/redact/scan.ts";
import { withRandomValues } from "../support/secrets.js";

const redact = createRedactor([]);

function examplesOf(rule) {
  const file = new URL(`../../src/redact/rules/${rule.name}.examples.txt`, import.meta.url);
  const lines = fs.readFileSync(file, "utf8").split("\n");
  return lines
    .filter((line) => line && !line.startsWith("# "))
    .map((line) => withRandomValues(line).replaceAll("⏎", "\n"));
}

describe.each(RULES)("the rule $name", (rule) => {
  const examples = examplesOf(rule);

  it("finds the secrets in its examples, and nothing around them is lost", () => {
    const secrets = examples.filter((example) => example.includes("⟦"));
    expect(secrets).not.toEqual([]);
    const findAlone = createScanner([rule]);
    for (const example of secrets) {
      const text = example.replace(/[⟦⟧]/g, "");
      const redacted = example.replace(/⟦.*?⟧/gs, "[redacted]");
      expect.soft(findAlone(text), text).not.toEqual([]);
      expect.soft(redact(text)).toBe(redacted);
      expect.soft(redact(redacted)).toBe(redacted);
    }
  });

  it("leaves its harmless examples alone, as do all other rules", () => {
    const harmless = examples.filter((example) => !example.includes("⟦"));
    expect(harmless).not.toEqual([]);
    expect(harmless.map(redact)).toEqual(harmless);
  });
});
