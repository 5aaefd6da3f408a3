// The scripted model, on loopback. It reads additions to the script from, and keeps its ledger in, the given folder.
// A ledger entry has the request (`client`, `session`, `model`, `instructions`, `inputs`, `offered`, `schema`) and the
// reply (`kind`, `prompt`, `step`, `last`, `worker`, `text`, `calls`, and `limit` if a usage limit refused it).
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { MODEL_PORT } from "./account.js";
import { limitOn, refuseForLimit } from "./limits.js";
import { protocolAt } from "./protocols.js";
import { chooseReply } from "./script.js";
import { TOOLS } from "./tools.js";

const [ledger, additions] = ["ledger.jsonl", "script.json"].map((name) => path.join(process.argv[2], name));
let requestCount = 0;

async function answer(incoming, response) {
  const protocol = incoming.method === "POST" && protocolAt(incoming.url);
  if (!protocol) return refuse(response, 404);

  const body = await json(incoming);
  const number = ++requestCount;
  const request = protocol.read(body, incoming.headers);
  const { tools = [], ...reply } = chooseReply(request, JSON.parse(fs.readFileSync(additions, "utf8")));
  // The step rides in the call's id, so that the next request shows how far the turn has got.
  const calls = tools.map(([kind, argument], index) => ({
    id: `call_${number}_${index}_step${reply.step ?? 0}`,
    ...TOOLS[request.client][kind](argument),
  }));
  const limit = limitOn(request, reply);
  const entry = { number, model: body.model, ...request, ...reply, calls, limit };
  fs.appendFileSync(ledger, `${JSON.stringify(entry)}\n`);
  if (limit) return refuseForLimit(response, limit);
  if (reply.status) return refuse(response, reply.status);
  if (protocol.whole && !body.stream && !incoming.url.includes("alt=sse")) {
    return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(protocol.whole(entry)));
  }

  response.writeHead(200, { "content-type": "text/event-stream", "request-id": `req_${number}` });
  for (const event of protocol.events(entry)) response.write(`${protocol.frame(event)}\n\n`);
  if (!reply.hang) response.end();
}

function refuse(response, status) {
  const error = { type: "invalid_request_error", message: "The scripted model refused this request." };
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
}

http
  // A client that a test kills may leave half a request.
  .createServer((incoming, response) => answer(incoming, response).catch(() => refuse(response, 400)))
  .listen(MODEL_PORT, "127.0.0.1", () => fs.writeFileSync(ledger, ""));
