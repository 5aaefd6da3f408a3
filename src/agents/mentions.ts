/** Even with no tools, Claude Code attaches the file that `@path` names, and Codex the skill that `$name` does. */
export function breakMentions(text: string, sigil: "@" | "$"): string {
  return text.replaceAll(sigil, () => `${sigil}\u200b`);
}

/**
 * For a prompt that any terminal client may get: also a `!` that starts a line, and a `/name` that is no path. It takes
 * a real space, since Claude Code's terminal client drops invisible characters before it looks for these.
 */
export function breakCommands(text: string): string {
  const visible = text.replace(/[\p{Cf}\p{Default_Ignorable_Code_Point}]/gu, "");
  return visible.replace(/@(?=\S)|\$(?=[\w-])|^!(?=\S)|(?<!\S)\/(?=[\w:-]+(?![\w:/-]))/gm, "$& ");
}

/** For text that the model quotes back. */
export function mendMentions(text: string): string {
  return text.replace(/(?<=[@$])\u200b/g, "");
}
