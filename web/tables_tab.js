// The Tables tab: every view of a report, with the details of the selected row.
/** @import { Page, Table } from "./data.js" */
import { buttonRow, currentSearch, dropDown, exactSearch, searchBox } from "./controls.js";
import {
  findColumn,
  findTable,
  isComparison,
  isText,
  namingColumns,
  numbersOf,
  rowsOf,
  sumOf,
  textsOf,
  threadName,
} from "./data.js";
import { element, fill, nameElement } from "./dom.js";
import { formatCount } from "./format.js";
import { Grid } from "./grid.js";
import { leakPath } from "./leaks.js";
import { ALL_THREADS, changesTable, listedThreads, methodFigure, threadTable } from "./methods.js";
import { callersFor, neighbourGrids } from "./neighbours.js";
import { addressOf, adjust, placeSetting, setting } from "./state.js";
import { keyInWords, lookOf, measureOfView, MEASURES, viewTitle } from "./wording.js";

/** @param {Table} table */
function selectedRow(table) {
  const row = placeSetting("row", table.length);
  if (row >= 0 || !setting("method")) return row;
  const assemblies = textsOf(table, "assembly");
  return textsOf(table, "method").findIndex(
    (method, i) =>
      method === setting("method") &&
      (!assemblies[i] || !setting("assembly") || assemblies[i] === setting("assembly")),
  );
}

/**
 * @param {Page} page
 * @param {{table: Table, thread: number}} chosen
 * @param {number} row -1 for a method that has none in this table
 */
function rowDetails(page, { table, thread }, row) {
  const method = row < 0 ? setting("method") : textsOf(table, "method")[row];
  const assembly = row < 0 ? setting("assembly") : textsOf(table, "assembly")[row];
  const names = namingColumns(table).map((column) => String(column.cells[row]));
  const title = element("div.title", {}, nameElement(row < 0 ? method : names.join(" in ")));
  const path = row >= 0 && findColumn(table, "path") && leakPath(table, row);
  const callers = method ? callersFor(page, table.view) : undefined;
  if (!callers) return { content: [title, path], grids: [] };
  const by = callers.measure ?? "";
  const { title: graph, basis, absence } = MEASURES[by];
  const isOfAll = thread === ALL_THREADS;
  const threads = isOfAll ? "all threads" : threadName(page.runs[0], thread);
  const grids = neighbourGrids(callers, { method, assembly, thread }, table.view);
  if (grids.length === 0) {
    const words = `${absence}${isOfAll ? "" : ` of ${threads}`}, so its callers are not known.`;
    return { content: [title, element("p.empty", { id: "absent" }, words)], grids };
  }
  const search = exactSearch(method, assembly);
  const href = addressOf({ tab: "flame", by, thread: isOfAll ? undefined : thread, ...search });
  title.append(
    element("span.quiet", { id: "basis" }, `Callers and callees by ${basis}, in ${threads}`),
    element("a", { href }, `Find in the flame graph of ${graph.toLowerCase()}`),
  );
  return { content: [title, element("div.pair", {}, ...grids.map((grid) => grid.root))], grids };
}

/**
 * @param {Page} page
 * @param {Table} table
 */
function tableRemark(page, table) {
  if (isComparison(page) && !page.tables.includes(table))
    return `Each method over all its stacks, in ${MEASURES[table.measure ?? ""].heading_unit}. A total includes what the method calls.`;
  return [
    isComparison(page) &&
      `Compared by ${keyInWords(table.measure ?? "")}; rows that did not change are left out.`,
    table.length < table.full_length &&
      `The largest ${formatCount(table.length)} of ${formatCount(table.full_length)} rows; jitwick ${isComparison(page) ? "diff" : "report"} has them all.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * By column, the sum of the rows that were too small to keep, or did not change.
 * @param {Page} page
 * @param {Table} table
 */
function unlistedSums(page, table) {
  if (!page.tables.includes(table)) return {};
  const unchanged = isComparison(page) ? table.whole - (findColumn(table, "new")?.sum ?? 0) : 0;
  return Object.fromEntries(
    table.columns.map(({ key, sum }) => {
      const cut = typeof sum === "number" ? sum - sumOf(rowsOf(table), numbersOf(table, key)) : 0;
      return [key, cut + (key === "old" || key === "new" ? unchanged : 0)];
    }),
  );
}

/**
 * The table that the settings ask for, and the controls that ask for another.
 * @param {Page} page
 */
function chooseTable(page) {
  const changes = page.figures.filter(({ view, length }) => view === "methods" && length > 0);
  const tables = [...page.tables, ...changes.map(changesTable)];
  const whole = findTable(tables, setting("view")) ?? tables[0];
  const by = measureOfView(whole.view);
  const figure = by ? methodFigure(page, by) : undefined;
  const threads = figure ? listedThreads(figure) : [];
  const thread = threads.find((each) => String(each) === setting("thread")) ?? ALL_THREADS;
  const resets = { row: undefined, "sort-rows": undefined };
  /** @type {[string, string][]} */
  const options = threads.map((each) => [String(each), threadName(page.runs[0], each)]);
  const controls = [
    buttonRow({
      key: "view",
      label: "Table",
      options: tables.map(({ view }) => [view, viewTitle(view)]),
      chosen: whole.view,
      resets: { ...resets, method: undefined, assembly: undefined, thread: undefined },
    }),
    threads.length > 0 &&
      dropDown({
        key: "thread",
        label: "Thread",
        options: [["", "All threads"], ...options],
        chosen: String(thread),
        resets,
      }),
  ];
  const table = figure && thread !== ALL_THREADS ? threadTable(figure, thread) : whole;
  return { table, thread, controls };
}

/** @param {Page} page */
export function tablesTab(page) {
  const chosen = chooseTable(page);
  const { table, controls } = chosen;
  const box = searchBox("Filter: text or /regex/");
  const addsUp = isComparison(page) || !lookOf(table.view).moments;
  const grid = new Grid(table, {
    id: "rows",
    label: viewTitle(table.view),
    addsUp,
    unlisted: addsUp ? unlistedSums(page, table) : undefined,
    onSelect: (row) => adjust({ row, method: undefined, assembly: undefined }),
  });
  const searched = grid.columns.filter(isText);
  const details = element("section.details", { "aria-label": "The selected row" });
  const remark = tableRemark(page, table);
  const root = element(
    "div.tab",
    {},
    element("div.toolbar", {}, ...controls, element("span.gap"), box),
    remark && element("p.remark", {}, remark),
    table.length ? grid.root : element("p.empty", {}, "Nothing changed."),
    details,
  );
  let detailed = "";
  /** @type {{update: () => void}[]} */
  let neighbours = [];

  function update() {
    const matches = currentSearch(box);
    const row = selectedRow(table);
    const rows = rowsOf(table).filter(
      (each) => !matches || searched.some((column) => matches(String(column.cells[each]))),
    );
    details.hidden = row < 0 && !setting("method");
    const subject = JSON.stringify([row, setting("method"), setting("assembly")]);
    if (subject !== detailed) {
      const { content, grids } = rowDetails(page, chosen, row);
      fill(details, ...content);
      neighbours = grids;
      detailed = subject;
    }
    for (const each of neighbours) each.update();
    grid.show(rows, row);
  }
  return { root, update };
}
