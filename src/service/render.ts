// The templates work as they are where `agentcron` is on their PATH. Rendering replaces that command and that PATH.
import { Failure } from "../base/errors.ts";
import { launchdLogFile } from "../base/paths.ts";
import { escapeXml } from "../base/quote.ts";
import type { Launch } from "./launch.ts";

/** Tells our files from ones that the user made by hand, which we neither replace nor remove. */
export const RENDERED_MARK = "Written by `agentcron install`, which also replaces and removes it.";

export function renderUnit(template: string, { node, executable, configFile, env }: Launch): string {
  // systemd refuses quotes and backslashes in a program's path, and treats `$` there unlike in arguments.
  const program = /["'\\$]/.test(node) ? ["/usr/bin/env", node, executable] : [node, executable];
  const words = (argv: string[]) => argv.map((word) => quoteForUnit(word.replaceAll("$", "$$$$"))).join(" ");
  const config = configFile ? ` ${words(["--config", configFile])}` : "";
  const variables = Object.entries(env).map(([name, value]) => `Environment=${quoteForUnit(`${name}=${value}`)}`);
  const rendered = template.replace(/\/usr\/bin\/env agentcron (.*)|^Environment=.*/gm, (_line, args?: string) =>
    args === undefined ? variables.join("\n") : `${words(program)} ${args}${config}`,
  );
  return `# ${RENDERED_MARK}\n${rendered}`;
}

function quoteForUnit(word: string): string {
  const escaped = singleLine(word).replace(/["\\]/g, "\\$&").replaceAll("%", "%%");
  return /^[\w/.:=@+-]+$/.test(word) ? word : `"${escaped}"`;
}

const PLIST_COMMAND = /^ {4}<string>\/usr\/bin\/env<\/string>\n {4}<string>agentcron<\/string>\n((?: {4}.*\n)*)/m;
const PLIST_PATH = /^ {4}<key>PATH<\/key>\n.*\n/m;

export function renderPlist(template: string, { node, executable, configFile, env }: Launch): string {
  const strings = (values: string[]) => values.map((value) => element("string", value)).join("");
  const config = strings(configFile ? ["--config", configFile] : []);
  const variables = Object.entries(env).map(([name, value]) => element("key", name) + element("string", value));
  // launchd expands no `~`, so a template cannot name this file. Without it, what an agent prints is lost.
  const log = `  <key>StandardErrorPath</key>\n${element("string", launchdLogFile(env.HOME ?? "/")).slice(2)}`;
  return template
    .replace(/^(?=<\/dict>)/m, () => log)
    .replace("<!--", `<!-- ${RENDERED_MARK} -->\n<!--`)
    .replace(PLIST_PATH, () => variables.join(""))
    .replace(PLIST_COMMAND, (_lines, args: string) => strings([node, executable]) + args + config);
}

function element(tag: string, text: string): string {
  return `    <${tag}>${escapeXml(singleLine(text))}</${tag}>\n`;
}

function singleLine(value: string): string {
  if (!/\p{Cc}/u.test(value)) return value;
  throw new Failure(
    `A service file cannot hold the control character in ${JSON.stringify(value)}. Rename or unset it.`,
  );
}
