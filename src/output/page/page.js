// Keeps the page current, and says so plainly when it cannot.
"use strict";

const EVERY_MS = 2000;
const GIVE_UP_MS = 5000;
let lastAnswer = new Date();

/** @returns {Promise<Document>} */
async function fetchPage() {
  const response = await fetch(location.pathname, { cache: "no-store", signal: AbortSignal.timeout(GIVE_UP_MS) });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** @param {Document} page */
function show(page) {
  const fresh = page.querySelector("main");
  if (!fresh) throw new Error("not the status page");
  const current = document.querySelector("main");
  // Someone who is copying a command or tabbing to a link keeps their place, unless the news has changed.
  const busy = document.getSelection()?.isCollapsed === false || current?.querySelector(":focus-visible");
  const news = page.title !== document.title || !fresh.querySelector("#stale") !== !current?.querySelector("#stale");
  if (news || !busy) current?.replaceWith(fresh);
  document.title = page.title;
}

/** @param {boolean} reachable */
function showContact(reachable) {
  const banner = document.getElementById("unreachable");
  if (!banner || banner.hidden === reachable) return;
  banner.hidden = reachable;
  banner.textContent = `The exporter is unreachable. What follows is stale, from ${lastAnswer.toLocaleTimeString()}. Retrying.`;
  if (!reachable) document.title = `UNREACHABLE · ${document.title}`;
}

/** @returns {Promise<void>} */
async function refresh() {
  try {
    show(await fetchPage());
    lastAnswer = new Date();
    showContact(true);
  } catch {
    showContact(false);
  }
  setTimeout(refresh, EVERY_MS);
}

setTimeout(refresh, EVERY_MS);
