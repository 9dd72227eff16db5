// The page viewer: a box on the page and its text highlight each other, and pages turn in place.

import { update } from "./dashboard.js";

const TABS = { w: "words", c: "tables", f: "fields" };
const SIDEWAYS = { ArrowRight: 1, ArrowLeft: -1 };
const VERTICAL = { ArrowDown: 1, ArrowUp: -1 };

const viewer = () => document.getElementById("viewer");
const twins = (key) => [...viewer().querySelectorAll(`[data-key="${key}"]`)];

function mark(name, ...keys) {
  for (const element of viewer().querySelectorAll(`.${name}`)) element.classList.remove(name);
  for (const element of keys.filter(Boolean).flatMap(twins)) element.classList.add(name);
}

/** Scroll the element's own pane, and never the window. */
function reveal(element) {
  const pane = element.closest(".pane");
  const inner = element.getBoundingClientRect();
  const outer = pane.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 3;
  if (inner.left < outer.left || inner.right > outer.right) pane.scrollLeft += inner.left - outer.left - outer.width / 3;
}

function choose(...keys) {
  document.getElementById(`tab-${TABS[keys[0][0]]}`).checked = true;
  mark("chosen", ...keys);
  twins(keys[0]).forEach(reveal);
}

/** Show one of this page's matches: the best, unless a number is given. -1 is the last. */
function showMatch(number) {
  const find = document.getElementById("find");
  const count = Number(find?.dataset.count);
  if (!count) return;
  const shown = ((number ?? Number(find.dataset.best)) + count) % count;
  document.getElementById("match-number").textContent = shown + 1;
  choose(...[...viewer().querySelectorAll(`[data-match="${shown}"]`)].map((word) => word.dataset.key));
}

/** Go to the next or the previous match. The link leads to the page that has it, if this one does not. */
function stepToMatch(link) {
  const step = Number(link.dataset.step);
  const wanted = Number(document.getElementById("match-number")?.textContent) - 1 + step;
  if (wanted >= 0 && wanted < Number(link.closest("form").dataset.count)) showMatch(wanted);
  else turnTo(link.href, step > 0 ? 0 : -1);
}

async function turnTo(url, match) {
  viewer().ariaBusy = "true";
  const hasTurned = await update(["viewer"], url).then(() => true, () => false);
  viewer().ariaBusy = null;
  const notice = document.getElementById("turn-failed");
  notice.hidden = hasTurned;
  if (hasTurned) {
    history.replaceState(null, "", url);
    showMatch(match);
  } else {
    document.getElementById("page-number").form.reset();
    notice.scrollIntoView({ block: "nearest" });
  }
}

/** The item in the next row down (1) or up (-1) that is most nearly in line with this one. */
function inNextRow(items, current, direction) {
  const from = current.getBoundingClientRect();
  const others = items.map((item) => {
    const box = item.getBoundingClientRect();
    const distance = direction > 0 ? box.top - from.bottom : from.top - box.bottom;
    const middle = (from.left + from.right) / 2;
    return { item, distance, offset: Math.max(box.left - middle, middle - box.right, 0) };
  });
  const beyond = others.filter(({ distance }) => distance > -2); // the borders of cells overlap
  const nearest = Math.min(...beyond.map(({ distance }) => distance));
  const row = beyond.filter(({ distance }) => distance < nearest + 4);
  return row.sort((first, second) => first.offset - second.offset)[0]?.item;
}

document.addEventListener("pointerover", ({ target }) => {
  if (viewer()) mark("pointed", target.closest("#viewer [data-key]")?.dataset.key);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-turns], #find a");
  const item = event.target.closest("#viewer [data-key]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (!viewer().contains(link)) viewer().scrollIntoView();
    if (link.dataset.step) stepToMatch(link);
    else turnTo(link.href);
  } else if (item) {
    choose(item.dataset.key);
  }
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-turns]")) return;
  event.preventDefault();
  const next = event.target.querySelector("#next-match");
  const text = event.target.elements.q;
  if (next && text.value === text.defaultValue) stepToMatch(next); // Enter again, as in a browser
  else turnTo(`?${new URLSearchParams(new FormData(event.target))}`);
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!target.matches(".found") || !(key in SIDEWAYS || key in VERTICAL) || event.altKey) return;
  const items = [...target.querySelectorAll("[data-key]")];
  const current = items.find((item) => item.matches(".chosen"));
  let next = items[0];
  if (current && key in VERTICAL) next = inNextRow(items, current, VERTICAL[key]);
  else if (current) next = items[items.indexOf(current) + SIDEWAYS[key]];
  if (!next) return;
  event.preventDefault();
  choose(next.dataset.key);
});

// The theme shows the page only after its scripts have run, and nothing can be scrolled before.
addEventListener("load", () => {
  if (location.hash === "#viewer") viewer()?.scrollIntoView();
  showMatch();
});
