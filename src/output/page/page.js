// Keeps the page current without disturbing a selection or the focus, and says so plainly when it cannot.
"use strict";

const EVERY_MS = 2000;
const GIVE_UP_MS = 5000;
const COPIED_FOR_MS = 2500;
/** @type {Set<Node>} What a refresh must leave alone, because the reader is using it. */
const inUse = new Set();
let lastAnswer = new Date();
let timer = 0;
let requests = 0;

/**
 * The children of `parent` by a key that stays the same from one refresh to the next.
 * @param {Node} parent
 * @returns {Map<string, ChildNode>}
 */
function keyed(parent) {
  const children = new Map();
  for (const child of parent.childNodes) {
    let key = child instanceof Element ? `${child.nodeName} ${child.getAttribute("data-key") ?? child.id}` : "text";
    while (children.has(key)) key += "+";
    children.set(key, child);
  }
  return children;
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
function copyAttributes(shown, fresh) {
  // Whether a <details> is open is the reader's choice.
  for (const name of shown.getAttributeNames()) if (name !== "open" && !fresh.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  if (shown instanceof HTMLInputElement) shown.value = shown.defaultValue;
}

/**
 * Changes only the words that differ, since replacing a whole text drops a selection in it.
 * @param {Text} shown
 * @param {string} fresh
 */
function reword(shown, fresh) {
  const [old, wanted] = [shown.data.split(" "), fresh.split(" ")];
  if (old.length !== wanted.length) {
    shown.data = fresh;
    return;
  }
  let offset = 0;
  for (const [index, word] of wanted.entries()) {
    if (word !== old[index]) {
      // In this order, a selection that ends with the old word ends with the new one.
      shown.insertData(offset, word);
      shown.deleteData(offset + word.length, old[index].length);
    }
    offset += word.length + 1;
  }
}

/**
 * Makes `shown` like `fresh`, and touches only what differs.
 * @param {Node} shown
 * @param {Node} fresh
 */
function update(shown, fresh) {
  if (inUse.has(shown)) return;
  if (shown instanceof Text && fresh instanceof Text) reword(shown, fresh.data);
  if (shown instanceof Element && fresh instanceof Element) copyAttributes(shown, fresh);
  const [old, wanted] = [keyed(shown), keyed(fresh)];
  for (const [key, child] of old) if (!wanted.has(key)) child.remove();
  let place = shown.firstChild;
  for (const [key, freshChild] of wanted) {
    const child = old.get(key) ?? freshChild;
    if (child !== freshChild) update(child, freshChild);
    if (child === place) place = place.nextSibling;
    else shown.insertBefore(child, place);
  }
}

/** @param {string} news For screen readers. */
function announce(news) {
  const announcer = document.getElementById("announcer");
  if (announcer) announcer.textContent = news;
}

/** @param {Document} page */
function show(page) {
  const [shown, fresh] = [document.querySelector("main"), page.querySelector("main[data-standing]")];
  if (!shown || !fresh) throw new Error("not the status page");
  const standing = fresh.getAttribute("data-standing");
  if (shown.dataset.standing !== standing) announce(`${standing}: ${page.getElementById("reason")?.textContent}`);
  const focused = document.activeElement?.getAttribute("aria-label");
  update(shown, fresh);
  // A finding that moves to another card is a new element.
  if (focused && document.activeElement === document.body) {
    [...shown.querySelectorAll("button")].find((button) => button.ariaLabel === focused)?.focus({ preventScroll: true });
  }
  document.title = page.title;
}

/** @param {boolean} reachable */
function showContact(reachable) {
  const banner = document.getElementById("unreachable");
  if (!banner) return;
  if (banner.hidden !== reachable) {
    announce(reachable ? "The exporter is back." : "The exporter is unreachable.");
    if (!reachable) document.title = `UNREACHABLE · ${document.title}`;
  }
  banner.hidden = reachable;
  const seconds = Math.round((Date.now() - lastAnswer.getTime()) / 1000);
  const age = seconds < 120 ? `${seconds} seconds` : `${Math.floor(seconds / 60)} minutes`;
  const time = lastAnswer.toISOString().slice(11, 19);
  if (reachable) return;
  document.querySelector("main")?.classList.add("stale");
  const remedy = "Retrying. If a login has expired, reload the page.";
  banner.textContent = `The exporter is unreachable. What follows is ${age} old, from ${time} UTC. ${remedy}`;
}

/** @returns {Promise<void>} */
async function refresh() {
  clearTimeout(timer);
  const request = ++requests;
  try {
    const response = await fetch(location.pathname, { cache: "no-store", signal: AbortSignal.timeout(GIVE_UP_MS) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (request !== requests) return;
    show(page);
    lastAnswer = new Date();
    showContact(true);
  } catch {
    if (request !== requests) return;
    showContact(false);
  }
  timer = setTimeout(refresh, EVERY_MS);
}

/**
 * @param {string} action `pause`, `play`, or a moment in seconds.
 * @returns {Promise<void>}
 */
async function steer(action) {
  // An answer that is on its way would put the slider back.
  requests++;
  clearTimeout(timer);
  await fetch(`api/v1/replay/${action}`, { method: "POST" }).catch(() => showContact(false));
  await refresh();
}

/**
 * @param {HTMLElement} button
 * @returns {Promise<void>}
 */
async function copy(button) {
  const command = button.parentElement?.querySelector("code");
  if (!command) return;
  try {
    await navigator.clipboard.writeText(command.textContent ?? "");
    button.textContent = "Copied";
    inUse.add(button);
    setTimeout(() => inUse.delete(button), COPIED_FOR_MS);
    announce("Copied.");
  } catch {
    // Browsers allow the clipboard only over HTTPS and on localhost.
    document.getSelection()?.selectAllChildren(command);
    announce("Selected. Copy it with the keyboard.");
  }
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLButtonElement)) return;
  if (target.dataset.replay) steer(target.dataset.replay);
  else copy(target);
});
document.addEventListener("pointerdown", ({ target }) => {
  const controls = target instanceof HTMLInputElement && target.parentElement;
  if (!controls) return;
  inUse.add(controls);
  for (const end of ["pointerup", "pointercancel"]) document.addEventListener(end, () => inUse.delete(controls), { once: true });
});
document.addEventListener("input", ({ target }) => {
  const output = document.querySelector(".controls output");
  if (!(target instanceof HTMLInputElement) || !output) return;
  output.textContent = new Date(target.valueAsNumber * 1000).toISOString().slice(5, 16).replace("T", " ");
});
document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement) steer(target.value);
});
timer = setTimeout(refresh, EVERY_MS);
