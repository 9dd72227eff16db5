// The document on the review screen: its pages, the marks on them, and picking words.

const SVG = "http://www.w3.org/2000/svg";
const ZOOMS = [0.35, 0.5, 0.7, 1, 1.4, 2, 2.8];
const MARGIN = 2; // points around a marked value
const pane = document.getElementById("pages");
const papers = [...pane.querySelectorAll(".paper")];
const loads = new Map(); // for each page's element, the promise of its words
let zoom = ZOOMS.indexOf(1);

const paperOf = (page) => papers.find((paper) => Number(paper.dataset.page) === page);
const overlaps = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
const around = (boxes) => [Math.min, Math.min, Math.max, Math.max].map((pick, side) => pick(...boxes.map((box) => box[side])));

function place(rect, [left, top, right, bottom], margin = 0) {
  const sides = { x: left - margin, y: top - margin, width: right - left + 2 * margin, height: bottom - top + 2 * margin };
  for (const [name, value] of Object.entries(sides)) rect.setAttribute(name, value);
  return rect;
}

const rectangle = (box, margin) => place(document.createElementNS(SVG, "rect"), box, margin);

async function fetchWords(paper) {
  const { width, height, words } = await (await fetch(paper.dataset.words)).json();
  paper.style.aspectRatio = `${width} / ${height}`;
  paper.querySelector("svg").setAttribute("viewBox", `0 0 ${width} ${height}`);
  paper.classList.add("measured");
  paper.querySelector(".words").replaceChildren(...words.map(({ box }) => rectangle(box)));
  return words;
}

/** A page that could not be read still has its picture. The next call tries again. */
function wordsOf(paper) {
  if (!loads.has(paper)) loads.set(paper, fetchWords(paper).catch(() => (loads.delete(paper), [])));
  return loads.get(paper);
}

/** Draw these values, each with `page`, `box` and a `className`. */
export function mark(values) {
  for (const paper of papers) paper.querySelector(".values").replaceChildren();
  for (const { page, box, className } of values) {
    if (box) paperOf(page)?.querySelector(".values").appendChild(rectangle(box, MARGIN)).setAttribute("class", className);
  }
}

/** Scroll to the value that is marked as current, unless it is in view. */
export async function showCurrent() {
  const paper = pane.querySelector(".current")?.closest(".paper");
  if (!paper) return;
  await wordsOf(paper);
  const [value, view] = [pane.querySelector(".current"), pane].map((element) => element?.getBoundingClientRect());
  if (!value) return;
  const offset = (start, end, room) =>
    value[start] >= view[start] + room && value[end] <= view[end] - room ? 0 : (value[start] + value[end] - view[start] - view[end]) / 2;
  pane.scrollBy(offset("left", "right", 0), offset("top", "bottom", view.height / 8));
}

export const scroll = (direction) => pane.scrollBy(0, direction * pane.clientHeight * 0.8);

export function zoomBy(steps) {
  const middle = (pane.scrollTop + pane.clientHeight / 2) / pane.scrollHeight;
  zoom = Math.min(Math.max(zoom + steps, 0), ZOOMS.length - 1);
  pane.style.setProperty("--zoom", ZOOMS[zoom]);
  pane.scrollTop = middle * pane.scrollHeight - pane.clientHeight / 2;
  showCurrent();
}

/** Call `picked` with the text, page and box of the words that are clicked or dragged over. */
export function onPick(picked) {
  let chosen = [];
  for (const paper of papers) {
    const [svg, band] = [paper.querySelector("svg"), paper.querySelector(".band")];
    let start = null;
    const pointAt = ({ clientX, clientY }) => {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
      return [x, y, x, y];
    };
    const end = () => {
      start = null;
      place(band, [0, 0, 0, 0]);
    };
    svg.addEventListener("mousedown", (event) => event.preventDefault()); // the field keeps the focus
    svg.addEventListener("pointerdown", (event) => {
      if (event.button === 0) start = pointAt(event);
    });
    svg.addEventListener("pointermove", (event) => start && place(band, around([start, pointAt(event)])));
    svg.addEventListener("pointerleave", end);
    svg.addEventListener("pointerup", async (event) => {
      if (!start) return;
      const area = around([start, pointAt(event)]);
      end();
      const words = await wordsOf(paper);
      let touched = words.filter(({ box }) => overlaps(box, area));
      // The boxes of sloping lines overlap, and a click means only the nearest word.
      const distance = ({ box }) => Math.abs(box[1] + box[3] - area[1] - area[3]);
      if (area[2] - area[0] < MARGIN && area[3] - area[1] < MARGIN) touched = touched.sort((a, b) => distance(a) - distance(b)).slice(0, 1);
      if (!touched.length) return;
      chosen = words.filter((word) => touched.includes(word) || (event.shiftKey && chosen.includes(word)));
      picked({ text: chosen.map(({ text }) => text).join(" "), page: Number(paper.dataset.page), box: around(chosen.map(({ box }) => box)) });
    });
  }
  document.addEventListener("focusin", () => (chosen = []));
}

function showPageNumber() {
  const middle = pane.getBoundingClientRect().top + pane.clientHeight / 2;
  const index = Math.max(papers.findLastIndex((paper) => paper.getBoundingClientRect().top < middle), 0);
  const label = document.getElementById("page-number");
  if (label) label.textContent = `Page ${index + 1} of ${papers.length}`;
}

const nearView = new IntersectionObserver(
  (entries) => entries.forEach(({ target, isIntersecting }) => isIntersecting && wordsOf(target)),
  { root: pane, rootMargin: "100%" },
);
for (const paper of papers) nearView.observe(paper);
pane.addEventListener("scroll", showPageNumber);
showPageNumber();
for (const [id, steps] of [["zoom-in", 1], ["zoom-out", -1]]) {
  document.getElementById(id).addEventListener("mousedown", (event) => event.preventDefault());
  document.getElementById(id).addEventListener("click", () => zoomBy(steps));
}
