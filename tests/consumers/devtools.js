// node devtools.js FILE
// Prints the slices that the trace engine of Chrome's DevTools would draw on each track.
import { analyzeTrace } from "@paulirish/trace_engine/analyze-trace.mjs";

function listSlices(tree) {
  const slices = [];
  const pending = [...tree.roots].map((node) => [node, null]);
  while (pending.length > 0) {
    const [node, parent] = pending.pop();
    const { name, cat, ts, dur = 0, args = {} } = node.entry;
    slices.push({ name, parent, cat, ts, dur, self: node.selfTime, args });
    for (const child of node.children) pending.push([child, name]);
  }
  return slices;
}

const { parsedTrace } = await analyzeTrace(process.argv[2]);
const tracks = [];
for (const { threads } of parsedTrace.data.Renderer.processes.values()) {
  for (const { name, tree } of threads.values()) {
    tracks.push({ name, slices: listSlices(tree) });
  }
}
console.log(JSON.stringify(tracks));
