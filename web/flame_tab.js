// The Flame graph tab: chooses a graph, searches it, and says what its frames stand for.
/** @import { Page, Table } from "./data.js" */
import { changeColour, groupColour, groupLegend } from "./colours.js";
import { button, buttonRow, currentSearch, dropDown, searchBox } from "./controls.js";
import { findTable, isComparison, numbersOf, rowsOf, sumOf, textsOf, threadName } from "./data.js";
import { element, fill, legendEntry, nameElement } from "./dom.js";
import { FlameGraph } from "./flame_graph.js";
import { FlameTree } from "./flame_tree.js";
import { formatChange, formatCounted, formatShare } from "./format.js";
import { addressOf, placeSetting, setting } from "./state.js";
import { MEASURES } from "./wording.js";

const UNZOOMED = { zoom: undefined, frame: undefined };

/** @param {Page} page */
export function flameMeasures(page) {
  return Object.keys(MEASURES).filter((by) => findTable(page.figures, "flame", by)?.length);
}

/**
 * @param {Page} page
 * @param {string} by
 * @returns {[string, string][]}
 */
function threadOptions(page, by) {
  const table = findTable(page.figures, "flame-by-thread", by);
  if (!table) return [];
  const threads = numbersOf(table, "thread");
  const totals = numbersOf(table, "total");
  const rows = rowsOf(table).filter((row) => table.parents[row] < 0);
  /** @type {(row: number) => [string, string]} */
  const option = (row) => [
    String(threads[row]),
    `${threadName(page.runs[0], threads[row])} · ${MEASURES[by].format(totals[row])}`,
  ];
  const each = rows.sort((a, b) => totals[b] - totals[a]).map(option);
  return [["", "All threads, merged"], ["each", "All threads, side by side"], ...each];
}

/**
 * The graph that the settings ask for, and the controls that ask for another.
 * @param {Page} page
 */
function chooseFlame(page) {
  const measures = flameMeasures(page);
  const by = measures.includes(setting("by")) ? setting("by") : measures[0];
  const threads = threadOptions(page, by);
  const thread = threads.some(([value]) => value === setting("thread")) ? setting("thread") : "";
  const isInverted = setting("order") === "inverted";
  const isAsWideAsOld = isComparison(page) && setting("widths") === "old";
  const view = `flame${thread ? "-by-thread" : ""}${isInverted ? "-inverted" : ""}`;
  const table = /** @type {Table} */ (findTable(page.figures, view, by));
  const only = /^\d+$/.test(thread) ? Number(thread) : -1;
  const controls = [
    buttonRow({
      key: "by",
      label: "Weighed by",
      options: measures.map((measure) => [measure, MEASURES[measure].title]),
      chosen: by,
      resets: UNZOOMED,
    }),
    buttonRow({
      key: "order",
      label: "Order",
      options: [
        ["down", "Top down"],
        ["inverted", "Inverted"],
      ],
      chosen: isInverted ? "inverted" : "down",
      resets: UNZOOMED,
    }),
    isComparison(page)
      ? buttonRow({
          key: "widths",
          label: "Widths",
          options: [
            ["new", "New widths"],
            ["old", "Old widths"],
          ],
          chosen: isAsWideAsOld ? "old" : "new",
        })
      : dropDown({
          key: "thread",
          label: "Thread",
          options: threads,
          chosen: thread,
          resets: UNZOOMED,
        }),
  ];
  const tree = new FlameTree(table, page.runs[0], { thread: only, isAsWideAsOld });
  return { by, tree, controls, hasAllThreads: only < 0 };
}

/**
 * @param {Page} page
 * @param {string} by
 * @param {FlameTree} tree
 * @param {number} frame
 */
function frameFacts(page, by, tree, frame) {
  const { format } = MEASURES[by];
  const [total, old] = [tree.totals[frame], tree.oldTotals[frame]];
  const percent = old ? formatChange(total - old, (change) => formatShare(change, old)) : "new";
  const facts = isComparison(page)
    ? [`${format(old)} → ${format(total)}`, `${formatChange(total - old, format)} (${percent})`]
    : [
        `${format(total)} (${formatShare(total, tree.totals[tree.root])})`,
        tree.selves[frame] && `${format(tree.selves[frame])} by itself`,
        tree.calls[frame] && formatCounted(tree.calls[frame], "call"),
      ];
  const merged = tree.mergedCounts[frame];
  const group = !isComparison(page) && tree.groups[frame];
  return [...facts, merged && formatCounted(merged, "frame"), group].filter(Boolean).join(" · ");
}

/**
 * Merged frames hide matches from the graph, but the totals of methods include them.
 * @param {Table} callers
 * @param {(text: string) => boolean} matches
 */
function searchMethods(callers, matches) {
  const names = textsOf(callers, "method");
  const rows = rowsOf(callers).filter((row) => callers.parents[row] < 0 && matches(names[row]));
  const totals = numbersOf(callers, callers.sort_key);
  const selves = numbersOf(callers, callers.sort_key.replace("total", "self"));
  const amount = rows.reduce((most, row) => Math.max(most, totals[row]), sumOf(rows, selves));
  return { amount, isExact: rows.length <= 1 };
}

/**
 * @param {ReturnType<FlameTree["search"]>} found
 * @param {ReturnType<typeof searchMethods> | undefined} listed
 * @param {number} whole
 * @param {string} by
 */
function matchedShare(found, listed, whole, by) {
  const exact = found.isExact ? found : listed?.isExact ? listed : undefined;
  const amount = Math.min(exact?.amount ?? Math.max(found.amount, listed?.amount ?? 0), whole);
  const share = `${formatShare(amount, whole)} (${MEASURES[by].format(amount)})`;
  return `Matched: ${exact ? "" : "at least "}${share}`;
}

/**
 * @param {Page} page
 * @param {string} by
 */
function flameLegend(page, by) {
  if (!isComparison(page))
    return groupLegend(/** @type {Table} */ (findTable(page.figures, "flame", by)), "total");
  return [
    legendEntry("Gone", changeColour(2, 0)),
    legendEntry("Halved", changeColour(2, 1)),
    legendEntry("The same", changeColour(1, 1)),
    legendEntry("Doubled", changeColour(1, 2)),
    legendEntry("New", changeColour(0, 2)),
  ];
}

/** @param {Page} page */
export function flameTab(page) {
  const { by, tree, controls, hasAllThreads } = chooseFlame(page);
  const whole = tree.widths[tree.root];
  const legend = flameLegend(page, by);
  const graph = new FlameGraph(
    tree,
    (frame) =>
      isComparison(page)
        ? changeColour(tree.oldTotals[frame], tree.totals[frame])
        : groupColour(tree.groups[frame]),
    (frame) => [
      nameElement(tree.names[frame]),
      element("p", {}, frameFacts(page, by, tree, frame)),
    ],
  );
  const callers = hasAllThreads ? findTable(page.figures, "callers", by) : undefined;
  const box = searchBox("Search: text or /regex/");
  const matched = element("output", { id: "matched" });
  const reset = button("reset", "Reset zoom", () => graph.zoomTo(tree.root));
  const status = element("div.title", { id: "frame", "aria-live": "polite" });
  const merged =
    tree.mergedFrames.length > 0 &&
    `Tiny frames are merged: ${formatShare(sumOf(tree.mergedFrames, tree.widths), whole)} of the width ends in them.`;
  const root = element(
    "div.tab",
    {},
    element("div.toolbar", {}, ...controls, reset, element("span.gap"), matched, box),
    graph.surface.root,
    status,
    element(
      "div.legend",
      {},
      ...legend,
      element("span.gap"),
      merged && element("span", { id: "merged" }, merged),
    ),
  );

  /**
   * @param {string} key
   * @param {number} otherwise
   */
  function frameSetting(key, otherwise) {
    const frame = placeSetting(key, tree.depths.length);
    return tree.depths[frame] >= 0 ? frame : otherwise;
  }

  /** @param {number} frame */
  function tableLink(frame) {
    const view = MEASURES[by].table;
    const href = addressOf({ tab: "tables", view, method: tree.names[frame] });
    const words = isComparison(page) ? "Show in the table" : "Callers and callees";
    return tree.isMethod[frame] && findTable(page.tables, view) && element("a", { href }, words);
  }

  function update() {
    const zoomed = frameSetting("zoom", tree.root);
    const selected = frameSetting("frame", zoomed);
    const matches = currentSearch(box);
    const found = matches && tree.search(matches);
    const listed = matches && callers && searchMethods(callers, matches);
    fill(matched, box.validationMessage || (found && matchedShare(found, listed, whole, by)));
    reset.hidden = zoomed === tree.root;
    const facts = element("span.quiet", {}, frameFacts(page, by, tree, selected));
    fill(status, nameElement(tree.names[selected]), facts, tableLink(selected));
    graph.show(zoomed, selected, found?.isMatch);
  }
  return { root, update };
}
