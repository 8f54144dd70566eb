// The recorder that `jitwick browser` adds to a site's pages.
import { acceptDialogs, copyConsole } from "./console.js";
import { Recording } from "./recording.js";
import { watchRuntime } from "./runtime.js";
import { isHeadless } from "./tool.js";

const recording = new Recording();
if (isHeadless) {
  copyConsole((line) => recording.addConsoleLine(line));
  acceptDialogs();
}
watchRuntime(
  (module) => recording.start(module),
  (crash) => recording.noteEndOfApp(crash),
);
