// Draws a flame graph, outermost frame at the top, and moves through it by mouse and keyboard.
/** @import { Child } from "./dom.js" */
/** @import { FlameTree } from "./flame_tree.js" */
import { themeColour } from "./colours.js";
import { onKeys } from "./dom.js";
import { adjust, go } from "./state.js";
import { Surface } from "./surface.js";

/** @typedef {{frame: number, left: number, width: number}} Box in shares of the graph's width */

const FRAME_HEIGHT = 20;
/** About half a pixel on a wide screen. */
const NARROWEST_BOX = 1 / 4000;
const ANCESTORS_IN_SIGHT = 3;

export class FlameGraph {
  /** @type {Box[][]} by depth */
  #levels = [];
  #zoomed = -1;
  #selected = -1;
  /** @type {boolean[] | undefined} */
  #isMatch;
  /** @type {string[]} by frame */
  #colours;

  /**
   * @param {FlameTree} tree
   * @param {(frame: number) => string} colourOf
   * @param {(frame: number) => Child[]} describe
   */
  constructor(tree, colourOf, describe) {
    this.tree = tree;
    this.colourOf = colourOf;
    this.#colours = Array(tree.parents.length);
    /** @type {Surface} */
    this.surface = new Surface(
      "Flame graph. Arrows move, Enter zooms in and Escape out.",
      () => this.#paint(),
      (x, y) => {
        const box = this.#boxAt(x, y);
        return box && describe(box.frame);
      },
    );
    this.surface.canvas.addEventListener("click", (event) => {
      const box = this.#boxAt(...this.surface.pointOf(event));
      if (box) this.zoomTo(box.frame);
    });
    onKeys(this.surface.root, {
      ArrowUp: () => this.#select(tree.parents[this.#selected]),
      ArrowDown: () => this.#select(this.#firstChildInSight()),
      ArrowLeft: () => this.#select(this.#neighbour(-1)),
      ArrowRight: () => this.#select(this.#neighbour(1)),
      Enter: () => this.zoomTo(this.#selected),
      Escape: () => this.zoomTo(tree.root),
    });
  }

  /**
   * @param {number} zoomed
   * @param {number} selected
   * @param {boolean[]} [isMatch]
   */
  show(zoomed, selected, isMatch) {
    const { depths } = this.tree;
    if (zoomed !== this.#zoomed) {
      this.#layOut(zoomed);
      this.surface.setExtent(this.#levels.length * FRAME_HEIGHT);
      this.surface.root.scrollTop = (depths[zoomed] - ANCESTORS_IN_SIGHT) * FRAME_HEIGHT;
    }
    if (selected !== this.#selected)
      this.surface.reveal(depths[selected] * FRAME_HEIGHT, (depths[selected] + 1) * FRAME_HEIGHT);
    this.#zoomed = zoomed;
    this.#selected = selected;
    this.#isMatch = isMatch;
    this.surface.draw();
  }

  /** @param {number} frame */
  zoomTo(frame) {
    go({ zoom: frame === this.tree.root ? undefined : frame, frame: undefined });
  }

  /** @param {number | undefined} frame */
  #select(frame) {
    if (frame !== undefined && frame >= 0) adjust({ frame });
  }

  #firstChildInSight() {
    const below = this.#levels[this.tree.depths[this.#selected] + 1];
    return below?.find(({ frame }) => this.tree.parents[frame] === this.#selected)?.frame;
  }

  /** @param {number} direction */
  #neighbour(direction) {
    const level = this.#levels[this.tree.depths[this.#selected]] ?? [];
    return level[level.findIndex(({ frame }) => frame === this.#selected) + direction]?.frame;
  }

  /** @param {number} zoomed */
  #layOut(zoomed) {
    const { parents, children, widths } = this.tree;
    this.#levels = [];
    for (let frame = parents[zoomed]; frame >= 0; frame = parents[frame])
      this.#levels.push([{ frame, left: 0, width: 1 }]);
    this.#levels.reverse();
    for (let level = [{ frame: zoomed, left: 0, width: 1 }]; level.length; ) {
      this.#levels.push(level);
      const below = [];
      for (const box of level) {
        const scale = box.width / widths[box.frame];
        let { left } = box;
        for (const frame of children[box.frame]) {
          const width = widths[frame] * scale;
          if (width >= NARROWEST_BOX) below.push({ frame, left, width });
          left += width;
        }
      }
      level = below;
    }
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #boxAt(x, y) {
    const share = x / this.surface.width;
    const level = this.#levels[Math.floor(y / FRAME_HEIGHT)];
    return level?.find(({ left, width }) => share >= left && share < left + width);
  }

  #paint() {
    const { surface, tree } = this;
    const { pen } = surface;
    const [ink, match, matchInk] = ["ink", "match", "match-ink"].map(themeColour);
    const first = Math.floor(surface.root.scrollTop / FRAME_HEIGHT);
    const inSight = this.#levels.slice(first, first + surface.height / FRAME_HEIGHT + 2);
    inSight.forEach((level, i) => {
      const y = (first + i) * FRAME_HEIGHT;
      const isAncestor = first + i < tree.depths[this.#zoomed];
      for (const { frame, left, width } of level) {
        // Whole pixels are sharper and quicker to fill, and most frames then need none.
        const x = Math.round(left * surface.width);
        const whole = Math.round((left + width) * surface.width) - x;
        const isMatch = this.#isMatch?.[frame];
        if (whole === 0 && !isMatch && frame !== this.#selected) continue;
        const shown = whole > 3 ? whole - 1 : Math.max(whole, 1);
        pen.globalAlpha = !isMatch && (isAncestor || this.#isMatch) ? 0.5 : 1;
        pen.fillStyle = isMatch ? match : (this.#colours[frame] ??= this.colourOf(frame));
        pen.fillRect(x, y, shown, FRAME_HEIGHT - 1);
        pen.globalAlpha = 1;
        surface.label(tree.names[frame], x, y + FRAME_HEIGHT / 2, shown, isMatch ? matchInk : ink);
        if (frame === this.#selected && frame !== tree.root) {
          pen.strokeStyle = ink;
          pen.strokeRect(x + 0.5, y + 0.5, Math.max(shown - 1, 1), FRAME_HEIGHT - 2);
        }
      }
    });
  }
}
