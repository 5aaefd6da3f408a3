// Reads `#{window_layout}`, such as `b25f,80x24,0,0{40x24,0,0,1,39x24,41,0,2}`. Since tmux 3.7 it also holds floating
// panes: each is a cell, and is listed again at the end, inside `<>`. `select-layout` does not take those.

const MAX_LENGTH = 20_000;
const LAYOUT = /^[\da-f]{4},((\d{1,4})x(\d{1,4}),[\dx,{}[\]-]+)(?:<([\dx,-]*)>)?$/;
const BOX = /\d{1,4}x\d{1,4},-?\d{1,4},-?\d{1,4}/.source;
const PANE = new RegExp(`${BOX},(\\d{1,9})(?![\\dx])`, "g");
const TOKEN = new RegExp(`${PANE.source}|${BOX}[{[]|[}\\]]`, "g");

/** `tiled` is the layout without its floating panes, and `paneIds` are in the order in which it fills its cells. */
export function parseLayout(layout: string) {
  const [, cells, width, height, floating = ""] = (layout.length < MAX_LENGTH && LAYOUT.exec(layout)) || [];
  if (!cells) return undefined;
  const floatingIds = paneIdsIn(floating);
  const tiled = floatingIds.length > 0 ? withChecksum(withoutPanes(cells, floatingIds)) : layout;
  return { width: Number(width), height: Number(height), paneIds: paneIdsIn(tiled), floatingIds, tiled };
}

function paneIdsIn(cells: string): string[] {
  return [...cells.matchAll(PANE)].map(([, id]) => `%${id}`);
}

/** A split that is left with one cell is replaced by that cell. */
function withoutPanes(cells: string, ids: readonly string[]): string {
  const outer: { opening: string; siblings: string[] }[] = [];
  let kept: string[] = [];
  for (const [token, id] of cells.matchAll(TOKEN)) {
    if (id) {
      if (!ids.includes(`%${id}`)) kept.push(token);
    } else if (token.length > 1) {
      outer.push({ opening: token, siblings: kept });
      kept = [];
    } else {
      const { opening = "", siblings = [] } = outer.pop() ?? {};
      kept = [...siblings, ...(kept.length > 1 ? [`${opening}${kept.join(",")}${token}`] : kept)];
    }
  }
  return kept.join(",");
}

/** tmux uses the 16-bit BSD checksum. */
function withChecksum(cells: string): string {
  const sum = Buffer.from(cells).reduce((total, byte) => (((total >> 1) | (total << 15)) + byte) & 0xffff, 0);
  return `${sum.toString(16).padStart(4, "0")},${cells}`;
}
