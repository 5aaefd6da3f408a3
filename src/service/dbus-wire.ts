// Just enough of the D-Bus wire format to call the bus with one string, and to read a signal's header and first flag.
import { Failure } from "../base/errors.ts";

export type BusMessage = ReturnType<typeof decodeMessage>;

const TYPES = ["unknown", "call", "return", "error", "signal"] as const;
const FIELD = { path: 1, interface: 2, member: 3, errorName: 4, replySerial: 5, destination: 6, signature: 8 };
const FIXED_HEADER_BYTES = 16;
/** Far above anything that we subscribe to. Longer messages are skipped, never held. */
const MAX_MESSAGE_BYTES = 64 * 1024;

const align = (offset: number, size: number) => Math.ceil(offset / size) * size;

/** A method call to the bus itself. */
export function encodeBusCall(serial: number, member: string, argument?: string): Buffer {
  const textField = (code: number, type: string, value: string) =>
    Buffer.concat([Buffer.from([code, 1]), Buffer.from(`${type}\0`), encodeString(value)]);
  const fields = [
    textField(FIELD.path, "o", "/org/freedesktop/DBus"),
    textField(FIELD.interface, "s", "org.freedesktop.DBus"),
    textField(FIELD.destination, "s", "org.freedesktop.DBus"),
    textField(FIELD.member, "s", member),
  ];
  if (argument !== undefined) fields.push(Buffer.from([FIELD.signature, ...Buffer.from("\x01g\0\x01s\0")]));
  const header = fields.reduce((earlier, field) => Buffer.concat([padded(earlier), field]));
  const body = argument === undefined ? Buffer.alloc(0) : encodeString(argument);
  const start = Buffer.from(["l".charCodeAt(0), TYPES.indexOf("call"), 0, 1]);
  return Buffer.concat([start, ...[body.length, serial, header.length].map(encodeNumber), padded(header), body]);
}

function padded(bytes: Buffer): Buffer {
  return Buffer.concat([bytes], align(bytes.length, 8));
}

function encodeNumber(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

function encodeString(text: string): Buffer {
  return Buffer.concat([encodeNumber(Buffer.byteLength(text)), Buffer.from(`${text}\0`)]);
}

/** Gives a function that takes the stream in chunks of any size, and returns the messages that each completes. */
export function createMessageReader(): (chunk: Buffer) => BusMessage[] {
  let pending = Buffer.alloc(0);
  let bytesToSkip = 0;
  return (chunk) => {
    pending = Buffer.concat([pending, chunk]);
    const messages: BusMessage[] = [];
    for (;;) {
      const skipped = Math.min(bytesToSkip, pending.length);
      pending = pending.subarray(skipped);
      bytesToSkip -= skipped;
      if (pending.length < FIXED_HEADER_BYTES) return messages;
      const length = bodyOffset(pending) + numberAt(pending, 4);
      if (length <= MAX_MESSAGE_BYTES) {
        if (pending.length < length) return messages;
        messages.push(decodeMessage(pending.subarray(0, length)));
      }
      bytesToSkip = length;
    }
  };
}

function decodeMessage(bytes: Buffer) {
  const fields = decodeFields(bytes.subarray(0, FIXED_HEADER_BYTES + numberAt(bytes, 12)));
  const text = (code: number) => fields.get(code)?.toString();
  const replySerial = fields.get(FIELD.replySerial);
  return {
    type: TYPES[bytes.readUInt8(1)] ?? "unknown",
    interface: text(FIELD.interface),
    member: text(FIELD.member),
    errorName: text(FIELD.errorName),
    /** Absent from a broadcast. */
    destination: text(FIELD.destination),
    replySerial: typeof replySerial === "number" ? replySerial : undefined,
    /** The body, if it is a single boolean. */
    flag: text(FIELD.signature) === "b" ? numberAt(bytes, bodyOffset(bytes)) === 1 : undefined,
  };
}

function decodeFields(header: Buffer): Map<number, string | number> {
  const fields = new Map<number, string | number>();
  let offset = FIXED_HEADER_BYTES;
  while (offset < header.length) {
    const code = slice(header, offset, 1).readUInt8();
    const type = slice(header, offset + 2, 2).toString("latin1");
    offset += 4;
    if (type === "u\0") {
      fields.set(code, numberAt(header, offset));
      offset += 4;
    } else if (type === "s\0" || type === "o\0" || type === "g\0") {
      const prefixBytes = type === "g\0" ? 1 : 4;
      const length = type === "g\0" ? slice(header, offset, 1).readUInt8() : numberAt(header, offset);
      fields.set(code, slice(header, offset + prefixBytes, length).toString());
      offset += prefixBytes + length + 1;
    } else {
      // No field of today's protocol has another type. We cannot tell where this one ends, so we know nothing.
      return new Map();
    }
    offset = align(offset, 8);
  }
  return fields;
}

function bodyOffset(message: Buffer): number {
  return align(FIXED_HEADER_BYTES + numberAt(message, 12), 8);
}

function numberAt(message: Buffer, offset: number): number {
  const byteOrder = message.toString("latin1", 0, 1);
  if (byteOrder === "l") return slice(message, offset, 4).readUInt32LE();
  if (byteOrder === "B") return slice(message, offset, 4).readUInt32BE();
  throw new Failure("The system bus sent something that is not a D-Bus message.");
}

function slice(message: Buffer, offset: number, length: number): Buffer {
  if (offset + length > message.length) throw new Failure("The system bus sent a message that ends too early.");
  return message.subarray(offset, offset + length);
}
