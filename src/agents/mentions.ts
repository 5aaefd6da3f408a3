/** Even with no tools, Claude Code attaches the file that `@path` names, and Codex the skill that `$name` does. */
export function breakMentions(text: string, sigil: "@" | "$"): string {
  return text.replaceAll(sigil, () => `${sigil}\u200b`);
}

/** For text that the model quotes back. */
export function mendMentions(text: string): string {
  return text.replace(/(?<=[@$])\u200b/g, "");
}
