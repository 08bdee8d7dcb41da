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

    assert.doesNotMatch(await page.textContent("main"), /[✓▶○✕]/, "icons are not text");
    assert.ok(name === "hostile" || !(await page.textContent("main")).includes("`"), `${name} shows backticks`);

    const backgrounds = {};
    for (const [look, [colorScheme, width]] of Object.entries(LOOKS)) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, `${name} overflows: ${look}`);
      const brokenWords = await page.$$eval("pre span", (words) => words.filter((word) => word.getClientRects().length > 1).length);
      assert.equal(brokenWords, 0, `${name} breaks a command inside a word: ${look}`);
      const heights = await page.$$eval(".node > :first-child", (names) => names.map((each) => each.offsetHeight));
      assert.ok(heights.every((height) => height < 45), `${name} crushes a node's name: ${look}`);
      backgrounds[look] = await page.evaluate(() => document.defaultView.getComputedStyle(document.body).backgroundColor);
      if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${look}.png`, fullPage: true });
    }
    assert.notEqual(backgrounds.light, backgrounds.dark);
  }

  const open = (name) => page.goto(plan.pages.find((each) => each.name === name).url);
  const colour = (selector) => page.$eval(selector, (element) => document.defaultView.getComputedStyle(element).backgroundColor);
  await open("operator-stall");
  assert.match(await page.textContent("#masthead"), /OpenShift Upgrade Exporter/);
  assert.equal((await page.textContent("header")).match(/\d+%/g).length, 1, "one percentage leads");
  assert.match(await page.textContent("#other-figures"), /The cluster itself says \d+%/);
  assert.match(await page.textContent("#cause .remedy"), /^Remedy: /);
  assert.deepEqual(await page.locator(".operators .blocking").allTextContents(), ["ingress · blocking"]);
  const etcd = page.locator(".operators li", { hasText: /^etcd$/ });
  assert.ok(!(await etcd.isVisible()), "a finished stage is folded");
  await page.locator(".stages summary", { hasText: "etcd" }).click();
  assert.ok(await etcd.isVisible());

  await open("long-names");
  assert.ok(await page.locator(".stages .done .unhealthy", { hasText: "etcd · Degraded" }).isVisible());

  await open("not-ready");
  assert.match(await page.title(), /^NEXT UPGRADE BLOCKED/);
  assert.equal(await page.locator("main > .card").first().getAttribute("id"), "readiness");
  assert.equal(await colour("#verdict"), await page.$eval("footer", (footer) => document.defaultView.getComputedStyle(footer).color));

  await open("unpaused-workers");
  assert.match(await page.getAttribute("#chart .plot", "aria-label"), /Pool worker paused from .* to /);
  await page.emulateMedia({ forcedColors: "active" });
  const bar = page.locator("#pools progress").first();
  const full = await bar.screenshot();
  await bar.evaluate((element) => element.setAttribute("value", "0"));
  assert.notDeepEqual(await bar.screenshot(), full, "a progress bar shows its value in forced colours");
  await page.locator("footer").scrollIntoViewIfNeeded();
  assert.equal((await page.locator("#replay").boundingBox()).y, 0, "the replay's controls stay in view");

  assert.deepEqual(complaints, []);
} finally {
  await browser.close();
}
