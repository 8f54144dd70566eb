// Compiles and pauses as spans of time: a lane for each thread, and for each process's collector.
/** @import { Page, Table } from "./data.js" */
import { groupsOf } from "./colours.js";
import {
  findColumn,
  findTable,
  groupRows,
  isComparison,
  numbersOf,
  rowsOf,
  textsOf,
  threadName,
} from "./data.js";

/**
 * @typedef {object} Span
 * @property {string} name
 * @property {string} lane
 * @property {string} kind "pause", or how a compile ended
 * @property {string} group
 * @property {number} start
 * @property {number} end
 * @property {number} self
 * @property {number} depth
 *
 * @typedef {{name: string, spans: Span[], depth: number}} Lane
 */

/**
 * Some formats say what was compiled, but not when.
 * @param {Table | undefined} table
 * @param {string} lengthKey
 */
function timedRows(table, lengthKey) {
  if (!table) return [];
  const [starts, lengths] = ["start_ns", lengthKey].map((key) => findColumn(table, key)?.cells);
  return rowsOf(table).filter((row) => starts?.[row] !== null && lengths?.[row] !== null);
}

/** @param {Page} page */
export function hasTimeline(page) {
  const compiles = timedRows(findTable(page.figures, "timeline"), "total_ns");
  const pauses = timedRows(findTable(page.tables, "gc"), "pause_ns");
  return !isComparison(page) && compiles.length + pauses.length > 0;
}

/**
 * Puts each span under those that it lies within.
 * @param {string} name
 * @param {Omit<Span, "lane" | "depth">[]} given
 * @returns {Lane}
 */
function makeLane(name, given) {
  /** @type {number[]} */
  const openEnds = [];
  const spans = given
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .map((span) => {
      while (openEnds.length && openEnds[openEnds.length - 1] <= span.start) openEnds.pop();
      return { ...span, lane: name, depth: openEnds.push(span.end) - 1 };
    });
  return { name, spans, depth: spans.reduce((most, span) => Math.max(most, span.depth + 1), 1) };
}

/** @param {Page} page */
function pauseLanes(page) {
  const table = findTable(page.tables, "gc");
  if (!table) return [];
  const keys = ["pid", "collection", "start_ns", "pause_ns"];
  const [pids, numbers, starts, pauses] = keys.map((key) => numbersOf(table, key));
  const kinds = textsOf(table, "kind");
  const byProcess = groupRows(timedRows(table, "pause_ns"), (row) => pids[row]);
  return [...byProcess].map(([pid, rows]) =>
    makeLane(
      `GC pauses${page.runs[0].processes.length > 1 ? ` (process ${pid})` : ""}`,
      rows.map((row) => ({
        name: `Collection ${numbers[row]}: ${kinds[row]}`,
        kind: "pause",
        group: "",
        start: starts[row],
        end: starts[row] + pauses[row],
        self: pauses[row],
      })),
    ),
  );
}

/** @param {Page} page */
function compileLanes(page) {
  const table = findTable(page.figures, "timeline");
  if (!table) return [];
  const keys = ["thread", "start_ns", "total_ns", "self_ns"];
  const [threads, starts, totals, selves] = keys.map((key) => numbersOf(table, key));
  const [names, outcomes] = ["method", "outcome"].map((key) => textsOf(table, key));
  const groups = groupsOf(table);
  const byThread = groupRows(timedRows(table, "total_ns"), (row) => threads[row]);
  return [...byThread].map(([thread, rows]) =>
    makeLane(
      threadName(page.runs[0], thread),
      rows.map((row) => ({
        name: names[row],
        kind: outcomes[row],
        group: groups[row],
        start: starts[row],
        end: starts[row] + totals[row],
        self: selves[row],
      })),
    ),
  );
}

/** @param {Page} page */
export function timelineLanes(page) {
  return [...pauseLanes(page), ...compileLanes(page)];
}
