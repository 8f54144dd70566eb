// The Heap tab: size by type over time, the types at one moment, and leaks.
/** @import { Page, Table } from "./data.js" */
import { seriesColour } from "./colours.js";
import { button, buttonRow, dropDown } from "./controls.js";
import {
  findColumn,
  findTable,
  groupRows,
  isComparison,
  numbersOf,
  rowsOf,
  sumOf,
  textsOf,
} from "./data.js";
import { element, fill, legendEntry } from "./dom.js";
import { formatBytes, formatCount, formatDuration } from "./format.js";
import { Grid } from "./grid.js";
import { HeapChart, MINOR_WORDS } from "./heap_chart.js";
import { leakList } from "./leaks.js";
import { adjust, go, placeSetting, setting } from "./state.js";
import { lookOf } from "./wording.js";

const CHARTED_TYPES = 7;

/**
 * The tables that can be charted, with the preferred one first.
 * @param {Page} page
 */
export function heapSources(page) {
  const sources = page.tables.flatMap((table) => {
    const { moments } = lookOf(table.view);
    return moments && table.length && !isComparison(page)
      ? [{ ...moments, view: table.view, table }]
      : [];
  });
  return sources.sort((a, b) => Number(b.is_preferred) - Number(a.is_preferred));
}

/**
 * The numbers of a process's snapshots or collections that are known to be minor.
 * @param {Page} page
 * @param {ReturnType<typeof heapSources>[number]} source
 * @param {number} pid
 */
function minorNumbers(page, { table, number_key: key }, pid) {
  const list = findColumn(table, "generation") ? table : findTable(page.figures, "pauses");
  if (!list) return new Set();
  const generations = findColumn(list, "generation")?.cells ?? [];
  const [pids, numbers] = ["pid", key].map((each) => numbersOf(list, each));
  const minors = rowsOf(list).filter((row) => pids[row] === pid && generations[row] === 0);
  return new Set(minors.map((row) => numbers[row]));
}

/**
 * The rows of each of a process's snapshots or collections, in the order of their numbers: times
 * start again in each part of a series.
 * @param {Page} page
 * @param {ReturnType<typeof heapSources>[number]} source
 * @param {number} pid
 */
function heapMoments(page, source, pid) {
  const { table, number_key: key, time_key: time } = source;
  const minors = minorNumbers(page, source, pid);
  const [pids, numbers, times] = ["pid", key, time].map((each) => numbersOf(table, each));
  const own = rowsOf(table).filter((row) => pids[row] === pid);
  return [...groupRows(own, (row) => `${numbers[row]} ${times[row]}`).values()]
    .map((rows) => ({
      rows,
      number: numbers[rows[0]],
      timeNs: times[rows[0]],
      isMinor: minors.has(numbers[rows[0]]),
    }))
    .sort((a, b) => a.number - b.number || a.timeNs - b.timeNs);
}

/**
 * The largest types and the rest, or else only the chosen one.
 * @param {Table} table
 * @param {ReturnType<typeof heapMoments>} moments
 * @param {string} chosen
 */
function stackTypes(table, moments, chosen) {
  const types = textsOf(table, "type");
  const bytes = numbersOf(table, "bytes");
  const all = moments.flatMap(({ rows }) => rows);
  const largest = [...groupRows(all, (row) => types[row])]
    .sort(([, a], [, b]) => sumOf(b, bytes) - sumOf(a, bytes))
    .slice(0, CHARTED_TYPES)
    .map(([type]) => type);
  const names = chosen ? [chosen] : largest;
  const series = names.map((name) => ({
    name,
    rank: largest.includes(name) ? largest.indexOf(name) : CHARTED_TYPES,
  }));
  if (!chosen) series.push({ name: "Other types", rank: -1 });
  const bars = moments.map(({ rows, ...moment }) => {
    const places = groupRows(rows, (row) => names.indexOf(types[row]));
    const amounts = series.map((_, i) => sumOf(places.get(i < names.length ? i : -1) ?? [], bytes));
    return { ...moment, bytes: amounts };
  });
  return { series, bars };
}

/**
 * @param {Page} page
 * @param {number} pid
 */
function leaksOfProcess(page, pid) {
  const leaks = page.tables.find(({ view }) => lookOf(view).lists_leaks);
  if (!leaks) return undefined;
  const pids = numbersOf(leaks, "pid");
  const rows = rowsOf(leaks).filter((row) => pids[row] === pid);
  return rows.length ? leakList(leaks, rows) : undefined;
}

/** @param {Page} page */
export function heapTab(page) {
  const sources = heapSources(page);
  const source = sources.find(({ view }) => view === setting("of")) ?? sources[0];
  const { table } = source;
  const pids = [...new Set(numbersOf(table, "pid"))];
  const pid = pids.find((each) => String(each) === setting("process")) ?? pids[0];
  const moments = heapMoments(page, source, pid);
  const types = textsOf(table, "type");
  const bytes = numbersOf(table, "bytes");
  const chart = new HeapChart(source.noun);
  const columns = table.columns.filter(({ key }) => key === "type" || /count|bytes/.test(key));
  const grid = new Grid(
    { ...table, is_grouped: false, columns, whole: 0 },
    { id: "types", label: "Types", addsUp: true, onSelect: (row) => adjust({ type: types[row] }) },
  );
  const leaks = leaksOfProcess(page, pid);
  const legend = element("div.legend");
  const heading = element("h2", { "aria-live": "polite" });
  const allTypes = button("all-types", "Show all types", () => go({ type: undefined }));
  const resets = { at: undefined };
  const toolbar = element(
    "div.toolbar",
    {},
    buttonRow({
      key: "of",
      label: "Source",
      options: sources.map(({ view, title }) => [view, title]),
      chosen: source.view,
      resets,
    }),
    pids.length > 1 &&
      dropDown({
        key: "process",
        label: "Process",
        options: pids.map((each) => [String(each), `Process ${each}`]),
        chosen: String(pid),
        resets,
      }),
    allTypes,
    moments.some(({ isMinor }) => isMinor) &&
      element("span.quiet", { id: "minor" }, `Pale bars are ${MINOR_WORDS}.`),
  );
  const remark =
    table.length < table.full_length &&
    `Sums leave out the smallest ${formatCount(table.full_length - table.length)} of ${formatCount(table.full_length)} rows.`;
  const sizes = element("div.sizes", {}, chart.surface.root, legend, heading, grid.root);
  const root = element(
    "div.tab.heap",
    {},
    toolbar,
    remark && element("p.remark", {}, remark),
    element("div.beside", {}, sizes, leaks?.root),
  );

  function update() {
    const type = setting("type");
    const place = placeSetting("at", moments.length);
    const selected = place < 0 ? moments.length - 1 : place;
    const { rows, number, timeNs, isMinor } = moments[selected];
    const { series, bars } = stackTypes(table, moments, type);
    chart.show(series, bars, selected);
    allTypes.hidden = !type;
    fill(legend, ...series.map(({ name, rank }) => legendEntry(name, seriesColour(rank))));
    const size = formatBytes(sumOf(rows, bytes));
    fill(
      heading,
      `${source.noun} ${number}, at ${formatDuration(timeNs)}: ${size}`,
      isMinor && `, ${MINOR_WORDS}`,
    );
    grid.show(rows, rows.find((row) => types[row] === type) ?? -1);
    leaks?.mark(type);
  }
  return { root, update };
}
