// Lets a session's redactor hear all that was said, also what its reader skips, so that it knows each later repeat.
import { ifReadable } from "../base/errors.ts";
import { forSession, type Redact, rulesKey } from "../redact/redactor.ts";
import type { Trace } from "../redact/repeats.ts";
import type { SessionEvent, SessionRef } from "./session.ts";
import { readFacts, type Store } from "./store.ts";

const MAX_STORED_TRACES = 5000;

/** The session, and a redactor that hides the repeats of whatever secrets have been read through that `ref`. */
export function withOwnRedactor(ref: SessionRef, redact: Redact): { ref: SessionRef; redact: Redact } {
  const own = forSession(redact);
  return { ref: heardBy(own, ref), redact: own };
}

/** A redactor for text that was taken from the session earlier. Only its copies still tell what its secrets are. */
export function redactorKnowing(ref: SessionRef | undefined, redact: Redact): Redact {
  const own = forSession(redact);
  for (const copy of ref ? [ref, ...(ref.copies ?? [])] : []) ifReadable(() => readFacts(heardBy(own, copy)));
  return own;
}

/** `redact` comes from `forSession`. Bookmarks carry what it has learned, and hold only under the same rules. */
export function heardBy(redact: Redact, ref: SessionRef): SessionRef {
  const { repeats, patterns } = redact;
  if (!repeats) return ref;
  const rules = rulesKey(patterns);
  const open: Store["open"] = (session, bookmark) => {
    const isUsable = bookmark?.rules === rules && Array.isArray(bookmark.secrets);
    if (isUsable) for (const trace of bookmark.secrets as Trace[]) repeats.add(trace);
    const reader = ref.store.open(session, isUsable ? bookmark : undefined);
    return {
      ...reader,
      bookmark: () => ({ ...reader.bookmark(), rules, secrets: repeats.traces.slice(-MAX_STORED_TRACES) }),
      events: () => hear(reader.events(), redact),
    };
  };
  return { ...ref, store: { ...ref.store, open } };
}

function* hear(events: Iterable<SessionEvent>, redact: Redact) {
  for (const event of events) {
    if (event.kind === "prompt" || event.kind === "reply") redact(event.text);
    else if (event.kind === "tool-call") redact(event.detail);
    yield event;
  }
}
