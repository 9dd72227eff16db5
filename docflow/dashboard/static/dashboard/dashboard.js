// Parts of a page that update themselves, and the controls of the lists.

const UPDATE_MILLISECONDS = 2000;
const lastSeen = new WeakMap(); // the server's HTML for each part, so that only changes are shown
let updatesBegun = 0;

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

/** Fetch `url`, and put its elements with these ids in the place of this page's. */
export async function update(ids, url = location.href) {
  const turn = ++updatesBegun;
  const response = await fetch(url, { headers: { "X-Live": ids.join(" ") } });
  if (!response.ok || response.redirected) throw new Error(`The server answered ${response.status}`);
  const fresh = parse(await response.text());
  if (turn !== updatesBegun) return; // a later update knows better
  for (const id of ids) replace(document.getElementById(id), fresh.getElementById(id));
  showSelection();
}

function replace(old, fresh) {
  if (!old || !fresh || lastSeen.get(old) === fresh.outerHTML) return;
  if (old.querySelector("[name=job]:checked")) {
    // New jobs would push the selected ones off the page, so the rows stay and only change.
    for (const row of old.querySelectorAll("tr[id]")) replace(row, fresh.querySelector(`#${row.id}`));
    lastSeen.delete(old);
  } else {
    swap(old, fresh);
  }
}

/** Keep what the user did: ticks, opened details and the focus. */
function swap(old, fresh) {
  lastSeen.set(fresh, fresh.outerHTML);
  const twin = (element) => fresh.querySelector(`#${CSS.escape(element.id)}`);
  for (const input of old.querySelectorAll("input[id]:is([type=checkbox], [type=radio])")) {
    if (twin(input)) twin(input).checked = input.checked;
  }
  for (const details of old.querySelectorAll("details[id]")) {
    if (twin(details)) twin(details).open = details.open;
  }
  const focusable = (part) => [...part.querySelectorAll("a[href], button, input, summary, [tabindex]")];
  const focused = document.activeElement;
  const place = focusable(old).indexOf(focused);
  old.replaceWith(fresh);
  if (place >= 0) ((focused.id && twin(focused)) || focusable(fresh)[place])?.focus({ preventScroll: true });
}

async function updateLiveParts() {
  const ids = [...document.querySelectorAll("[data-live]")].map((part) => part.id);
  if (ids.length) await reportingOutage(update(ids));
}

export async function reportingOutage(request) {
  const failed = await request.then(() => false, () => true);
  document.getElementById("offline").hidden = !failed;
}

async function keepUpdating() {
  const isBusy = document.querySelector("[data-live] :active, [aria-busy]") || !getSelection().isCollapsed;
  if (!document.hidden && !isBusy) await updateLiveParts();
  setTimeout(keepUpdating, UPDATE_MILLISECONDS);
}

function showSelection() {
  const bulk = document.getElementById("bulk");
  if (!bulk) return;
  const count = document.querySelectorAll("[name=job]:checked").length;
  bulk.hidden = !count;
  document.getElementById("selected").textContent = `${count} selected`;
}

/** Sends the state that the user chose, so a stale page undoes nobody else's change. */
async function toggleStop(control) {
  const form = document.getElementById("selection");
  const stops = control.ariaChecked === "false";
  const body = new URLSearchParams({
    csrfmiddlewaretoken: form.elements.csrfmiddlewaretoken.value,
    action: stops ? "stop" : "resume",
    job: control.dataset.job,
  });
  const send = async () => {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body, headers: { "X-Live": "" } });
    if (!response.ok) throw new Error(`The server answered ${response.status}`);
    await update(["jobs"]);
  };
  await reportingOutage(send());
}

function copy(button) {
  document.getElementById(button.dataset.copies).select();
  // The clipboard API is absent on plain HTTP, which is how an office network is often served.
  if (document.execCommand("copy")) button.textContent = "Copied";
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".switch")) toggleStop(target);
  if (target.matches("[data-copies]")) copy(target);
});

// A choice made with the mouse applies at once. Arrow keys only browse, until Enter on the button.
let usesPointer = false;
document.addEventListener("pointerdown", () => (usesPointer = true));
document.addEventListener("keydown", () => (usesPointer = false));

document.addEventListener("change", ({ target }) => {
  if (target.id === "select-all") {
    for (const box of document.querySelectorAll("[type=checkbox][name=job]")) box.checked = target.checked;
  }
  if (usesPointer && target.matches("[data-sends-itself] select")) target.form.requestSubmit();
  showSelection();
});

for (const part of document.querySelectorAll("[data-live]")) lastSeen.set(part, part.outerHTML);
addEventListener("pageshow", showSelection);
setTimeout(keepUpdating, UPDATE_MILLISECONDS / 4);
