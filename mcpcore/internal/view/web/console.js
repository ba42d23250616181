// The console: its frame, and the loop that keeps its pages up to date.

import { fetchState } from "./api.js";
import { badge, fill, html, messageOf, note } from "./dom.js";
import { callsPage } from "./page-calls.js";
import { schemaPage, sqlPage } from "./page-database.js";
import { writesPage } from "./page-writes.js";

/** @import { Connection, State } from "./api.js" */

const RETRY_MS = 1500;
/** A busy server changes more often than anyone can read. */
const PAUSE_MS = 100;

const pages = Object.entries({ Calls: callsPage(), Writes: writesPage(), Schema: schemaPage(), SQL: sqlPage() }).map(
  ([title, page]) => ({ page, link: html("a", { href: `#${title.toLowerCase()}` }, title) }),
);
const waitingCount = pages[1].link.appendChild(html("span"));
const picker = html("select", { "aria-label": "Connection", hidden: true });
const mode = html("span");
const live = html("span", { role: "status" });
const trouble = html("div");
const awaiting = html("div", { role: "status" });
/** @type {Connection[]} */
let connections = [];
/** @type {State | undefined} */
let state;

/** Adds to the configured connections those that callers have opened. @param {State} now */
function connectionsOf(now) {
  const all = new Map(now.connections.map((connection) => [connection.name, connection]));
  for (const { db, id, code } of now.calls) {
    if (db && !code && !all.has(db)) all.set(db, { name: db, mode: now.mode, beside: id });
  }
  return [...all.values()];
}

function update() {
  if (!state) return;
  const before = connections.map(({ name }) => name).join("\n");
  connections = connectionsOf(state);
  const chosen =
    connections.find(({ name }) => name === picker.value) ?? connections.find((one) => one.default) ?? connections[0];
  if (connections.map(({ name }) => name).join("\n") !== before) {
    const options = connections.map(({ name, type }) =>
      html("option", { value: name, selected: name === chosen.name }, `${name} (${type ?? "an agent's"})`),
    );
    fill(picker, options);
  }
  picker.hidden = !chosen;
  fill(mode, badge(chosen?.mode ?? state.mode, "info"));
  const waiting = state.pendingCount;
  fill(waitingCount, waiting > 0 && badge(String(waiting), "warn"));
  document.title = `${waiting > 0 ? `(${waiting}) ` : ""}any-db-mcp console`;
  const text = waiting === 1 ? "A write awaits your answer. " : `${waiting} writes await your answer. `;
  if (awaiting.dataset.count !== String(waiting)) {
    fill(awaiting, waiting > 0 && note("warn", text, html("a", { href: "#writes" }, "Review")));
    awaiting.dataset.count = String(waiting);
  }
  for (const { page } of pages) page.update(state, chosen);
}

function navigate() {
  const current = pages.find(({ link }) => link.hash === location.hash) ?? pages[0];
  for (const { page, link } of pages) {
    page.element.hidden = page !== current.page;
    link.setAttribute("aria-current", page === current.page ? "page" : "false");
  }
  awaiting.hidden = current === pages[1];
  if (state) current.page.open?.();
}

async function follow() {
  for (let version = 0; ; ) {
    try {
      state = await fetchState(version);
      update();
      if (version === 0) {
        fill(live, badge("Live", "good"));
        fill(trouble);
        navigate();
      }
      version = state.version;
    } catch (failure) {
      version = 0;
      fill(live, badge("Offline", "bad"));
      if (trouble.textContent !== messageOf(failure)) fill(trouble, note("bad", messageOf(failure)));
    }
    await new Promise((resume) => setTimeout(resume, version === 0 ? RETRY_MS : PAUSE_MS));
  }
}

const links = pages.map(({ link }) => link);
const elements = pages.map(({ page }) => page.element);
const context = html("div", { class: "bar" }, picker, mode, live);
document.body.append(
  html(
    "header",
    { class: "top" },
    html("h1", {}, "any-db-mcp"),
    html("nav", { "aria-label": "Pages" }, links),
    context,
  ),
  html("main", { class: "console stack" }, trouble, awaiting, elements),
);
picker.addEventListener("change", () => {
  update();
  navigate();
});
window.addEventListener("hashchange", navigate);
navigate();
follow();
