// What views and measures are called.
import { formatBytes, formatCounted, formatDuration } from "./format.js";

/**
 * @typedef {object} Measure
 * @property {string} title
 * @property {string} table the view that lists it
 * @property {(amount: number) => string} format
 * @property {string} unit as in the heading "Self ms"
 * @property {string} [unitElsewhere] under a table whose columns have that unit for something else
 * @property {string} basis what callers are weighed by
 * @property {string} absence of a method that is in none of its stacks
 */

/** @type {Record<string, Measure>} */
export const MEASURES = {
  calls: {
    title: "Calls",
    table: "calls",
    format: (ns) => formatDuration(ns),
    unit: "ms",
    unitElsewhere: "ms running",
    basis: "time in calls",
    absence: "Not in any recorded call",
  },
  samples: {
    title: "Samples",
    table: "samples",
    format: (count) => formatCounted(count, "sample"),
    unit: "samples",
    basis: "samples",
    absence: "Not in any sample",
  },
  alloc: {
    title: "Allocations",
    table: "alloc-sites",
    format: (bytes) => formatBytes(bytes),
    unit: "bytes",
    basis: "allocated bytes of all types",
    absence: "Not in any stack that allocated",
  },
  exceptions: {
    title: "Exceptions",
    table: "exceptions",
    format: (count) => formatCounted(count, "exception"),
    unit: "throws",
    basis: "exceptions of all types",
    absence: "Not in any stack that threw",
  },
};

/** @param {string} view */
export function measureOfView(view) {
  return Object.keys(MEASURES).find((by) => MEASURES[by].table === view);
}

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
  "methods-calls": "Calls, total and self",
  "methods-samples": "Samples, total and self",
  "methods-alloc": "Allocations by method",
  "methods-exceptions": "Exceptions by method",
};

/** @param {string} view */
export function viewTitle(view) {
  return VIEW_TITLES[view] ?? view;
}

/** @param {string} key of a column, such as self_ns */
export function keyInWords(key) {
  return key.replace(/_ns$/, " time").replaceAll("_", " ");
}
