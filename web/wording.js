// What views and measures are called.
import { formatBytes, formatCounted, formatDuration } from "./format.js";

/** @type {Record<string, {title: string, table: string, format: (amount: number) => string}>} */
export const MEASURES = {
  calls: { title: "Calls", table: "calls", format: (ns) => formatDuration(ns) },
  samples: { title: "Samples", table: "samples", format: (n) => formatCounted(n, "sample") },
  alloc: { title: "Allocations", table: "alloc-sites", format: (bytes) => formatBytes(bytes) },
  exceptions: {
    title: "Exceptions",
    table: "exceptions",
    format: (count) => formatCounted(count, "exception"),
  },
};

/** @type {Record<string, string>} */
const VIEW_TITLES = {
  samples: "Samples",
  calls: "Calls",
  jit: "Compiling",
  alloc: "Allocations",
  "alloc-sites": "Allocation sites",
  exceptions: "Exceptions",
  gc: "Collections",
  freed: "Freed",
  live: "Live",
  heap: "Snapshots",
  leaks: "Leaks",
  threads: "Threads",
};

/** @param {string} view */
export function viewTitle(view) {
  return VIEW_TITLES[view] ?? view;
}

/** @param {string} key of a column, such as self_ns */
export function keyInWords(key) {
  return key.replace(/_ns$/, " time").replaceAll("_", " ");
}
