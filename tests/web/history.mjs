// Reads the history on the page of a replay, as tests/it/page.rs records it, and sees it go stale.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const plan = JSON.parse(process.argv[2]);
const second = (minute) => Date.parse(plan.epoch) / 1000 + minute * 60;
const browser = await chromium.launch({ executablePath: plan.chromium, args: ["--disable-gpu", "--disable-quic"] });

try {
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor({ state: "attached" });
  const style = (selector, property, part) =>
    page.$eval(selector, (element, [property, part]) => document.defaultView.getComputedStyle(element, part)[property], [property, part]);
  async function moveTo(minute) {
    await fetch(`${plan.url}/api/v1/replay/${second(minute)}`, { method: "POST" });
    await shows("footer", new Date(second(minute) * 1000).toISOString().slice(11, 19));
    const times = await page.locator(".events time").allTextContents();
    assert.deepEqual(times, times.toSorted(), "events are in order");
    assert.doesNotMatch(await page.textContent("main"), /\binput\b|Stalled\s*0s/i);
  }
  await fetch(`${plan.url}/api/v1/replay/pause`, { method: "POST" });
  await page.goto(plan.url);

  await moveTo(5);
  await shows("#timeline .bar:has(rect)", "Refused");
  assert.doesNotMatch(await page.textContent("#timeline"), /stall/i);

  await moveTo(45);
  const [green, grey] = [await style("#verdict", "backgroundColor"), await style("footer", "color")];
  assert.notEqual(green, grey);

  await moveTo(51);
  await shows("#stale", "Data is stale");
  assert.match(await page.textContent("#verdict"), /ok$/);
  assert.equal(await style("#verdict", "backgroundColor"), grey);
  assert.equal(await style("#verdict", "content", "::before"), '"was "');
  assert.match(await page.title(), /^STALE/);

  await moveTo(130);
  await shows("#reason", "no progress for 1h09m in pool worker");
  await shows("dt", "Last progress in pool worker");

  await moveTo(160);
  await shows("#finished", "1 stall cost 1h29m");
  await shows("#timeline .stalls li", /Stalled 1h29m, from \S+ 01:01:00 UTC to \S+ 02:30:00 UTC, waiting on pool worker.*shop\/db/);
  assert.doesNotMatch(await page.textContent(".events"), /for 1h29m/, "an event gives no age from after its time");
  const [band, plot] = await Promise.all(["#chart rect.stall", "#chart .plot"].map((part) => page.locator(part).boundingBox()));
  assert.ok(Math.abs(band.width / plot.width - 89 / 120) < 0.02, "the band covers the stall");
  await shows("#attempts > div:nth-of-type(1)", /4\.21\.0.*withdrawn.*1 refusal cost 10m.*Refused 10m.*too far/);
  await shows("#attempts > div:nth-of-type(2)", /4\.20\.1.*replaced/);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/history.png`, fullPage: true });

  await page.route(`${plan.url}/`, (route) => route.fulfill({ contentType: "text/html", body: "<main>Log in</main>" }));
  await shows("#unreachable:not([hidden])", "If a login has expired");
  await shows("#finished", "1 stall cost");
  assert.equal(await style("#verdict", "backgroundColor"), grey);
  await page.unrouteAll();
  await page.locator("#unreachable").waitFor({ state: "hidden" });
  assert.equal(await style("#verdict", "backgroundColor"), green);
} finally {
  await browser.close();
}
