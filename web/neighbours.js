// The callers and the callees of one method.
/** @import { Page, Table } from "./data.js" */
import { findTable, isText, rowsOf, textsOf } from "./data.js";
import { element } from "./dom.js";
import { Grid } from "./grid.js";
import { go } from "./state.js";
import { MEASURES } from "./wording.js";

/**
 * The callers that suit a view: by its own measure, or else by the first that was recorded.
 * @param {Page} page
 * @param {string} view
 */
export function callersFor(page, view) {
  const measure = Object.keys(MEASURES).find((key) => MEASURES[key].table === view);
  return findTable(page.figures, "callers", measure);
}

/**
 * @param {Table} callers
 * @param {string} title
 * @param {number[]} edges rows under a method, each for one of its callers
 * @param {(edge: number) => number} namedBy
 */
function neighbourGrid(callers, title, edges, namedBy) {
  const columns = callers.columns.map((column) => ({
    ...column,
    title: column.key === "method" ? title : column.title,
    cells: edges.map((edge) => column.cells[isText(column) ? namedBy(edge) : edge]),
  }));
  const table = { ...callers, length: edges.length, columns };
  if (edges.length === 0)
    return { root: element("p.empty", {}, `No ${title.toLowerCase()}s`), update() {} };
  const grid = new Grid(
    { ...table, columns: columns.filter((column) => column.key !== "assembly") },
    {
      id: `${title.toLowerCase()}s`,
      label: `${title}s`,
      onOpen: (row) =>
        go({
          method: textsOf(table, "method")[row],
          assembly: textsOf(table, "assembly")[row],
          row: undefined,
        }),
    },
  );
  return { root: grid.root, update: () => grid.show(rowsOf(table)) };
}

/**
 * @param {Table} callers
 * @param {string} method
 * @param {string} assembly empty for any
 */
export function neighbourGrids(callers, method, assembly) {
  const methods = textsOf(callers, "method");
  const assemblies = textsOf(callers, "assembly");
  /** @param {number} row */
  const isIt = (row) =>
    methods[row] === method && (!assembly || !assemblies[row] || assemblies[row] === assembly);
  /** @param {number} edge */
  const callee = (edge) => callers.parents[edge];
  const edges = rowsOf(callers).filter((row) => callee(row) >= 0);
  const inward = edges.filter((edge) => isIt(callee(edge)));
  return [
    neighbourGrid(callers, "Caller", inward, (edge) => edge),
    neighbourGrid(callers, "Callee", edges.filter(isIt), callee),
  ];
}
