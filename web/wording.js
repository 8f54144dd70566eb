// What views and measures are called. Each view's row in src/analyze/views says so, in the page's data.
/** @import { Looks, Measure, ViewLook } from "./data.js" */
import { formatBytes, formatCounted, formatDuration } from "./format.js";

/**
 * What flame graphs can be weighed by, in the order in which they are offered.
 * @type {Record<string, Measure & {format: (amount: number) => string}>}
 */
export const MEASURES = {};

/** @type {Record<string, ViewLook>} */
const VIEW_LOOKS = {};

/** @param {Measure} measure */
function formatterOf({ unit, noun }) {
  if (unit === "time") return formatDuration;
  if (unit === "bytes") return formatBytes;
  return (/** @type {number} */ count) => formatCounted(count, noun ?? "");
}

/**
 * The name of the table that compares each method in two runs.
 * @param {string} by
 */
export function changesView(by) {
  return `methods-${by}`;
}

/**
 * This must be called before anything else here is used.
 * @param {Looks} looks
 */
export function learnLooks(looks) {
  Object.assign(VIEW_LOOKS, looks.views);
  for (const [by, measure] of Object.entries(looks.measures)) {
    MEASURES[by] = { ...measure, format: formatterOf(measure) };
    VIEW_LOOKS[changesView(by)] = { title: measure.changes_title };
  }
}

/** @param {string} view */
export function lookOf(view) {
  return VIEW_LOOKS[view];
}

/** @param {string} view */
export function measureOfView(view) {
  return Object.keys(MEASURES).find((by) => MEASURES[by].view === view);
}

/** @param {string} view */
export function viewTitle(view) {
  return lookOf(view).title;
}

/** @param {string} key of a column, such as self_ns */
export function keyInWords(key) {
  return key.replace(/_ns$/, " time").replaceAll("_", " ");
}
