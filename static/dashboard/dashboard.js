// Parts of a page that update themselves, and the controls that many pages have.

const UPDATE_MILLISECONDS = 2000;
const lastSeen = new WeakMap(); // the server's HTML for each part, so that only changes are shown
let updatesBegun = 0;

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

/** Like `fetch`, but an error status or a redirect to the login is thrown. */
export async function fetched(url, options) {
  const response = await fetch(url, options);
  const isLoggedOut = response.redirected && new URL(response.url).pathname.endsWith("/login/");
  if (response.ok && !isLoggedOut) return response;
  throw Object.assign(new Error(`The server answered ${response.status}`), { status: response.status, isLoggedOut });
}

const pinnedRows = () => document.querySelector("[data-pinned-rows]")?.dataset.pinnedRows ?? "";

/** Fetch `url`, and put its elements with these ids in the place of this page's, but for those to `keep`. */
export async function update(ids, url = location.href, keep = () => false) {
  const [turn, rows] = [++updatesBegun, pinnedRows()];
  const response = await fetched(url, { headers: { "X-Live": ids.join(" "), "X-Rows": rows } });
  const page = parse(await response.text());
  if (turn !== updatesBegun || rows !== pinnedRows()) return; // a later update has superseded this one
  let isBehind = false;
  for (const id of ids) {
    const [old, fresh] = [document.getElementById(id), page.getElementById(id)];
    if (!old || !fresh || lastSeen.get(old) === fresh.outerHTML) continue;
    if (keep(old)) isBehind = true;
    else swap(old, fresh);
  }
  document.getElementById("paused").hidden = !isBehind;
  document.dispatchEvent(new Event("updated"));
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

const holdsSelectedText = (part) => !getSelection().isCollapsed && getSelection().containsNode(part, true);

async function updateLiveParts() {
  const ids = [...document.querySelectorAll("[data-live]")].map((part) => part.id);
  if (!ids.length) return;
  const updating = update(ids, location.href, holdsSelectedText).catch((error) => {
    // The job was deleted, or the role taken away. The server's page says which.
    if (![403, 404].includes(error.status)) throw error;
    location.reload();
  });
  await reportingOutage(updating);
}

export async function reportingOutage(request) {
  const error = await request.then(() => null, (error) => error);
  document.getElementById("logged-out").hidden = !error?.isLoggedOut;
  document.getElementById("offline").hidden = !error || Boolean(error.isLoggedOut);
}

async function keepUpdating() {
  const isBusy = document.querySelector("[data-live] :active, [aria-busy]");
  if (!document.hidden && !isBusy) await updateLiveParts();
  setTimeout(keepUpdating, UPDATE_MILLISECONDS);
}

function copy(button) {
  document.getElementById(button.dataset.copies).select();
  // The clipboard API is absent on plain HTTP, which is how an office network is often served.
  if (document.execCommand("copy")) button.textContent = "Copied";
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copies]")) copy(target);
});

// A choice made with the mouse applies at once. Arrow keys only browse, until Enter on the button.
let usesPointer = false;
document.addEventListener("pointerdown", () => (usesPointer = true));
document.addEventListener("keydown", () => (usesPointer = false));

document.addEventListener("change", ({ target }) => {
  if (usesPointer && target.matches("[data-sends-itself] select")) target.form.requestSubmit();
});

// After Back, a browser would show the filters as they were last edited, over the earlier list.
const filterForms = document.querySelectorAll("form.filters");
for (const form of filterForms) form.setAttribute("autocomplete", "off");
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of filterForms) form.reset();
});

for (const part of document.querySelectorAll("[data-live]")) lastSeen.set(part, part.outerHTML);
setTimeout(keepUpdating, UPDATE_MILLISECONDS / 4);
