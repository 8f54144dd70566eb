// node speedscope.js CHROMIUM FILE...
// Opens each file in speedscope, has it save what it understood, and prints the self weight of
// each frame in each profile of each file.
import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";

const app = import.meta.resolve("speedscope/dist/release/index.html");

function selfWeights(profile, frames) {
  const weights = new Map();
  const open = [];
  let last = 0;
  for (const event of profile.events) {
    if (open.length > 0) {
      const name = frames[open.at(-1)].name;
      weights.set(name, (weights.get(name) ?? 0) + event.at - last);
    }
    last = event.at;
    if (event.type === "O") open.push(event.frame);
    else open.pop();
  }
  return Object.fromEntries([...weights].filter(([, weight]) => weight > 0));
}

async function read(browser, path) {
  const page = await browser.newPage({ offline: true, viewport: { width: 320, height: 200 } });
  await page.goto(app);
  await page.setInputFiles("input[type=file]", path);
  await page.waitForFunction("document.title.endsWith(' - speedscope')");
  const download = page.waitForEvent("download");
  await page.keyboard.press("Control+s");
  const saved = JSON.parse(readFileSync(await (await download).path(), "utf8"));
  await page.close();
  return saved.profiles.map((profile) => ({
    name: profile.name,
    unit: profile.unit,
    self: selfWeights(profile, saved.shared.frames),
  }));
}

const [executablePath, ...paths] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath,
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});
try {
  const files = [];
  for (const path of paths) files.push(await read(browser, path));
  console.log(JSON.stringify(files));
} finally {
  await browser.close();
}
