// The review screen. A value is saved when its field is left, and the server answers with the
// invoice's whole state. Changes are sent one at a time, since each needs the version of the last.

import * as pages from "./review-pages.js";

const PREVIEW_MILLISECONDS = 250;
const PRESENCE_MILLISECONDS = 25000;
const byId = (id) => document.getElementById(id);
const screen = byId("review");
const edits = new Map(); // for each field, what was entered and is not saved yet
const errors = new Map(); // for each field, why that was refused
const visited = new Set(); // the fields in which Enter was pressed
let state = JSON.parse(byId("state").textContent);
let failed = []; // the checks that fail with what is on the screen
let queue = Promise.resolve();
let conflicts = 0;
let previewTimer;
let isLeaving = false;

const fields = () => [...byId("values").querySelectorAll("[data-name]")];
const isField = (element) => Boolean(element?.matches("[data-name]"));
const rowPath = (row) => `${row.parentElement.id}.${row.sectionRowIndex}`;
const pathOf = (field) => (field.closest("tr") ? `${rowPath(field.closest("tr"))}.` : "") + field.dataset.name;
const savedValue = (field) => state.values[pathOf(field)]?.value ?? "";
const labelOf = (field) => field.ariaLabel ?? field.labels[0].textContent;

/** The marked fields, check by check. Within a check, the value that is most likely wrong is first. */
function doubtful() {
  const marked = new Map([...screen.querySelectorAll("[data-name].doubtful")].map((field) => [pathOf(field), field]));
  const concerns = (paths, path) => paths.includes(path) || (paths.includes("items") && /^items.*amount$/.test(path));
  const suspicion = (path) => failed.filter(({ paths }) => concerns(paths, path)).length - (state.values[path]?.confidence ?? 1);
  const paths = failed.flatMap(({ paths }) => paths.toSorted((a, b) => suspicion(b) - suspicion(a)));
  return [...new Set(paths)].flatMap((path) => marked.get(path) ?? []);
}

// Showing the state

/** Setting an attribute has a cost even if nothing changes, and an invoice may have thousands of fields. */
function set(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

function showRows(name, count) {
  const body = byId(name);
  while (body.rows.length > count) body.rows[count].remove();
  while (body.rows.length < count) body.append(byId(`${name}-row`).content.cloneNode(true));
  return [...body.rows];
}

function show(next) {
  state = next;
  // An empty last row takes a new item.
  showRows("items", state.items + state.isEditable).forEach((row, index) => {
    row.classList.toggle("new", index === state.items);
    set(row.cells[0], "data-number", index === state.items ? "" : String(index + 1));
    set(row.querySelector("input"), "placeholder", index === state.items ? "Add an item" : "");
    for (const field of row.querySelectorAll("input")) set(field, "aria-label", `Item ${index + 1}, ${field.dataset.label}`);
  });
  showRows("adjustments", state.adjustments.length + state.isEditable).forEach((row, index) => {
    row.classList.toggle("new", index === state.adjustments.length);
    row.cells[0].textContent = row.querySelector("input").ariaLabel = state.adjustments[index] ?? "Add a charge, or a discount with a minus";
  });
  for (const field of fields()) {
    if (!edits.has(field) && field.value !== savedValue(field)) field.value = savedValue(field);
    if (field.matches(".text")) set(field, "title", field.value); // it may be cut off
    field.toggleAttribute(field.matches("select") ? "disabled" : "readonly", !state.isEditable);
    const readAs = byId(`read-${pathOf(field)}`);
    if (readAs) readAs.textContent = state.readAs[pathOf(field)] ?? "";
    field.classList.toggle("corrected", pathOf(field) in state.readAs);
  }
  screen.classList.toggle("editable", state.isEditable);
  for (const id of ["approve", "reject", "reopen"]) byId(id)?.toggleAttribute("hidden", state.isEditable === (id === "reopen"));
  for (const id of ["status", "history"]) byId(id).innerHTML = state.parts[id];
  showChecks(state);
}

function showChecks(source) {
  failed = source.failed;
  // The box does not shrink while a value is being typed, or its field would move.
  const box = byId("checks").parentElement;
  box.style.minHeight = edits.size ? `min(${box.offsetHeight}px, 30%)` : "";
  byId("checks").innerHTML = source.parts.checks;
  showMarks();
}

function showMarks() {
  const focused = document.activeElement;
  const reasons = new Map();
  if (state.status === "review") {
    failed.forEach(({ paths }, index) => paths.forEach((path) => reasons.set(path, [...(reasons.get(path) ?? []), `check-${index}`])));
  }
  const marks = [];
  for (const field of fields()) {
    const path = pathOf(field);
    field.classList.toggle("doubtful", reasons.has(path));
    set(field, "aria-invalid", String(errors.has(field)));
    set(field, "aria-describedby", reasons.get(path)?.join(" ") ?? "");
    const place = edits.get(field)?.box ? edits.get(field) : state.values[path];
    marks.push({ ...place, className: `${reasons.has(path) ? "doubtful" : ""} ${field === focused ? "current" : ""}` });
  }
  pages.mark(marks);
  screen.classList.toggle("items-doubtful", reasons.has("items"));
  const own = (isField(focused) && reasons.get(pathOf(focused))) || [];
  for (const check of byId("checks").children) check.classList.toggle("current", own.includes(check.id));
  byId(own[0])?.scrollIntoView({ block: "nearest" });
}

function showProblem(message = "") {
  const lines = [message, ...[...errors].map(([field, error]) => `${labelOf(field)}: ${error}`)];
  byId("problem").textContent = lines.join(" ").trim();
  byId("problem").hidden = !byId("problem").textContent;
}

function focus(element) {
  element?.focus();
  element?.select?.();
}

// Talking to the server

function post(address, values, options) {
  const body = new FormData(byId("csrf-form"));
  for (const [name, value] of Object.entries(values)) body.set(name, value);
  return fetch(address, { method: "POST", body, ...options });
}

/** Gives the new `state`, or an `error` with the HTTP `status`. */
async function ask(action, more) {
  const change = JSON.stringify({ action, version: state.version, ...more });
  const response = await post(screen.dataset.change, { change }).catch(() => null);
  if (response?.headers.get("Content-Type") === "application/json") return { status: response.status, ...(await response.json()) };
  if (response?.status === 404) return { status: 404, error: "This invoice has been deleted." };
  if (response?.redirected || response?.status === 403) {
    return { error: "Nothing was saved, because your session has ended or your role has changed. Log in again in another tab, and then try again." };
  }
  return { error: "The service did not answer, so this may not be saved. Try again." };
}

/** Run a step after the earlier ones. It is dropped if a colleague's change is found meanwhile. */
function inTurn(step) {
  const seen = conflicts;
  queue = queue.catch(reportError).then(() => seen === conflicts && step());
  return queue;
}

/** Make a change, and say whether it was made. */
async function change(action, more, field) {
  const { state: next, error, status } = await ask(action, more);
  if (status === 409) {
    const lost = [...edits].map(([field, { text }]) => `${labelOf(field)} “${text}”`).join(", ");
    conflicts++;
    edits.clear();
    errors.clear();
    show(next);
    showProblem(`${error} The screen now shows the latest values.${lost && ` You had entered: ${lost}.`}`);
    return null;
  }
  if (status === 404) edits.clear();
  if (status === 400 && field) errors.set(field, error);
  showProblem(status === 400 && field ? "" : error);
  showMarks();
  return next;
}

/** Save what was entered in the field. Resolves to whether nothing is left unsaved there. */
function save(field) {
  clearTimeout(previewTimer);
  return inTurn(async () => {
    const edit = edits.get(field);
    if (!edit) return true;
    errors.delete(field);
    const next = await change("correct", { edits: [{ path: pathOf(field), ...edit }] }, field);
    if (!next) return false;
    if (edits.get(field) === edit) edits.delete(field); // unless more was typed meanwhile
    show(next);
    return true;
  });
}

async function saveAll() {
  const saved = await Promise.all([...edits.keys()].map(save));
  await queue;
  focus([...errors.keys()][0]);
  return saved.every(Boolean);
}

function enter(field, edit) {
  edits.set(field, edit);
  if (!edit.box && edit.text === savedValue(field)) return undo(field);
  if (errors.delete(field)) showProblem();
  field.ariaInvalid = false;
  clearTimeout(previewTimer);
  previewTimer = setTimeout(() => inTurn(() => preview(field)), edit.box ? 0 : PREVIEW_MILLISECONDS);
}

/** Show the checks as they would be with what is being entered. */
async function preview(field) {
  const edit = edits.get(field);
  if (!edit) return;
  const answer = await ask("preview", { edits: [{ path: pathOf(field), ...edit }] });
  if (edits.get(field) === edit) showChecks(answer.state ?? state);
}

function undo(field) {
  edits.delete(field);
  errors.delete(field);
  showProblem();
  show(state);
}

// What the keys and buttons do

/** Save the value, or confirm it if it is doubtful, and go to the next that is. */
async function confirm(field) {
  if (state.isEditable && !edits.has(field) && field.value && field.matches(".doubtful")) edits.set(field, { text: field.value });
  if (!(await save(field)) || document.activeElement !== field || edits.has(field)) return;
  visited.add(field);
  // A new item is entered from left to right, up to its amount.
  const amount = field.closest("tr:not(.new)")?.querySelector("[data-name=amount]");
  if (amount && amount !== field && !amount.value) focus(fields()[fields().indexOf(field) + 1]);
  else focus(doubtful().find((other) => !visited.has(other)) ?? byId("approve") ?? byId("next"));
}

async function removeRow(row) {
  if (!row || row.matches(".new")) return;
  await inTurn(async () => {
    const next = row.isConnected && (await change("correct", { edits: [{ path: rowPath(row), text: "" }] }));
    if (!next) return;
    const following = (row.nextElementSibling ?? byId("items").lastElementChild).querySelector("input");
    for (const field of row.querySelectorAll("input")) [edits, errors].forEach((map) => map.delete(field));
    row.remove();
    showProblem();
    show(next);
    focus(following);
  });
}

/** Resolves to the reason that was given, or to null if the dialog was cancelled. */
function askReason(isApproval) {
  const dialog = byId("decision");
  byId("decision-title").textContent = isApproval ? "Approve although a check fails?" : "Reject this invoice?";
  byId("decision-checks").replaceChildren(...failed.map(({ message }) => Object.assign(document.createElement("li"), { textContent: message })));
  byId("decision-checks").hidden = !isApproval;
  byId("decide").textContent = isApproval ? "Approve anyway" : "Reject";
  byId("decide").classList.toggle("delete", !isApproval);
  byId("note").value = dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue ? byId("note").value : null), { once: true }));
}

/** Run one decision at a time, so that a key pressed twice decides once. */
const once = (step) => async () => {
  if (isLeaving) return;
  isLeaving = true;
  isLeaving = await step().catch(reportError);
  if (isLeaving) location.assign(byId("next").href);
};

function decision(action) {
  return once(async () => {
    const seen = conflicts;
    if (!state.isEditable || !(await saveAll()) || seen !== conflicts) return false;
    const note = action === "reject" || failed.length ? await askReason(action === "approve") : "";
    return note !== null && Boolean(await inTurn(() => change(action, { note })));
  });
}

const [approve, reject, skip] = [decision("approve"), decision("reject"), once(saveAll)];

async function reopen() {
  const next = await inTurn(() => change("reopen"));
  if (next) start(next);
}

function step(field, direction) {
  const inColumn = (other) => other.dataset.name === field.dataset.name;
  const column = fields().filter(field.closest("tr") ? inColumn : (other) => !other.closest("tr"));
  focus(column[column.indexOf(field) + direction] ?? fields()[fields().indexOf(field) + direction]);
}

const WITH_ALT = {
  r: reject,
  n: skip,
  a: () => state.isEditable && focus(byId("items").lastElementChild.querySelector("input")),
  x: (target) => state.isEditable && removeRow(target.closest("tbody tr")),
  i: () => pages.zoomBy(1),
  o: () => pages.zoomBy(-1),
  k: () => byId("keys").showModal(),
};
const IN_FIELD = {
  Enter: confirm,
  Escape: undo,
  ArrowUp: (field) => step(field, -1),
  ArrowDown: (field) => step(field, 1),
};
const ANYWHERE = { PageUp: () => pages.scroll(-1), PageDown: () => pages.scroll(1) };

function commandFor({ key, code, target, altKey, ctrlKey, metaKey, shiftKey }) {
  if (key === "Enter" && (ctrlKey || metaKey)) return approve;
  if (ctrlKey || metaKey || shiftKey) return null;
  // With Alt, a Mac's keys give other characters.
  if (altKey) return WITH_ALT[/^[a-z]$/.test(key) ? key : code.replace("Key", "").toLowerCase()];
  const isChoosing = target.matches("select") && key.startsWith("Arrow");
  return ANYWHERE[key] ?? (isField(target) && !isChoosing && IN_FIELD[key]);
}

document.addEventListener("keydown", (event) => {
  // A key that is held down must not confirm and approve one invoice after another.
  if (event.key === "Enter" && event.repeat) return event.preventDefault();
  const command = !event.isComposing && !document.querySelector("dialog[open]") && commandFor(event);
  if (!command) return;
  event.preventDefault();
  command(event.target);
});

byId("values").addEventListener("input", ({ target }) => {
  const { page, box } = edits.get(target) ?? {};
  enter(target, { text: target.value, page, box });
});
byId("values").addEventListener("focusin", () => {
  showMarks();
  pages.showCurrent();
});
byId("values").addEventListener("focusout", ({ target }) => {
  if (edits.has(target) && !errors.has(target) && document.hasFocus()) save(target);
});
byId("values").addEventListener("click", ({ target }) => target.closest("button.remove") && removeRow(target.closest("tr")));
byId("checks").addEventListener("click", ({ target }) => {
  const paths = target.closest("[data-paths]")?.dataset.paths.split(" ") ?? [];
  focus(fields().find((field) => paths.includes(pathOf(field))));
});
byId("approve")?.addEventListener("click", approve);
byId("reject")?.addEventListener("click", reject);
byId("reopen")?.addEventListener("click", reopen);
byId("show-keys").addEventListener("click", WITH_ALT.k);
byId("next").addEventListener("click", (event) => {
  event.preventDefault();
  skip();
});
byId("back").addEventListener("click", async (event) => {
  if (!edits.size) return;
  event.preventDefault();
  if (await saveAll()) location.assign(byId("back").href);
});
addEventListener("beforeunload", (event) => edits.size && event.preventDefault());

pages.onPick((edit) => {
  const field = document.activeElement;
  if (!state.isEditable || !isField(field) || field.matches("select")) return;
  field.value = edit.text;
  enter(field, edit);
  showMarks();
});

async function reportPresence() {
  const answer = await post(screen.dataset.presence, {}).then((response) => response.json()).catch(() => ({}));
  byId("colleague").textContent = `${answer.colleague} has this open too`;
  byId("colleague").hidden = !answer.colleague;
}

if (screen.dataset.presence) {
  reportPresence();
  setInterval(() => document.hidden || reportPresence(), PRESENCE_MILLISECONDS);
  addEventListener("pagehide", () => post(screen.dataset.presence, { left: "yes" }, { keepalive: true }).catch(() => {}));
}

function start(first) {
  show(first);
  focus(state.status === "review" ? (doubtful()[0] ?? byId("value-number")) : byId("next"));
}

start(state);
