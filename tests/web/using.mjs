// Uses the page of a replay as a person would. In it a budget blocks a drain from minute 61 to 150, and all ends at 160.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const plan = JSON.parse(process.argv[2]);
const second = (minute) => Date.parse(plan.epoch) / 1000 + minute * 60;
const moveTo = (minute) => fetch(`${plan.url}/api/v1/replay/${second(minute)}`, { method: "POST" });
const COMMAND = "oc get poddisruptionbudgets,pods -n shop -o wide";
const browser = await chromium.launch({ executablePath: plan.chromium, args: ["--disable-gpu", "--disable-quic"] });

// Of the least legible text on the page, by WCAG's formula.
function lowestContrast() {
  const style = (element) => document.defaultView.getComputedStyle(element);
  const canvas = document.createElement("canvas").getContext("2d");
  const luminance = (colour) => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const background = (element) =>
    style(element).backgroundColor === "rgba(0, 0, 0, 0)" ? background(element.parentElement) : style(element).backgroundColor;
  const ratios = [...document.querySelectorAll("main, main :is(p, span, strong, dd, dt, h2, li), #unreachable")].map((element) => {
    const [text, behind] = [style(element).color, background(element)].map(luminance);
    return (Math.max(text, behind) / Math.min(text, behind)) * style(element).opacity;
  });
  return Math.min(...ratios);
}

// A finger moves the slider from minute 65 to its middle, strays downwards, and lingers through a refresh.
async function dragOnAPhone() {
  const context = await browser.newContext({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });
  const page = await context.newPage();
  await page.goto(plan.url);
  assert.match(await page.locator(".pool").first().textContent(), /^worker/);
  const [header, pools] = await Promise.all(["header", "#pools"].map((part) => page.locator(part).boundingBox()));
  assert.ok(pools.y - header.y - header.height < 30, "the awaited pool comes right after the headline");

  const session = await context.newCDPSession(page);
  const { x, y, width, height } = await page.getByRole("slider").boundingBox();
  const touch = (type, ...points) => session.send("Input.dispatchTouchEvent", { type, touchPoints: points });
  await touch("touchStart", { x: x + 10, y: y + height / 2 });
  for (let step = 1; step <= 10; step++) await touch("touchMove", { x: x + (width / 20) * step, y: y + height / 2 + step });
  await page.locator(".controls output", { hasText: /03-01 01:[45]\d/ }).waitFor();
  const time = (await page.textContent(".controls output")).slice(-5);
  await page.evaluate("refresh()");
  await touch("touchEnd");
  await page.locator("footer", { hasText: time }).waitFor();
  await context.close();
}

try {
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], timezoneId: "Asia/Tokyo" });
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor({ state: "attached" });
  const refreshed = async () => page.locator("footer", { hasNotText: await page.textContent("footer") }).waitFor();
  const selection = () => page.evaluate(() => document.getSelection().toString().trim());

  await moveTo(70);
  await page.goto(plan.url);
  await shows("#replay", "Replay. This is a recording");
  await shows("#cluster", "one");
  await shows("header.ok.threatened #threat", "shop/db");
  assert.equal(await page.locator("#past").count(), 0, "an upgrade whose workers are moving is not past");

  await page.focus("#threat button");
  await moveTo(95);
  await shows("header.slow #cause", "shop/db");
  assert.equal(await page.getAttribute(":focus", "aria-label"), `Copy ${COMMAND}`);

  await page.$eval("#reason", ({ firstChild: text }) => document.getSelection().setBaseAndExtent(text, 3, text, text.length));
  await moveTo(120);
  await shows("#announcer[role=status]", "stalled: no progress for 59m");
  assert.match(await selection(), /^progress for \w+ in pool/);
  await page.click("#cause pre");
  await refreshed();
  await refreshed();
  assert.equal(await selection(), COMMAND);

  await page.keyboard.press("Tab");
  await refreshed();
  assert.equal(await page.getAttribute(":focus", "aria-label"), `Copy ${COMMAND}`);
  await page.keyboard.press("Enter");
  await shows("#announcer", "Copied");
  await page.evaluate("refresh()");
  assert.equal(await page.textContent(":focus"), "Copied");
  await shows(":focus", /^Copy$/);
  assert.equal(await page.evaluate(() => document.defaultView.navigator.clipboard.readText()), COMMAND);

  await page.click("#cause pre");
  await moveTo(151);
  await page.locator("#cause", { hasNotText: "shop/db" }).waitFor();
  for (const row of ["Stalled", "etcd and API server", "kube-apiserver", "Pool worker"]) await shows("#timeline .bar:has(rect)", row);
  await shows("#chart .ticks text", "02:00");
  await shows("#chart .key.moved", "last progress");
  assert.match(await page.getAttribute("#chart [role=img]", "aria-label"), /from \d+% on .* to \d+% on/);
  await page.getByText("As a table").click();
  await refreshed();
  assert.ok(await page.isVisible("#chart table"));

  await page.getByRole("button", { name: "Pause" }).click();
  await shows("#replay", "paused");
  await page.getByRole("slider").fill(String(second(160)));
  await shows("#finished", /finished 0s ago, at 2026-03-01 02:40:00 UTC\. It took 2h40m in all.* 1 stall cost 1h39m/);
  await shows("#past", "2h40m; 1 stall cost 1h39m");
  await page.getByRole("button", { name: "Play again" }).click();
  await shows("footer", / 01:0\d:/);
  await page.getByRole("button", { name: "Pause" }).click();
  await shows("#replay", "paused");
  await page.getByRole("slider").fill(String(second(65)));
  await shows("footer", "01:05:00");
  await page.waitForTimeout(2500);
  assert.match(await page.textContent("footer"), /01:05:00/);
  await dragOnAPhone();
  await page.getByRole("button", { name: "Play" }).click();
  await refreshed();

  await moveTo(120);
  await shows("#verdict", "stalled");
  process.kill(plan.pid, "SIGSTOP");
  await shows("#unreachable:not([hidden])", /\d+ seconds old, from \d\d:\d\d:\d\d UTC/);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const contrast = await page.evaluate(lowestContrast);
    assert.ok(contrast >= 4.5, `${colorScheme}: ${contrast}`);
  }
  process.kill(plan.pid, "SIGCONT");
  await page.locator("#unreachable").waitFor({ state: "hidden" });
} finally {
  await browser.close();
}
