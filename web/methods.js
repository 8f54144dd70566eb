// Lists of methods with the numbers of the flame graphs: of one thread, or of two runs.
/** @import { Column, Page, Table } from "./data.js" */
import { findColumn, findTable, isComparison, numbersOf, rowsOf, sumOf, textsOf } from "./data.js";
import { changesView, MEASURES } from "./wording.js";

/** In place of a thread's number. */
export const ALL_THREADS = -1;

/**
 * Each method, for one measure. Unless runs are compared, its callers are under it.
 * @param {Page} page
 * @param {string} [by] the first that was recorded, if it is not given
 */
export function methodFigure(page, by) {
  return findTable(page.figures, isComparison(page) ? "methods" : "callers", by);
}

/**
 * @param {Table} figure
 * @returns {number[]}
 */
function threadOfEachRow(figure) {
  const cells = findColumn(figure, "thread")?.cells ?? Array(figure.length).fill(null);
  return cells.map((thread) => (thread === null ? ALL_THREADS : Number(thread)));
}

/**
 * The threads that have rows of their own, busiest first. An only thread has none.
 * @param {Table} figure
 */
export function listedThreads(figure) {
  return [...new Set(threadOfEachRow(figure))].filter((thread) => thread !== ALL_THREADS);
}

/**
 * @param {Table} figure
 * @param {number} thread
 */
export function rowsOfThread(figure, thread) {
  const threads = threadOfEachRow(figure);
  const rows = rowsOf(figure).filter((row) => threads[row] === thread);
  return {
    methods: rows.filter((row) => figure.parents[row] < 0),
    callers: rows.filter((row) => figure.parents[row] >= 0),
  };
}

/**
 * @param {Table} figure
 * @param {string} key
 * @param {string} title
 * @param {(number | null)[]} cells
 * @returns {Column}
 */
export function amountColumn(figure, key, title, cells) {
  return {
    key,
    title,
    type: MEASURES[figure.measure ?? ""].unit === "time" ? "time" : "count",
    cells,
  };
}

/**
 * @param {Table} figure
 * @param {number[]} rows
 * @returns {Column}
 */
export function callsColumn(figure, rows) {
  const calls = numbersOf(figure, "calls");
  const cells = rows.map((row) => calls[row]);
  return { key: "calls", title: "Calls", type: "count", hide_if_zero: true, adds_up: true, cells };
}

/**
 * @param {Table} figure
 * @param {number} thread
 * @returns {Table}
 */
export function threadTable(figure, thread) {
  const measure = MEASURES[figure.measure ?? ""];
  const rows = rowsOfThread(figure, thread).methods;
  /** @type {<Cell>(cells: Cell[]) => Cell[]} */
  const pick = (cells) => rows.map((row) => cells[row]);
  const [selves, totals] = ["self", "total"].map((key) => numbersOf(figure, key));
  /** @type {Column[]} */
  const columns = [
    { key: "method", title: "Method", type: "name", cells: pick(textsOf(figure, "method")) },
    callsColumn(figure, rows),
    {
      ...amountColumn(figure, "self", `Self ${measure.heading_unit}`, pick(selves)),
      adds_up: true,
    },
    amountColumn(figure, "total", `Total ${measure.heading_unit}`, pick(totals)),
    { key: "assembly", title: null, type: "text", cells: pick(textsOf(figure, "assembly")) },
  ];
  const sizes = { length: rows.length, full_length: rows.length, whole: sumOf(rows, selves) };
  return { ...figure, ...sizes, view: measure.view, columns, sort_key: "self", share_key: "self" };
}

/**
 * @param {Table} figure of a comparison
 * @returns {Table}
 */
export function changesTable(figure) {
  const by = figure.measure ?? "";
  const unit = MEASURES[by].unit === "time" ? " ms" : "";
  const amounts = ["total", "self"].flatMap((key) => {
    const [before, after] = [`old_${key}`, key].map((each) => numbersOf(figure, each));
    const changes = after.map((amount, row) => amount - before[row]);
    return [
      amountColumn(figure, `old_${key}`, `Old ${key}${unit}`, before),
      amountColumn(figure, key, `New ${key}${unit}`, after),
      { ...amountColumn(figure, `${key}_change`, `Change in ${key}`, changes), is_signed: true },
    ].map((column) => ({ ...column, adds_up: key === "self" }));
  });
  const columns = [figure.columns[0], ...amounts];
  return { ...figure, view: changesView(by), columns, sort_key: "total_change" };
}
