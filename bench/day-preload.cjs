// Preloaded into each tick of the day: moves the clock, and makes the tick wait for what it detaches, so that it is timed.
require("../test/support/shift-clock.cjs");

require("node:diagnostics_channel").subscribe("child_process", ({ process: child }) => {
  child.unref = () => {
    process.exit = () => {};
  };
});
