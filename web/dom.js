// Makes elements. Every text goes through here as a text node, and nothing is parsed as markup.
import { printable, UNSEEN } from "./format.js";

/** @typedef {Node | string | false | undefined} Child */

/**
 * An unseen character stays in the text, so that it is copied, and the style shows its escape.
 * @param {string} text
 */
function textNodes(text) {
  return text.split(UNSEEN).map((piece, i) => {
    if (i % 2 === 0) return piece;
    const mark = element("span.unseen", { "data-escape": printable(piece) });
    mark.textContent = piece;
    return mark;
  });
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(
    ...children.flatMap(
      /** @returns {(Node | string)[]} */
      (child) => (typeof child === "string" ? textNodes(child) : child ? [child] : []),
    ),
  );
}

/**
 * @param {string} selector a tag and its classes, as in "div.card.wide"
 * @param {Record<string, string | number | boolean>} attributes
 * @param {Child[]} children
 */
export function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  fill(made, ...children);
  return made;
}

/** @param {string} name of a method, type, thread or file */
export function nameElement(name) {
  return element("span.name", {}, name);
}

/**
 * @param {string} label
 * @param {string} colour
 */
export function legendEntry(label, colour) {
  const swatch = element("i");
  swatch.style.background = colour;
  return element("span.key", { title: label }, swatch, element("span", {}, label));
}

/**
 * The handler of a key is called instead of what the browser would do.
 * @param {HTMLElement} target
 * @param {Record<string, () => void>} handlers
 */
export function onKeys(target, handlers) {
  target.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("input, select");
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (event.defaultPrevented || isTyping || isModified || !handlers[event.key]) return;
    event.preventDefault();
    handlers[event.key]();
  });
}
