// Where a link may lead. Obsidian looks for a destination with no scheme in the vault, so paths become `file://` URLs.
import path from "node:path";
import { stripControls } from "../../base/text.ts";

/** Any other scheme may be an application's, which acts on a click. */
export const SAFE_SCHEME = /(?:https?|ftps?|mailto|tel|ircs?|xmpp|file|vscode):/;
const HAS_SAFE_SCHEME = new RegExp(`^${SAFE_SCHEME.source}`, "i");
const HAS_SCHEME = /^[a-z][a-z\d+.-]*:/i;
/** `:12`, `:12:5` or `:12-20`. Left in the path, it would name a file that does not exist. */
const LINE_NUMBER = /:(\d+)(?:[:-]\d+)?$/;
/** What could end a destination or mean something in it. An escape that is there already stays. */
const UNSAFE = /[\s"$()<>[\\\]^`|]|%(?![\da-f]{2})/gi;

export type Target =
  /** The URL needs no escaping. */
  | { kind: "url"; url: string }
  /** A path that starts from a directory that is not known. */
  | { kind: "path" }
  /** A place in the message itself. */
  | { kind: "anchor" }
  | { kind: "unsafe" };

export function findTarget(destination: string, cwd: string | undefined): Target {
  if (HAS_SAFE_SCHEME.test(destination))
    return { kind: "url", url: encode(destination.replace(HAS_SAFE_SCHEME, (scheme) => scheme.toLowerCase())) };
  if (/^(?:\/\/[^/]|www\.)/.test(destination))
    return { kind: "url", url: `https://${encode(destination.replace(/^\/\//, ""))}` };
  if (/^(?:#|$)/.test(destination)) return { kind: "anchor" };

  const file = destination.replace(LINE_NUMBER, "#L$1");
  if (HAS_SCHEME.test(file)) return { kind: "unsafe" };
  const base = file.startsWith("/") ? "/" : cwd;
  if (!base?.startsWith("/") || file.startsWith("~/")) return { kind: "path" };
  const folder = stripControls(base).replace(/[%#?&]/g, percent);
  return { kind: "url", url: `file://${encode(path.posix.join(folder, file))}` };
}

const encode = (url: string) => url.replace(UNSAFE, percent);
const percent = (character: string) => Buffer.from(character).toString("hex").toUpperCase().replace(/../g, "%$&");
