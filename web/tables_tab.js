// The Tables tab: every view of a report, with the details of the selected row.
/** @import { Page, Table } from "./data.js" */
import { buttonRow, currentSearch, searchBox } from "./controls.js";
import {
  findColumn,
  findTable,
  isComparison,
  isText,
  namingColumns,
  rowsOf,
  textsOf,
} from "./data.js";
import { element, fill, nameElement } from "./dom.js";
import { formatCount } from "./format.js";
import { Grid } from "./grid.js";
import { leakPath } from "./leaks.js";
import { callersFor, neighbourGrids } from "./neighbours.js";
import { addressOf, adjust, placeSetting, setting } from "./state.js";
import { keyInWords, MEASURES, viewTitle } from "./wording.js";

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
 * @param {Table} table
 * @param {number} row -1 for a method that has none in this table
 */
function rowDetails(page, table, row) {
  const method = row < 0 ? setting("method") : textsOf(table, "method")[row];
  const assembly = row < 0 ? setting("assembly") : textsOf(table, "assembly")[row];
  const callers = method ? callersFor(page, table.view) : undefined;
  const grids = callers ? neighbourGrids(callers, method, assembly) : [];
  const names = namingColumns(table).map((column) => String(column.cells[row]));
  const by = callers?.measure ?? undefined;
  const flame = addressOf({ tab: "flame", by, find: method });
  const content = [
    element(
      "div.title",
      {},
      nameElement(row < 0 ? method : names.join(" in ")),
      by &&
        element(
          "a",
          { href: flame },
          `Find in the flame graph of ${MEASURES[by].title.toLowerCase()}`,
        ),
    ),
    row >= 0 && findColumn(table, "path") && leakPath(table, row),
    callers && element("div.pair", {}, ...grids.map((grid) => grid.root)),
  ];
  return { content, grids };
}

/**
 * @param {Page} page
 * @param {Table} table
 */
function tableRemark(page, table) {
  return [
    isComparison(page) &&
      `Compared by ${keyInWords(table.measure ?? "")}; rows that did not change are left out.`,
    table.length < table.full_length &&
      `The largest ${formatCount(table.length)} of ${formatCount(table.full_length)} rows; jitwick ${isComparison(page) ? "diff" : "report"} has them all.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Page} page */
export function tablesTab(page) {
  const table = findTable(page.tables, setting("view")) ?? page.tables[0];
  const views = buttonRow({
    key: "view",
    label: "Table",
    options: page.tables.map(({ view }) => [view, viewTitle(view)]),
    chosen: table.view,
    resets: { row: undefined, method: undefined, assembly: undefined, "sort-rows": undefined },
  });
  const box = searchBox("Filter: text or /regex/");
  const grid = new Grid(table, {
    id: "rows",
    label: viewTitle(table.view),
    addsUp: isComparison(page) || !["live", "heap"].includes(table.view),
    onSelect: (row) => adjust({ row, method: undefined, assembly: undefined }),
  });
  const searched = grid.columns.filter(isText);
  const details = element("section.details", { "aria-label": "The selected row" });
  const remark = tableRemark(page, table);
  const root = element(
    "div.tab",
    {},
    element("div.toolbar", {}, views, element("span.gap"), box),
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
      const { content, grids } = rowDetails(page, table, row);
      fill(details, ...content);
      neighbours = grids;
      detailed = subject;
    }
    for (const each of neighbours) each.update();
    grid.show(rows, row);
  }
  return { root, update };
}
