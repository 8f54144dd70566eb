// Controls that each change one setting. Their ids let the focus survive when a tab is rebuilt.
/** @import { Settings } from "./state.js" */
import { element } from "./dom.js";
import { printable } from "./format.js";
import { adjust, go, setting } from "./state.js";

/**
 * @typedef {object} Choice
 * @property {string} key
 * @property {string} label
 * @property {[value: string, title: string][]} options
 * @property {string} chosen
 * @property {Settings} [resets] what another choice makes meaningless
 */

/**
 * @param {string} id
 * @param {string} title
 * @param {() => void} action
 */
export function button(id, title, action) {
  const made = element("button", { id, type: "button" }, title);
  made.addEventListener("click", action);
  return made;
}

/** @param {Choice} choice */
export function buttonRow({ key, label, options, chosen, resets }) {
  const buttons = options.map(([value, title]) => {
    const made = button(`${key}-${value}`, title, () => go({ ...resets, [key]: value }));
    made.setAttribute("aria-pressed", String(value === chosen));
    return made;
  });
  return element("div.buttons", { role: "group", "aria-label": label }, ...buttons);
}

/** @param {Choice} choice */
export function dropDown({ key, label, options, chosen, resets }) {
  const select = document.createElement("select");
  select.id = key;
  select.setAttribute("aria-label", label);
  for (const [value, title] of options)
    select.add(new Option(printable(title), value, false, value === chosen));
  select.addEventListener("change", () => go({ ...resets, [key]: select.value }));
  return select;
}

/** @param {string} label */
export function searchBox(label) {
  const input = document.createElement("input");
  Object.assign(input, { id: "find", type: "search", placeholder: label, spellcheck: false });
  input.setAttribute("aria-label", label);
  input.addEventListener("input", () => adjust({ find: input.value, "find-in": undefined }));
  return input;
}

/** @typedef {(text: string, assembly?: string) => boolean} Matcher */

/**
 * The settings of a search for one method and no other.
 * @param {string} name
 * @param {string} assembly empty for any
 */
export function exactSearch(name, assembly) {
  return { find: `"${name}"`, "find-in": assembly };
}

/**
 * Names are full of brackets and dots, so a search is plain text unless it is between slashes. In
 * quotes it is a whole name. Also brings the box up to date.
 * @param {HTMLInputElement} box
 * @returns {Matcher | undefined}
 */
export function currentSearch(box) {
  const typed = setting("find");
  if (box.value !== typed) box.value = typed;
  box.setCustomValidity("");
  if (!typed) return undefined;
  if (/^".+"$/s.test(typed)) {
    const [name, wanted] = [typed.slice(1, -1), setting("find-in")];
    return (text, assembly) => text === name && (!wanted || !assembly || assembly === wanted);
  }
  const lower = typed.toLowerCase();
  if (!/^\/.+\/$/.test(typed)) return (text) => text.toLowerCase().includes(lower);
  try {
    const pattern = new RegExp(typed.slice(1, -1));
    return (text) => pattern.test(text);
  } catch (error) {
    box.setCustomValidity(/** @type {Error} */ (error).message);
    return () => false;
  }
}
