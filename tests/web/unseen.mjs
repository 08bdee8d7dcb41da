// Sees time stop at the last sight on the page of a replay, as tests/it/page.rs records it.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const plan = JSON.parse(process.argv[2]);
const second = (minute) => Date.parse(plan.epoch) / 1000 + minute * 60;
const browser = await chromium.launch({ executablePath: plan.chromium, args: ["--disable-gpu", "--disable-quic"] });

try {
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor({ state: "attached" });
  const moveTo = (minute) => fetch(`${plan.url}/api/v1/replay/${second(minute)}`, { method: "POST" });
  const box = (selector) => page.locator(selector).boundingBox();
  await fetch(`${plan.url}/api/v1/replay/pause`, { method: "POST" });
  await page.goto(plan.url);

  await moveTo(-20);
  await shows("#stale", "for 20m");
  await shows("#unapplied", "When last seen, nothing had been applied.");
  await shows("header", "too far");
  assert.doesNotMatch(await page.textContent("main"), /is still at|to be downloaded/);

  await moveTo(282);
  await shows("#stale", "for 3h40m");
  await shows("#reason", "52m when last seen");
  await shows("dd", "52m ago when last seen");
  await shows("#timeline .stalls li", /Stalled at least 52m/);
  assert.doesNotMatch(await page.textContent("main"), /4h32m|4h42m/, "no duration runs on past the last sight");
  const [line, gap, stall] = await Promise.all(["path.ours", "rect.gap", "rect.stall"].map((part) => box(`#chart ${part}`)));
  assert.ok(line.x + line.width < gap.x + 5 && stall.x + stall.width < gap.x + 2, "the line and the stall end at the gap");
  assert.ok(gap.width > 3 * line.width, "the gap is drawn to scale");
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/unseen.png`, fullPage: true });

  await moveTo(310);
  await page.locator("#stale").waitFor({ state: "detached" });
  await shows("#chart", "no data");
  for (const words of [await page.getAttribute("#chart .plot", "aria-label"), await page.textContent("#chart table")]) {
    assert.match(words, /Stalled from Mar 1 00:10.*No data from Mar 1 01:02 to Mar 1 05:00/);
  }
  assert.equal((await page.getAttribute("#chart path.ours", "d")).match(/M/g).length, 2, "the line breaks at the gap");

  await moveTo(330);
  await page.click("#past a");
  await shows("#outcome", "1 stall cost at least 52m");
  await shows("#timeline .stalls li", "some time between");
  await page.click("footer a");
  await shows("#past", "4.20.2");
} finally {
  await browser.close();
}
