// Preloaded with --require. A nap lasts until CLOCK_FILE holds a new shift for Date, which programs started later get too.
// Each nap begins by saying so in a file beside it, with the memory in use if MEASURE_MEMORY is set.
const fs = require("node:fs");
const timers = require("node:timers/promises");
const { isMainThread } = require("node:worker_threads");

const { CLOCK_FILE, MEASURE_MEMORY } = process.env;
const readShift = () => Number(fs.readFileSync(CLOCK_FILE, "utf8"));
process.env.CLOCK_SHIFT_MS ??= readShift();
let shiftMs = Number(process.env.CLOCK_SHIFT_MS);
const RealDate = Date;
const now = () => RealDate.now() + shiftMs;
globalThis.Date = new Proxy(RealDate, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
  get: (target, key) => (key === "now" ? now : target[key]),
});

function liveBytes() {
  if (!MEASURE_MEMORY) return 0;
  require("node:v8").setFlagsFromString("--expose-gc");
  require("node:vm").runInNewContext("gc")();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

const sleep = timers.setTimeout;
if (isMainThread && process.argv.includes("--stay")) {
  timers.setTimeout = async (ms, value, options) => {
    if (!options?.signal) return sleep(ms, value, options);
    fs.writeFileSync(`${CLOCK_FILE}.tmp`, `${shiftMs} ${liveBytes()}`);
    fs.renameSync(`${CLOCK_FILE}.tmp`, `${CLOCK_FILE}.napping`);
    while (readShift() === shiftMs) await sleep(20, value, options);
    shiftMs = readShift();
    process.env.CLOCK_SHIFT_MS = shiftMs;
  };
}

// The watchdog's thread has no other timer.
if (!isMainThread && process.env.WATCHDOG_STEP_MS) {
  const { setInterval } = globalThis;
  globalThis.setInterval = (check) => setInterval(check, Number(process.env.WATCHDOG_STEP_MS));
}
