// What grew between snapshots, and the path that keeps it alive.
/** @import { Table } from "./data.js" */
import { findColumn, numbersOf, textsOf } from "./data.js";
import { element, nameElement } from "./dom.js";
import { formatBytes, formatChange, formatCount, formatCounted } from "./format.js";
import { addressOf, go } from "./state.js";

const MOST_LEAK_CARDS = 30;

/**
 * @param {Table} leaks
 * @param {number} row
 */
export function leakPath(leaks, row) {
  const steps = /** @type {string[]} */ (findColumn(leaks, "path")?.cells[row] ?? []);
  const items = steps.map((step) => element("li", {}, nameElement(step)));
  return element("ol.path", { "aria-label": "The path from its root" }, ...items);
}

/**
 * @param {Table} leaks
 * @param {number[]} rows
 */
export function leakList(leaks, rows) {
  const types = textsOf(leaks, "type");
  const [objects, held, steadiness] = [
    "growth_count",
    "held_growth_bytes",
    "steadiness_percent",
  ].map((key) => numbersOf(leaks, key));
  const cards = rows.slice(0, MOST_LEAK_CARDS).map((row) => {
    const choose = element("button", { type: "button" }, nameElement(types[row]));
    choose.addEventListener("click", () => go({ type: types[row] }));
    const growth = formatChange(objects[row], (count) => formatCounted(count, "object"));
    return element(
      "article.leak",
      {},
      element("h3", {}, choose, element("span.grew", {}, formatChange(held[row], formatBytes))),
      element("p.quiet", {}, `${growth}, ${steadiness[row]}% steady`),
      leakPath(leaks, row),
    );
  });
  const all = addressOf({ tab: "tables", view: leaks.view });
  const root = element(
    "aside.leaks",
    { "aria-label": "Possible leaks" },
    element("h2", {}, "Possible leaks, with what they hold"),
    ...cards,
    element("a", { href: all }, `All ${formatCount(leaks.length)} as a table`),
  );
  /** @param {string} type */
  const mark = (type) =>
    cards.forEach((card, i) => card.setAttribute("aria-current", String(types[rows[i]] === type)));
  return { root, mark };
}
