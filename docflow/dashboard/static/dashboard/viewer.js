// The page viewer: a box on the page and its text highlight each other, and pages turn in place.

import { reportingOutage, update } from "./dashboard.js";

const TABS = { w: "words", c: "tables", f: "fields" };
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

const viewer = () => document.getElementById("viewer");
const twins = (key) => [...viewer().querySelectorAll(`[data-key="${key}"]`)];

function mark(name, key) {
  for (const element of viewer().querySelectorAll(`.${name}`)) element.classList.remove(name);
  if (key) for (const element of twins(key)) element.classList.add(name);
}

/** Scroll the element's own pane, and never the window. */
function reveal(element) {
  const pane = element.closest(".pane");
  const inner = element.getBoundingClientRect();
  const outer = pane.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 3;
  if (inner.left < outer.left || inner.right > outer.right) pane.scrollLeft += inner.left - outer.left - outer.width / 3;
}

function choose(key) {
  document.getElementById(`tab-${TABS[key[0]]}`).checked = true;
  mark("chosen", key);
  twins(key).forEach(reveal);
}

function showFirstHit() {
  const hit = viewer()?.querySelector(".found .hit");
  if (hit) choose(hit.dataset.key);
}

async function turnTo(url) {
  viewer().ariaBusy = "true";
  await reportingOutage(update(["viewer"], url).then(() => history.replaceState(null, "", url)));
  viewer().ariaBusy = null;
  showFirstHit();
}

document.addEventListener("pointerover", ({ target }) => {
  if (viewer()) mark("pointed", target.closest("#viewer [data-key]")?.dataset.key);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-turns]");
  const item = event.target.closest("#viewer [data-key]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (!viewer().contains(link)) viewer().scrollIntoView();
    turnTo(link.href);
  } else if (item) {
    choose(item.dataset.key);
  }
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches("[data-turns]")) return;
  event.preventDefault();
  turnTo(`?${new URLSearchParams(new FormData(event.target))}`);
});

document.addEventListener("keydown", (event) => {
  if (!event.target.matches(".found") || !(event.key in STEPS) || event.altKey) return;
  const items = [...event.target.querySelectorAll("[data-key]")];
  const next = items[items.findIndex((item) => item.matches(".chosen")) + STEPS[event.key]];
  if (!next) return;
  event.preventDefault();
  choose(next.dataset.key);
});

// The theme shows the page only after its scripts have run, and nothing can be scrolled before.
addEventListener("load", () => {
  if (location.hash === "#viewer") viewer()?.scrollIntoView();
  showFirstHit();
});
