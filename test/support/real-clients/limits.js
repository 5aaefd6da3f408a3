// Usage limits, as Anthropic's and OpenAI's subscriptions report them.

const begun = new Set();
const bySession = new Map();
const now = () => Math.floor(Date.now() / 1000);

/** The session's `{ resetsAt, weekly }` while a limit lasts. A step of the script begins its limit only once. */
export function limitOn({ session }, { kind, prompt, step, limit }) {
  const key = `${session} ${prompt} ${step}`;
  if (limit && !begun.has(key)) {
    begun.add(key);
    bySession.set(session, { resetsAt: now() + limit.seconds, weekly: limit.weekly === true });
  }
  const current = bySession.get(session);
  return kind === "turn" && current?.resetsAt > now() ? current : undefined;
}

/** Each client reads its own vendor's headers, and ignores the other's. */
export function refuseForLimit(response, { resetsAt, weekly }) {
  const [window, claim, minutes] = weekly ? ["7d", "seven_day", 10080] : ["5h", "five_hour", 300];
  const anthropic = Object.entries({
    status: "rejected",
    reset: resetsAt,
    "representative-claim": claim,
    [`${window}-status`]: "rejected",
    [`${window}-utilization`]: 1,
    [`${window}-reset`]: resetsAt,
    "overage-status": "rejected",
    "overage-disabled-reason": "org_level_disabled",
  }).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]);
  response.writeHead(429, {
    "content-type": "application/json",
    ...Object.fromEntries(anthropic),
    "x-codex-primary-used-percent": 100,
    "x-codex-primary-window-minutes": minutes,
    "x-codex-primary-reset-at": resetsAt,
  });
  const type = response.req.url.includes("/messages") ? "rate_limit_error" : "usage_limit_reached";
  const error = { type, message: "The usage limit has been reached", plan_type: "plus", resets_at: resetsAt };
  response.end(JSON.stringify({ type: "error", error }));
}
