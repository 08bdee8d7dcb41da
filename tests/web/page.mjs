// Drives the status page in Chromium. tests/it/page.rs starts the exporters and passes the plan.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const plan = JSON.parse(process.argv[2]);
const browser = await chromium.launch({ executablePath: plan.chromium, args: ["--disable-gpu", "--disable-quic"] });
const LOOKS = { light: ["light", 1200], dark: ["dark", 1200], phone: ["light", 360] };

try {
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url().startsWith("http://127.0.0.1:") || complaints.push(request.url()));

  for (const { name, url, verdict, words } of plan.pages) {
    await page.goto(url);
    assert.ok((await page.textContent("#verdict")).endsWith(verdict), name);
    assert.ok((await page.textContent("main")).includes(words), `${name} should say ${words}`);
    assert.equal(await page.locator("main img").count(), 0, "cluster text became markup");
    assert.equal(await page.locator("header #cause").count(), verdict === "ok" ? 0 : 1, name);

    assert.ok(name === "hostile" || !(await page.textContent("main")).includes("`"), `${name} shows backticks`);

    const backgrounds = {};
    for (const [look, [colorScheme, width]] of Object.entries(LOOKS)) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, `${name} overflows: ${look}`);
      backgrounds[look] = await page.evaluate(() => document.defaultView.getComputedStyle(document.body).backgroundColor);
      if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${look}.png`, fullPage: true });
    }
    assert.notEqual(backgrounds.light, backgrounds.dark);
  }
  assert.deepEqual(complaints, []);
} finally {
  await browser.close();
}
