// Puts the page together, and shows the tab that the settings ask for.
/** @import { Settings } from "./state.js" */
import { button } from "./controls.js";
import { parsePage } from "./data.js";
import { element, fill, onKeys } from "./dom.js";
import { flameMeasures, flameTab } from "./flame_tab.js";
import { printable } from "./format.js";
import { heapSources, heapTab } from "./heap_tab.js";
import { addressOf, allSettings, followSettings, go, setting } from "./state.js";
import { summaryTab } from "./summary_tab.js";
import { tablesTab } from "./tables_tab.js";
import { hasTimeline } from "./timeline_tracks.js";
import { timelineTab } from "./timeline_tab.js";
import { learnLooks } from "./wording.js";

const thePage = parsePage(document.getElementById("data")?.textContent ?? "");
learnLooks(thePage.looks);

/** A tab is built anew when a setting in its `shape` changes, and updates itself for the others. */
const tabs = [
  { key: "summary", title: "Summary", build: summaryTab, shape: [], hasData: true },
  {
    key: "flame",
    title: "Flame graph",
    build: flameTab,
    shape: ["by", "order", "thread", "widths"],
    hasData: flameMeasures(thePage).length > 0,
  },
  {
    key: "tables",
    title: "Tables",
    build: tablesTab,
    shape: ["view", "thread"],
    hasData: thePage.tables.length > 0,
  },
  {
    key: "timeline",
    title: "Timeline",
    build: timelineTab,
    shape: [],
    hasData: hasTimeline(thePage),
  },
  {
    key: "heap",
    title: "Heap",
    build: heapTab,
    shape: ["of", "process"],
    hasData: heapSources(thePage).length > 0,
  },
].filter(({ hasData }) => hasData);

/** @type {Map<string, Settings>} so that a tab is found as it was left */
const lastSettings = new Map();
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const tabLinks = tabs.map(({ key, title }) => element("a", { id: `tab-${key}` }, title));
const themeButton = button("theme", "", () => go({ theme: otherTheme() }));
const alarm = element("a.alarm", {}, thePage.complete ? "Warnings" : "Incomplete");
const stage = element("main");
let built = { shape: "", update() {} };

function currentTheme() {
  const chosen = ["light", "dark"].find((theme) => theme === setting("theme"));
  return chosen ?? (prefersDark.matches ? "dark" : "light");
}

function otherTheme() {
  return currentTheme() === "dark" ? "light" : "dark";
}

function render() {
  const tab = tabs.find(({ key }) => key === setting("tab")) ?? tabs[0];
  const focusedId = document.activeElement?.id;
  const shape = JSON.stringify([tab.key, currentTheme(), tab.shape.map(setting)]);
  lastSettings.set(tab.key, allSettings());
  tabs.forEach(({ key }, i) => {
    tabLinks[i].setAttribute("href", addressOf({ ...lastSettings.get(key), tab: key }));
    tabLinks[i].setAttribute("aria-current", key === tab.key ? "page" : "false");
  });
  alarm.setAttribute("href", addressOf({ tab: "summary" }));
  if (shape !== built.shape) {
    document.documentElement.dataset.theme = currentTheme();
    fill(themeButton, otherTheme() === "dark" ? "Dark" : "Light");
    const { root, update } = tab.build(thePage);
    fill(stage, root);
    built = { shape, update };
  }
  built.update();
  if (focusedId && document.activeElement === document.body)
    document.getElementById(focusedId)?.focus();
}

const pageName = thePage.runs.map(({ name }) => name).join(" → ");
document.title = `${printable(pageName)} · jitwick`;
document.body.append(
  element(
    "header",
    {},
    element("strong.brand", {}, "jitwick"),
    element("nav", { "aria-label": "Tabs" }, ...tabLinks),
    element("span.file", {}, pageName),
    thePage.choice && element("span.choice", { title: thePage.choice }, `Only ${thePage.choice}`),
    (!thePage.complete || thePage.warnings.length > 0) && alarm,
    themeButton,
  ),
  stage,
);
onKeys(document.documentElement, {
  ...Object.fromEntries(tabLinks.map((link, i) => [i + 1, () => link.click()])),
  "/": () => document.getElementById("find")?.focus(),
});
prefersDark.addEventListener("change", render);
followSettings(render);
