const UNITS = ["B", "KB", "MB", "GB", "TB"];

/** `500MB` or `1.5 GB` in bytes, counting in 1,024s as `du -h` does. Undefined if it is no size. */
export function parseSize(text: string): number | undefined {
  const [, amount, prefix] = /^(\d+(?:\.\d+)?) ?([KMGT])(?:i?B)?$/i.exec(text.trim()) ?? [];
  return prefix ? Math.round(Number(amount) * 1024 ** UNITS.indexOf(`${prefix.toUpperCase()}B`)) : undefined;
}

export function formatSize(bytes: number): string {
  const power = UNITS.findLastIndex((_, index) => index === 0 || bytes >= 1024 ** index);
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${UNITS[power]}`;
}
