// Opens a page in Chromium as a user would, and prints what happens as lines of JSON.
//
//     node visit.js CHROMIUM URL [--plain]
//
// --plain keeps the recorder out. A line of input is a button to click, and the end of input closes
// the browser. Downloads are saved in the current folder.
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const [executablePath, url, mode] = process.argv.slice(2);
const report = (event) => console.log(JSON.stringify(event));

const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
const page = await browser.newPage();
if (mode === "--plain") {
  const session = await page.context().newCDPSession(page);
  await session.send("Network.enable");
  await session.send("Network.setBlockedURLs", { urls: ["*/_jitwick/*"] });
}
const start = performance.now();
page.on("console", (message) => report({ console: message.text(), ms: performance.now() - start }));
page.on("pageerror", (error) => report({ console: error.message }));
page.on("download", async (download) => {
  await download.saveAs(`downloaded-${download.suggestedFilename()}`);
  report({ download: download.suggestedFilename() });
});
await page.goto(url, { waitUntil: "commit" });
for await (const name of createInterface({ input: process.stdin }))
  await page.getByRole("button", { name }).click();
await browser.close();
