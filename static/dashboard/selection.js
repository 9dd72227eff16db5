// The selection in the job list. It is always a set of job numbers: the ticked rows, and those
// on other pages that "Select all that match" added. The bar counts exactly what the form sends.

import { fetched, reportingOutage, update } from "./dashboard.js";

const form = document.getElementById("selection");
const byId = (id) => document.getElementById(id);
const boxes = () => [...form.querySelectorAll("[type=checkbox][name=job]")];

let elsewhere = [];
let isCut = false; // more jobs match than one action takes

function show() {
  const rows = boxes();
  const ticked = rows.filter((box) => box.checked).length;
  const count = ticked + elsewhere.length;
  const parts = [`${count.toLocaleString("en")} selected`];
  if (elsewhere.length) parts.push(`${elsewhere.length.toLocaleString("en")} of them on other pages`);
  byId("elsewhere").value = elsewhere.join(" ");
  byId("selected").textContent = parts.join(", ");
  byId("bulk").hidden = !count;
  byId("cut").hidden = !isCut;
  if (byId("select-all")) {
    byId("select-all").checked = ticked === rows.length;
    byId("select-all").indeterminate = ticked > 0 && ticked < rows.length;
  }
  byId("select-matching").hidden = elsewhere.length > 0 || !form.querySelector(".paging");
  // New jobs would push the ticked ones off the page, so updates ask for these same rows.
  form.dataset.pinnedRows = count ? rows.map((box) => box.value).join(" ") : "";
}

function clearSelection() {
  tickAll(false);
  [elsewhere, isCut] = [[], false];
}

function tickAll(checked) {
  for (const box of boxes()) box.checked = checked;
}

async function selectMatching(button) {
  const matching = await (await fetched(button.dataset.address + location.search)).json();
  const ids = new Set(matching.ids.map(String));
  for (const box of boxes()) box.checked = ids.delete(box.value);
  [elsewhere, isCut] = [[...ids], matching.is_cut];
}

/** Sends the state that the user chose, so a stale page undoes nobody else's change. */
async function toggleStop(control) {
  const body = new FormData(byId("csrf-form"));
  body.set("action", control.ariaChecked === "false" ? "stop" : "resume");
  body.set("job", control.dataset.job);
  await fetched(form.getAttribute("action"), { method: "POST", body, headers: { "X-Live": "" } });
  await update(["jobs"]);
}

form.addEventListener("change", ({ target }) => {
  if (target.id === "select-all") tickAll(target.checked);
  if (!boxes().some((box) => box.checked)) clearSelection(); // removing the last tick ends it
  show();
});

form.addEventListener("click", async ({ target }) => {
  if (target.matches(".switch")) await reportingOutage(toggleStop(target));
  else if (target.id === "select-matching") await reportingOutage(selectMatching(target));
  else if (target.id === "select-none") clearSelection();
  else return;
  show();
});

document.addEventListener("updated", show);
addEventListener("pageshow", show);
