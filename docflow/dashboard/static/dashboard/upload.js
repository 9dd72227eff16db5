// Send each file in a request of its own, a few at a time, and follow its job to the end.

import { parse, reportingOutage } from "./dashboard.js";

const AT_ONCE = 3;
const UPDATE_MILLISECONDS = 1000;

const order = document.getElementById("order");
const chooser = document.getElementById("files");
const drop = document.getElementById("drop");
const rows = document.querySelector("#sent tbody");
const copyOf = (id) => document.getElementById(id).content.cloneNode(true);

const waiting = [];
const followed = new Map(); // the row of each job that has not ended
let sending = 0;

function add(file) {
  const row = copyOf("file-row").firstElementChild;
  row.querySelector("bdi").textContent = file.name;
  rows.append(row);
  document.getElementById("sent").hidden = false;
  const fields = new FormData(order); // the choices as they are now, whatever changes later
  fields.append("file", file);
  waiting.push({ file, row, fields });
  sendWaiting();
}

function sendWaiting() {
  while (sending < AT_ONCE && waiting.length) {
    const upload = waiting.shift();
    sending += 1;
    send(upload)
      .then((job) => follow(upload, job), (error) => refuse(upload, error.message))
      .finally(() => {
        sending -= 1;
        sendWaiting();
      });
  }
  showTally();
}

/** With XMLHttpRequest, since `fetch` does not say how much it has sent. */
function send({ file, row, fields }) {
  return new Promise((resolve, reject) => {
    if (file.size > Number(order.dataset.mostBytes)) throw new Error("It is too large. Send it in parts.");
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => {
      row.querySelector("progress").value = loaded / total;
      row.querySelector(".muted").textContent = `Sending: ${Math.round((100 * loaded) / total)}%`;
    };
    request.onload = () => {
      if (request.status === 202) resolve(request.response);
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

function refuse({ file, row }, reason) {
  row.dataset.status = "failed";
  row.querySelector(".fate").replaceChildren(copyOf("refusal"));
  row.querySelector(".reason").textContent = reason;
  row.querySelector("button").onclick = () => {
    row.remove();
    add(file);
  };
}

async function showProgress() {
  const ids = [...followed.keys()].slice(0, Number(order.dataset.mostWatched));
  const response = await fetch(`${order.dataset.progress}?${new URLSearchParams(ids.map((id) => ["job", id]))}`);
  if (!response.ok || response.redirected) throw new Error(`The server answered ${response.status}`);
  const fresh = parse(await response.text());
  for (const id of ids) {
    const row = followed.get(id);
    const state = fresh.querySelector(`[data-job="${id}"]`);
    row.dataset.status = state?.dataset.status ?? "failed";
    row.querySelector(".fate").replaceChildren(state ?? "Deleted");
    if (["done", "failed"].includes(row.dataset.status)) followed.delete(id);
  }
  showTally();
}

function showTally() {
  const count = (status) => rows.querySelectorAll(`tr[data-status=${status}]`).length;
  const parts = [`${count("done")} of ${rows.children.length} done.`];
  if (count("failed")) parts.push(`${count("failed")} did not work.`);
  if (sending) parts.push("Keep this page open until every file is sent.");
  else if (followed.size) parts.push("You can leave this page: the work goes on.");
  document.getElementById("tally").textContent = parts.join(" ");
}

async function keepFollowing() {
  if (followed.size) await reportingOutage(showProgress());
  setTimeout(keepFollowing, UPDATE_MILLISECONDS);
}

/** A dropped file, or every file in a dropped folder but the hidden ones. */
async function addEntry(entry) {
  if (entry.isFile) return entry.file(add);
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((resolve) => reader.readEntries(resolve))).length; ) {
    batch.filter((inner) => !inner.name.startsWith(".")).forEach(addEntry);
  }
}

chooser.addEventListener("change", (event) => {
  event.stopImmediatePropagation(); // the theme would look for its own file widget around it
  [...chooser.files].forEach(add);
  chooser.value = "";
});
order.addEventListener("submit", (event) => event.preventDefault());

// The whole window takes a drop, since a near miss would make the browser open the file.
addEventListener("dragover", (event) => {
  event.preventDefault();
  drop.classList.add("ready");
});
addEventListener("dragleave", () => drop.classList.remove("ready"));
addEventListener("drop", (event) => {
  event.preventDefault();
  drop.classList.remove("ready");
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
