// node page.js CHROMIUM PAGE: prints how long a page takes to open and to zoom, as JSON.
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const ZOOMS = 20;
const FRAME_HEIGHT = 20;

/** Runs in the page. A timer set in an animation frame fires when that frame has been painted. */
function addClock() {
  window.painted = () =>
    new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
  const time = (event) => (window.clickMs = window.painted().then((now) => now - event.timeStamp));
  addEventListener("click", time);
}

const [executablePath, path] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
  await page.addInitScript(addClock);
  await page.goto(`${pathToFileURL(path)}#tab=flame`);
  const open_ms = await page.evaluate(() => window.painted());
  const chart = await page.locator("canvas").boundingBox();
  const times = [];
  const click = async (action) => {
    const before = await page.evaluate(() => location.href);
    await action();
    const ms = await page.evaluate(() => window.clickMs);
    const zoomed = (await page.evaluate(() => location.href)) !== before;
    if (zoomed) times.push(ms);
    return zoomed;
  };
  // In at ever other places, and out again, which draws the most.
  for (let i = 0; times.length < ZOOMS; i++) {
    if (i > 10 * ZOOMS) throw new Error("clicks on the flame graph do not zoom");
    const x = chart.x + chart.width * ((0.05 + 0.618 * i) % 1);
    const y = chart.y + FRAME_HEIGHT * (1.5 + ((7 * i) % 30));
    if (await click(() => page.mouse.click(x, y))) await click(() => page.click("#reset"));
  }
  console.log(JSON.stringify({ open_ms, zoom_ms: Math.max(...times) }));
} finally {
  await browser.close();
}
