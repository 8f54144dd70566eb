// The Timeline tab: the chart, above a table of what is in it.
/** @import { Column, Page, Table } from "./data.js" */
/** @import { Span } from "./timeline_tracks.js" */
import { groupLegend, themeColour } from "./colours.js";
import { button, currentSearch, searchBox } from "./controls.js";
import { findTable, rowsOf } from "./data.js";
import { element, fill, legendEntry } from "./dom.js";
import { formatCount, formatDuration } from "./format.js";
import { Grid } from "./grid.js";
import { adjust, go, placeSetting } from "./state.js";
import { TimelineChart } from "./timeline_chart.js";
import { partsWithin, timelineTracks } from "./timeline_tracks.js";

const MOMENT_MARGIN_NS = 5e6;

/**
 * The columns that add up, with the part of each span that lies in a range. A pause can lie inside
 * a compile, so the two are kept apart, as they are in a report.
 * @param {Span[]} spans
 * @param {number} from
 * @param {number} to
 * @returns {Column[]}
 */
function rangeColumns(spans, from, to) {
  const parts = spans.map((span) => partsWithin(span, from, to));
  const isPause = spans.map(({ kind }) => kind === "pause");
  /** @type {(key: string, title: string, cells: (number | null)[]) => Column} */
  const column = (key, title, cells) => ({ key, title, type: "time", adds_up: true, cells });
  return [
    column(
      "self",
      "Self ms",
      parts.map(({ self }, row) => (isPause[row] ? null : self)),
    ),
    column(
      "pause",
      "Pause ms",
      parts.map(({ self }, row) => (isPause[row] ? self : null)),
    ),
    column(
      "profiler",
      "Profiler ms",
      parts.map(({ profiler }) => profiler || null),
    ),
  ];
}

/**
 * @param {Table} like
 * @param {Span[]} spans
 * @param {Column[]} amounts
 * @returns {Table}
 */
function spanTable(like, spans, amounts) {
  /** @type {Column[]} */
  const columns = [
    { key: "name", title: "In this range", type: "name", cells: spans.map(({ name }) => name) },
    { key: "start", title: "Start ms", type: "time", cells: spans.map(({ start }) => start) },
    ...amounts,
    {
      key: "total",
      title: "Whole length ms",
      type: "time",
      cells: spans.map(({ start, end, self }) => (self === null ? null : end - start)),
    },
    { key: "outcome", title: null, type: "text", cells: spans.map(({ kind }) => kind) },
    { key: "track", title: null, type: "text", cells: spans.map(({ track }) => track) },
  ];
  return { ...like, length: spans.length, columns, sort_key: "total", whole: 0 };
}

/** @param {Page} page */
export function timelineTab(page) {
  const compiles = /** @type {Table} */ (findTable(page.figures, "timeline"));
  const pauses = /** @type {Table} */ (findTable(page.figures, "pauses"));
  const tracks = timelineTracks(page);
  const spans = tracks.flatMap((track) => track.spans);
  const legend = element(
    "div.legend",
    {},
    ...groupLegend(compiles, "self_ns"),
    pauses.length > 0 && legendEntry("GC pause", themeColour("pause")),
    spans.some(({ profiler }) => profiler > 0) &&
      legendEntry("Added to a pause by the profiler", themeColour("profiler")),
    spans.some(({ kind }) => kind === "failed") && legendEntry("Failed", themeColour("match")),
  );
  /** @param {number} row */
  function zoomToSpan(row) {
    const { start, end } = spans[row];
    const margin = (end - start) / 4 || MOMENT_MARGIN_NS;
    go({ row, ...chart.bounded(start - margin, end + margin) });
  }
  const chart = new TimelineChart(tracks, (span) => zoomToSpan(spans.indexOf(span)));
  const amounts = rangeColumns(spans, -Infinity, Infinity);
  const table = spanTable(compiles, spans, amounts);
  const grid = new Grid(table, {
    id: "spans",
    label: "Compiles and pauses",
    addsUp: true,
    onSelect: (row) => adjust({ row }),
    onOpen: zoomToSpan,
  });
  const box = searchBox("Filter: text or /regex/");
  const range = element("output", { id: "range" });
  const zooms = element(
    "div.buttons",
    {},
    button("zoom-in", "Zoom in", () => chart.zoomBy(0.5)),
    button("zoom-out", "Zoom out", () => chart.zoomBy(2)),
    button("reset", "Show all", () => chart.showAll()),
  );
  const hint = element("span.quiet", {}, "Drag or Ctrl+scroll to zoom");
  /** @type {(cut: Table, noun: string) => HTMLElement | false} */
  const remark = (cut, noun) =>
    cut.length < cut.full_length &&
    element(
      "p.remark",
      {},
      `Of ${formatCount(cut.full_length)} ${noun}, these are the first ${formatCount(cut.length)}.`,
    );
  const root = element(
    "div.tab.timeline",
    {},
    element("div.toolbar", {}, zooms, range, hint, element("span.gap"), box),
    remark(compiles, "compiles"),
    remark(pauses, "pauses"),
    chart.surface.root,
    legend,
    grid.root,
  );

  function update() {
    const selected = placeSetting("row", spans.length);
    const matches = currentSearch(box);
    chart.show(spans[selected]);
    const { from, to } = chart;
    fill(range, `${formatDuration(to - from)}, from ${formatDuration(from)}`);
    rangeColumns(spans, from, to).forEach(({ cells }, i) => (amounts[i].cells = cells));
    const rows = rowsOf(table).filter(
      (row) =>
        spans[row].end >= from && spans[row].start <= to && (!matches || matches(spans[row].name)),
    );
    grid.show(rows, selected);
  }
  return { root, update };
}
