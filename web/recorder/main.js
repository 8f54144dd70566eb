// The recorder that `jitwick browser` adds to a site's pages.
import { copyConsole } from "./console.js";
import { Recording } from "./recording.js";
import { beforeRuntimeRuns } from "./runtime.js";
import { isHeadless } from "./tool.js";

const recording = new Recording();
if (isHeadless) copyConsole((line) => recording.addConsoleLine(line));
beforeRuntimeRuns((module) => recording.start(module));
