// OpenCode 2 keeps a whole message in one row. This gives its rows the shapes of version 1, so that one timeline reads both.
import { asArray, asNumber, asObject, asString, type JsonObject, parseObject } from "../../base/json.ts";
import { textsOf } from "../../sessions/content.ts";
import { createdMsOf, delayMs, type Item, type SessionInfo, type SessionRecords, TYPED_COMMAND } from "./records.ts";

type Message = Item & { parts: Item[] };

/** A fork's copies have a suffix, and tell when the fork was made. */
const OWN_ID = /^msg_[\da-f]{12}[^\W_]{14}$/;
/** The error of a call that a rule forbids. A refusal's has the same type, and the user's words for its message. */
const FORBIDDEN = "Permission denied: ";

/** `rows` are those of `session_message`, oldest first. */
export function translateRows(rows: JsonObject[], info: SessionInfo): SessionRecords {
  const moves = rows.filter(({ type }) => type === "location-switched");
  const movedFrom = moves.flatMap(({ data }) => directoryIn(parseObject(String(data))?.previous) ?? []);
  let cwd = movedFrom[0] ?? info.directory;
  const messages = rows.flatMap((row): Message[] => {
    const [id, data] = [String(row.id), parseObject(String(row.data))];
    if (!data) return [{ id, data, parts: [] }];
    if (row.type === "location-switched") cwd = directoryIn(data) ?? cwd;
    const createdMs = Number(row.time_created);
    const message = (fields: JsonObject, parts: JsonObject[], ownId = id): Message => {
      let partMs = createdMs;
      const items = parts.map((part) => {
        partMs = Math.max(partMs, asNumber(asObject(asObject(part.state).time).start) ?? 0);
        return { id, data: part, createdMs: partMs };
      });
      const common = { time: data.time, path: { cwd } };
      return { id: ownId, data: { ...common, ...fields }, isInPlace: true, parts: items };
    };
    switch (row.type) {
      case "user": {
        // A prompt that had to wait gets its row, and that row's time, when the model is ready for it.
        const waitedMs = OWN_ID.test(id) ? Math.max(0, delayMs(id, createdMs)) : 0;
        // The terminal client always lists `agents`, and `opencode run` never does.
        const fields = { role: "user", time: { created: createdMs - waitedMs }, isFromRun: !data.agents };
        return [message(fields, promptParts(data))];
      }
      case "assistant":
        return [message(responseFields(data), asArray(data.content).map(asObject).map(responsePart))];
      case "shell":
        return [
          message({ role: "user" }, [{ type: "text", text: TYPED_COMMAND, synthetic: true }]),
          message({ role: "assistant", isTyped: true }, [typedCall(data)], `${id}_call`),
        ];
      case "compaction":
        return [message({ role: "user" }, [{ type: "compaction" }])];
      case "idle":
        return [message({ role: "idle", error: errorOf(data.error, data.outcome === "interrupted") }, [])];
      default:
        return [];
    }
  });
  const parts = new Map(messages.map(({ id, parts }) => [id, parts]));
  const more = { hasServer: true, ...(movedFrom.length > 0 && { movedFrom }) };
  return { info: { ...info, ...more }, messages, partsOf: (id) => parts.get(id) ?? [] };
}

const directoryIn = (place: unknown) => asString(asObject(asObject(place).location).directory);

function promptParts({ text, files, skills }: JsonObject): JsonObject[] {
  return [
    { type: "text", text },
    ...asArray(files).map((file) => ({ type: "file", mime: asObject(file).mime })),
    ...asArray(skills).map((skill) => ({ ...asObject(skill), type: "skill" })),
  ];
}

function responseFields({ time, model, tokens, finish, error }: JsonObject): JsonObject {
  const isStreaming = !asObject(time).streamed;
  return { role: "assistant", modelID: asObject(model).id, tokens, finish, error: errorOf(error), isStreaming };
}

function errorOf(error: unknown, isAborted = asObject(error).type === "aborted"): JsonObject {
  return { name: isAborted ? "MessageAbortedError" : asObject(error).type, data: error };
}

function responsePart(part: JsonObject): JsonObject {
  if (part.type !== "tool") return { type: part.type, text: part.text };
  const { status, input, content, metadata, error } = asObject(part.state);
  const { type, message } = asObject(error);
  const { created, completed } = asObject(part.time);
  const { sessionID, directory, ...more } = asObject(metadata);
  const isRefused = type === "permission.rejected";
  const state = {
    status: status === "streaming" ? "pending" : status,
    input,
    output: textsOf(content).join("\n"),
    error: message,
    isRefused,
    feedback: isRefused && !String(message).startsWith(FORBIDDEN) ? message : undefined,
    // In version 1 a call has metadata once it was allowed to start. Here nothing shows that.
    metadata: status === "running" ? undefined : { ...more, sessionId: sessionID, dir: directory },
    isAborted: type === "aborted",
    time: { start: created, end: completed },
  };
  return { type: "tool", tool: part.name, callID: part.id, state };
}

function typedCall({ shellID, command, status, exit, time }: JsonObject): JsonObject {
  const state = {
    status: status === "running" ? status : "completed",
    input: { command },
    metadata: { exit: exit ?? null },
    time: { end: asObject(time).completed },
  };
  return { type: "tool", tool: "shell", callID: shellID, state };
}

/**
 * The upgrade copies a session's messages with their ids and times, and leaves the old rows. Those are the ones to read,
 * since only they have the times of the parts, by which a note finds its place. `copies` has the times of the copies
 * that are left. Both versions can go on with the session after `upgradedMs`.
 */
export function joinVersions(
  older: SessionRecords,
  newer: SessionRecords,
  { copies, upgradedMs }: { copies: Set<number>; upgradedMs: number },
): SessionRecords {
  const timeOf = ({ data }: Item) => createdMsOf(data) ?? 0;
  const carried = older.messages.filter((one) => timeOf(one) <= upgradedMs);
  const later = older.messages.filter((one) => timeOf(one) > upgradedMs);
  // An undo in version 2 deletes only the copies. Some compactions and commands never had one.
  const lastCopied = carried.findLastIndex((one) => copies.has(timeOf(one)));
  const isPrompt = ({ id, data }: Item) =>
    data?.role === "user" && older.partsOf(id).some((part) => part.data?.type === "text");
  const undone = carried.findIndex((one, index) => index > lastCopied && isPrompt(one));
  const since = later.length > 0 ? [...later, ...newer.messages].sort((a, b) => timeOf(a) - timeOf(b)) : newer.messages;
  const olderIds = new Set(older.messages.map(({ id }) => id));
  return {
    info: { ...(older.info.updatedMs > newer.info.updatedMs ? older : newer).info, headless: older.info.headless },
    messages: [...(undone < 0 ? carried : carried.slice(0, undone)), ...since],
    partsOf: (id) => (olderIds.has(id) ? older : newer).partsOf(id),
  };
}
