// A sortable table that has elements only for the rows in sight.
/** @import { Cell, Column, Table } from "./data.js" */
import { button } from "./controls.js";
import { findColumn, isAmount, isText, numbersOf, sumOf } from "./data.js";
import { element, fill, onKeys } from "./dom.js";
import { formatCell, formatCounted, formatShare, namespaceOf } from "./format.js";
import { go, setting } from "./state.js";

const ROW_HEIGHT = 26;
const SPARE_ROWS = 4;
const SHARE_DIGITS = 8;
/** @type {Record<string, string>} */
const OTHER_TITLES = {
  assembly: "Assembly or package",
  inexact: "Not exact",
  renamed_from: "Taken to be the old",
  command: "Command",
  outcome: "Kind",
  track: "Track",
};

/** @param {Column} column */
export function columnTitle(column) {
  return column.title ?? OTHER_TITLES[column.key];
}

/** @param {Column} column */
function isWords(column) {
  return isText(column) || column.type === "path";
}

/**
 * The columns to show: the names first, and none that says nothing.
 * @param {Table} table
 */
export function shownColumns(table) {
  const shown = table.columns.filter(
    (column) =>
      columnTitle(column) &&
      column.cells.some((cell) =>
        column.hide_if_same
          ? cell !== column.cells[0]
          : cell || (cell === 0 && !column.hide_if_zero),
      ),
  );
  /** @param {Column} column */
  const leads = (column) => Number(isText(column) && column.title !== null);
  return shown.sort((a, b) => leads(b) - leads(a));
}

/**
 * @param {Cell} a
 * @param {Cell} b
 */
function compareCells(a, b) {
  return a === b ? 0 : a === null || (b !== null && a < b) ? -1 : 1;
}

export class Grid {
  /** @type {number[]} */
  #rows = [];
  #selected = -1;
  #mustRevealSelection = false;
  #head = element("div.row.head", { role: "row" });
  #body = element("div.body", { role: "rowgroup" });
  #foot = element("div.row.foot", { role: "row" });

  /**
   * @param {Table} table
   * @param {object} options
   * @param {string} options.id also the setting that holds the order, after "sort-"
   * @param {string} options.label
   * @param {(row: number) => void} [options.onSelect]
   * @param {(row: number) => void} [options.onOpen] for a click or Enter
   * @param {boolean} [options.addsUp] whether sums of its rows mean something
   * @param {Record<string, number>} [options.unlisted] by column, the sum of rows that it lacks
   */
  constructor(table, options) {
    this.table = table;
    this.options = options;
    this.columns = shownColumns(table);
    const attributes = { id: options.id, role: "grid", tabindex: 0, "aria-label": options.label };
    this.root = element("div.grid", attributes, this.#head, this.#body, this.#foot);
    this.root.style.setProperty("--row-height", `${ROW_HEIGHT}px`);
    this.root.style.setProperty("--columns", this.columns.map((c) => this.#track(c)).join(" "));
    fill(this.#head, ...this.columns.map((column) => this.#heading(column)));
    this.root.addEventListener("scroll", () => this.#drawRows());
    new ResizeObserver(() => {
      this.#mustRevealSelection = true;
      this.#drawRows();
    }).observe(this.root);
    const page = () => Math.floor(this.root.clientHeight / ROW_HEIGHT) - 2;
    onKeys(this.root, {
      ArrowDown: () => this.#step(1),
      ArrowUp: () => this.#step(-1),
      PageDown: () => this.#step(page()),
      PageUp: () => this.#step(-page()),
      Home: () => this.#step(-Infinity),
      End: () => this.#step(Infinity),
      Enter: () => this.#selected >= 0 && options.onOpen?.(this.#selected),
    });
  }

  /**
   * @param {number[]} rows
   * @param {number} [selected]
   */
  show(rows, selected = this.#selected) {
    const { column, isDescending } = this.#order();
    const direction = isDescending ? -1 : 1;
    const sorted = column
      ? [...rows].sort((a, b) => direction * compareCells(column.cells[a], column.cells[b]))
      : rows;
    if (sorted.length !== this.#rows.length || sorted[0] !== this.#rows[0]) this.root.scrollTop = 0;
    this.#rows = sorted;
    this.columns.forEach((each, i) => {
      const order = isDescending ? "descending" : "ascending";
      this.#head.children[i].setAttribute("aria-sort", each === column ? order : "none");
    });
    this.root.setAttribute("aria-rowcount", String(rows.length + 2));
    this.#body.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.#drawSums();
    this.#select(selected);
  }

  /** With no column, rows stay in the order that they were given in. */
  #order() {
    const typed = setting(`sort-${this.options.id}`);
    const column = findColumn(this.table, typed.replace(/^-/, ""));
    if (column) return { column, isDescending: typed.startsWith("-") };
    const usual = this.table.is_grouped ? undefined : findColumn(this.table, this.table.sort_key);
    return { column: usual, isDescending: usual !== undefined && isAmount(usual) };
  }

  /** @param {Column} column */
  #hasShare(column) {
    return column.key === this.table.share_key && this.table.whole > 0 && isAmount(column);
  }

  /** @param {Column} column */
  #track(column) {
    if (isWords(column)) return column.title ? "minmax(11em, 4fr)" : "minmax(12em, 1fr)";
    const listed = column.cells.reduce((all, cell) => Number(all) + Math.abs(Number(cell)), 0);
    const sum = Number(listed) + Math.abs(this.options.unlisted?.[column.key] ?? 0);
    const digits = formatCell(column, sum).length + (this.#hasShare(column) ? SHARE_DIGITS : 0);
    return `${Math.max(digits, columnTitle(column).length + 1) + 3}ch`;
  }

  /** @param {Column} column */
  #heading(column) {
    const sort = button(`${this.options.id}-by-${column.key}`, columnTitle(column), () => {
      const now = this.#order();
      const isDescending = now.column === column ? !now.isDescending : !isWords(column);
      go({ [`sort-${this.options.id}`]: (isDescending ? "-" : "") + column.key });
    });
    sort.addEventListener("keydown", (event) => event.key === "Enter" && event.stopPropagation());
    return element(isWords(column) ? "div" : "div.number", { role: "columnheader" }, sort);
  }

  /**
   * @param {Column} column
   * @param {Cell} cell
   */
  #cell(column, cell) {
    const text = formatCell(column, cell);
    if (isWords(column)) {
      const attributes = { role: "gridcell", title: text };
      if (!column.title) return element("div.quiet", attributes, text);
      const namespace = text.endsWith(")") ? namespaceOf(text) : "";
      const rest = element("span", {}, text.slice(namespace.length));
      return element(
        "div.name",
        attributes,
        namespace && element("span.namespace", {}, namespace),
        rest,
      );
    }
    const isChange = (column.is_signed || column.type === "percent") && cell;
    const tone = isChange ? (Number(cell) > 0 ? "grew" : "shrank") : "";
    const made = element(`div.number.${tone}`, { role: "gridcell" }, text);
    if (this.#hasShare(column) && cell !== null) {
      const share = formatShare(Number(cell), this.table.whole);
      made.append(element("span.share", {}, ` ${share}`));
      made.classList.add("bar");
      made.style.setProperty("--share", share);
    }
    return made;
  }

  /** Unless rows are filtered, the sums are those of the whole run. */
  #drawSums() {
    const unlisted = (this.#rows.length === this.table.length && this.options.unlisted) || {};
    const rows = formatCounted(this.#rows.length, "row");
    const label = Object.values(unlisted).some(Boolean) ? `${rows}, and those not listed` : rows;
    const cells = this.columns.map((column, i) => {
      if (i === 0) return element("div", { role: "gridcell" }, label);
      if (!this.options.addsUp || !column.adds_up) return this.#cell(column, null);
      const listed = sumOf(this.#rows, numbersOf(this.table, column.key));
      return this.#cell(column, listed + (unlisted[column.key] ?? 0));
    });
    fill(this.#foot, ...cells);
  }

  #drawRows() {
    const { root } = this;
    const selectedPlace = this.#rows.indexOf(this.#selected);
    if (this.#mustRevealSelection && selectedPlace >= 0 && root.clientHeight) {
      const top = selectedPlace * ROW_HEIGHT;
      const lowest = top + 3 * ROW_HEIGHT - root.clientHeight;
      root.scrollTop = Math.min(top, Math.max(root.scrollTop, lowest));
    }
    this.#mustRevealSelection = false;
    const first = Math.max(Math.floor(root.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
    const count = Math.ceil(root.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    const inSight = this.#rows.slice(first, first + count);
    fill(this.#body, ...inSight.map((row, i) => this.#rowElement(row, first + i)));
    if (inSight.includes(this.#selected))
      root.setAttribute("aria-activedescendant", `${root.id}-${this.#selected}`);
    else root.removeAttribute("aria-activedescendant");
  }

  /**
   * @param {number} row
   * @param {number} place
   */
  #rowElement(row, place) {
    const attributes = {
      id: `${this.root.id}-${row}`,
      role: "row",
      "aria-rowindex": place + 2,
      "aria-selected": row === this.#selected,
    };
    const cells = this.columns.map((column) => this.#cell(column, column.cells[row]));
    const made = element("div.row", attributes, ...cells);
    made.style.top = `${place * ROW_HEIGHT}px`;
    made.addEventListener("click", () => {
      this.#choose(row);
      this.options.onOpen?.(row);
    });
    return made;
  }

  /** @param {number} row */
  #select(row) {
    this.#mustRevealSelection ||= row !== this.#selected;
    this.#selected = row;
    this.#drawRows();
  }

  /** @param {number} row */
  #choose(row) {
    this.#select(row);
    this.options.onSelect?.(row);
  }

  /** @param {number} distance */
  #step(distance) {
    const place = this.#rows.indexOf(this.#selected) + distance;
    const row = this.#rows[Math.max(Math.min(place, this.#rows.length - 1), 0)];
    if (row !== undefined) this.#choose(row);
  }
}
