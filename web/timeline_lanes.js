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
 * @property {number | null} self null if only its moment was recorded
 * @property {number} depth
 *
 * @typedef {{name: string, spans: Span[], depth: number}} Lane
 */

/** @param {Page} page */
export function hasTimeline(page) {
  const tables = [findTable(page.figures, "timeline"), findTable(page.figures, "pauses")];
  return !isComparison(page) && tables.some((table) => table?.length);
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
  const table = findTable(page.figures, "pauses");
  if (!table) return [];
  const keys = ["pid", "collection", "start_ns", "pause_ns"];
  const [pids, numbers, starts, pauses] = keys.map((key) => numbersOf(table, key));
  const kinds = textsOf(table, "kind");
  const byProcess = groupRows(rowsOf(table), (row) => pids[row]);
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
  // The JVM and a .mlpd tell of a compile when it is over, and not which thread did it.
  const isTimed = findColumn(table, "total_ns")?.cells.map((length) => length !== null) ?? [];
  const byThread = groupRows(rowsOf(table), (row) => (isTimed[row] ? threads[row] : -1));
  return [...byThread].map(([thread, rows]) =>
    makeLane(
      thread < 0 ? "Compiles, of unknown length" : threadName(page.runs[0], thread),
      rows.map((row) => ({
        name: names[row],
        kind: outcomes[row],
        group: groups[row],
        start: starts[row],
        end: starts[row] + totals[row],
        self: isTimed[row] ? selves[row] : null,
      })),
    ),
  );
}

/** @param {Page} page */
export function timelineLanes(page) {
  return [...pauseLanes(page), ...compileLanes(page)];
}
