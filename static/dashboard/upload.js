// Send each file in a request of its own, a few at a time, and follow its job to the end.

import { fetched, parse, reportingOutage } from "./dashboard.js";

const MAX_CONCURRENT_UPLOADS = 3;
const UPDATE_MILLISECONDS = 1000;
const LOGGED_OUT = "Your session has ended. Log in in another tab, and try again here.";

const form = document.getElementById("options");
const chooser = document.getElementById("files");
const dropzone = document.getElementById("dropzone");
const rows = document.querySelector("#sent tbody");
const copyOf = (id) => document.getElementById(id).content.cloneNode(true);

const waiting = [];
const followed = new Map(); // the row of each job that has not ended
let sending = 0;

// `crypto.randomUUID` is absent on plain HTTP.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** A retry keeps its key, so a file that arrived although the reply was lost makes one job. */
function add(file, key = newKey()) {
  const row = copyOf("file-row").firstElementChild;
  row.querySelector("bdi").textContent = file.name;
  rows.append(row);
  document.getElementById("sent").hidden = false;
  const fields = new FormData(form); // the choices as they are now, whatever changes later
  fields.append("key", key);
  fields.append("file", file);
  waiting.push({ file, row, fields });
  sendWaiting();
}

function sendWaiting() {
  while (sending < MAX_CONCURRENT_UPLOADS && waiting.length) {
    const upload = waiting.shift();
    sending += 1;
    send(upload)
      .then((job) => follow(upload, job), (error) => showError(upload, error.message))
      .finally(() => {
        sending -= 1;
        sendWaiting();
      });
  }
  showTotals();
}

/** With XMLHttpRequest, since `fetch` does not say how much it has sent. */
function send({ file, row, fields }) {
  return new Promise((resolve, reject) => {
    if (file.size > Number(form.dataset.maxBytes)) throw new Error("It is too large. Send it in parts.");
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => {
      row.querySelector("progress").value = loaded / total;
      row.querySelector(".muted").textContent = `Sending: ${Math.round((100 * loaded) / total)}%`;
    };
    request.onload = () => {
      if (request.status === 202) resolve(request.response);
      else if (new URL(request.responseURL).pathname.endsWith("/login/")) reject(new Error(LOGGED_OUT));
      else reject(new Error(request.response?.message ?? "It was not accepted. Reload this page and try again."));
    };
    request.onerror = () => reject(new Error("The file could not be read, or the connection broke."));
    request.responseType = "json";
    request.open("POST", location.pathname);
    request.send(fields);
  });
}

function follow({ row }, job) {
  row.querySelector("a").href = job.url;
  followed.set(String(job.id), row);
}

function showError({ file, row, fields }, reason) {
  row.dataset.status = "failed";
  row.querySelector(".outcome").replaceChildren(copyOf("error"));
  row.querySelector(".reason").textContent = reason;
  row.querySelector("button").onclick = () => {
    row.remove();
    add(file, fields.get("key"));
  };
}

async function showProgress() {
  const ids = [...followed.keys()].slice(0, Number(form.dataset.maxFollowed));
  const response = await fetched(`${form.dataset.progress}?${new URLSearchParams(ids.map((id) => ["job", id]))}`);
  const fresh = parse(await response.text());
  for (const id of ids) {
    const row = followed.get(id);
    const state = fresh.querySelector(`[data-job="${id}"]`);
    row.dataset.status = state?.dataset.status ?? "failed";
    row.querySelector(".outcome").replaceChildren(state ?? "Deleted");
    if (["done", "failed"].includes(row.dataset.status)) followed.delete(id);
  }
  showTotals();
}

function showTotals() {
  const count = (status) => rows.querySelectorAll(`tr[data-status=${status}]`).length;
  const parts = [`${count("done")} of ${rows.children.length} done.`];
  if (count("failed")) parts.push(`${count("failed")} did not work.`);
  if (sending) parts.push("Keep this page open until every file is sent.");
  else if (followed.size) parts.push("You can leave this page: the work goes on.");
  document.getElementById("totals").textContent = parts.join(" ");
}

async function keepFollowing() {
  if (followed.size) await reportingOutage(showProgress());
  setTimeout(keepFollowing, UPDATE_MILLISECONDS);
}

/** A dropped file, or every file in a dropped folder but the hidden ones. */
async function addEntry(entry) {
  if (entry.isFile) return entry.file((file) => add(file));
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((resolve) => reader.readEntries(resolve))).length; ) {
    batch.filter((inner) => !inner.name.startsWith(".")).forEach(addEntry);
  }
}

chooser.addEventListener("change", (event) => {
  event.stopImmediatePropagation(); // the theme would look for its own file widget around it
  for (const file of chooser.files) add(file);
  chooser.value = "";
});
form.addEventListener("submit", (event) => event.preventDefault());

// The whole window takes a drop, since a near miss would make the browser open the file.
addEventListener("dragover", (event) => {
  event.preventDefault();
  dropzone.classList.add("ready");
});
addEventListener("dragleave", () => dropzone.classList.remove("ready"));
addEventListener("drop", (event) => {
  event.preventDefault();
  dropzone.classList.remove("ready");
  for (const item of event.dataTransfer.items) {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) addEntry(entry);
    else if (item.kind === "file") add(item.getAsFile());
  }
});
addEventListener("beforeunload", (event) => {
  if (sending) event.preventDefault();
});

keepFollowing();
