// A stacked bar for each collection or snapshot.
import { seriesColour, themeColour } from "./colours.js";
import { element, nameElement, onKeys } from "./dom.js";
import { formatBytes, formatDuration, roundStep } from "./format.js";
import { adjust } from "./state.js";
import { Surface } from "./surface.js";

/**
 * @typedef {{name: string, rank: number}} Series
 * @typedef {{number: number, timeNs: number, isMinor: boolean}} Moment
 * @typedef {Moment & {bytes: number[]}} Bar with an amount for each series
 */

const CHART_MARGIN = { left: 72, right: 12, top: 14, bottom: 26 };
const BAR_SHARE = 0.8;
const WIDEST_BAR = 72;
const BAR_LABEL_WIDTH = 44;
const MINOR_OPACITY = 0.35;
const MINOR_LABEL_RISE = 7;

/** A minor collection does not look at old objects, so its bar can tower over the next. */
export const MINOR_WORDS = "after a minor collection, so dead old objects are included";

export class HeapChart {
  /** @type {Series[]} */
  #series = [];
  /** @type {Bar[]} */
  #bars = [];
  #selected = 0;
  #highest = 1;

  /** @param {string} noun what a bar stands for */
  constructor(noun) {
    this.noun = noun;
    /** @type {Surface} */
    this.surface = new Surface(
      "Size by type. The left and right arrows choose a bar.",
      () => this.#paint(),
      (x, y) => this.#describe(x, y),
    );
    this.surface.canvas.addEventListener("click", (event) =>
      this.#choose(this.#placeAt(this.surface.pointOf(event)[0])),
    );
    onKeys(this.surface.root, {
      ArrowLeft: () => this.#choose(this.#selected - 1),
      ArrowRight: () => this.#choose(this.#selected + 1),
      Home: () => this.#choose(0),
      End: () => this.#choose(this.#bars.length - 1),
    });
  }

  /**
   * @param {Series[]} series
   * @param {Bar[]} bars
   * @param {number} selected
   */
  show(series, bars, selected) {
    this.#series = series;
    this.#bars = bars;
    this.#selected = selected;
    const totals = bars.map((bar) => bar.bytes.reduce((a, b) => a + b, 0));
    this.#highest = totals.reduce((a, b) => Math.max(a, b), 1);
    this.surface.draw();
  }

  /** @param {number} place */
  #choose(place) {
    if (this.#bars[place]) adjust({ at: place });
  }

  #pitch() {
    return (this.surface.width - CHART_MARGIN.left - CHART_MARGIN.right) / this.#bars.length;
  }

  /** @param {number} x */
  #placeAt(x) {
    return Math.floor((x - CHART_MARGIN.left) / this.#pitch());
  }

  /** @param {number} bytes */
  #yOf(bytes) {
    const floor = this.surface.height - CHART_MARGIN.bottom;
    return Math.round(floor - (bytes / this.#highest) * (floor - CHART_MARGIN.top));
  }

  #paintScale() {
    const { pen, width } = this.surface;
    pen.textAlign = "right";
    for (let bytes = 0; bytes <= this.#highest; bytes += roundStep(this.#highest, 5)) {
      pen.fillStyle = themeColour("line");
      pen.fillRect(CHART_MARGIN.left, this.#yOf(bytes), width, 1);
      pen.fillStyle = themeColour("quiet");
      pen.fillText(bytes ? formatBytes(bytes) : "0", CHART_MARGIN.left - 8, this.#yOf(bytes));
    }
  }

  #paint() {
    const { pen, height } = this.surface;
    const pitch = this.#pitch();
    const width = pitch < 4 ? Math.ceil(pitch) : Math.min(BAR_SHARE * pitch, WIDEST_BAR);
    const colours = this.#series.map(({ rank }) => seriesColour(rank));
    const quiet = themeColour("quiet");
    const markWidth = Math.max(width / BAR_SHARE, 3);
    const markLeft = CHART_MARGIN.left + (this.#selected + 0.5) * pitch - markWidth / 2;
    pen.fillStyle = themeColour("hover");
    pen.fillRect(markLeft, 0, markWidth, height);
    this.#paintScale();
    pen.textAlign = "center";
    this.#bars.forEach((bar, place) => {
      const middle = CHART_MARGIN.left + (place + 0.5) * pitch;
      let below = 0;
      pen.globalAlpha = bar.isMinor ? MINOR_OPACITY : 1;
      bar.bytes.forEach((bytes, i) => {
        const top = this.#yOf(below + bytes);
        pen.fillStyle = colours[i];
        pen.fillRect(
          Math.round(middle - width / 2),
          top,
          Math.round(width),
          this.#yOf(below) - top,
        );
        below += bytes;
      });
      pen.globalAlpha = 1;
      pen.fillStyle = quiet;
      if (bar.isMinor && pitch >= BAR_LABEL_WIDTH)
        pen.fillText("minor", middle, this.#yOf(below) - MINOR_LABEL_RISE);
      if (place % Math.ceil(BAR_LABEL_WIDTH / pitch) === 0)
        pen.fillText(String(bar.number), middle, height - CHART_MARGIN.bottom / 2);
    });
    pen.fillStyle = themeColour("accent");
    pen.fillRect(markLeft, height - 3, markWidth, 3);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #describe(x, y) {
    const bar = this.#bars[this.#placeAt(x)];
    if (!bar) return undefined;
    let below = 0;
    const i = bar.bytes.findIndex((bytes) => y >= this.#yOf((below += bytes)));
    const moment = `${this.noun} ${bar.number}, at ${formatDuration(bar.timeNs)}`;
    return [
      i >= 0 && nameElement(this.#series[i].name),
      element("p", {}, `${formatBytes(i >= 0 ? bar.bytes[i] : below)} · ${moment}`),
      bar.isMinor && element("p", {}, MINOR_WORDS),
    ];
  }
}
