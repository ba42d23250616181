import { hostBeside } from "./api.js";
import { badge, code, count, empty, fill, html, messageOf, note, visible } from "./dom.js";
import { showWrite, undoControls } from "./write.js";

/** @import { Connection, Page, State } from "./api.js" */
/** @typedef {{ undoId: string, time: string, tool: string, sql?: string, by?: string, db?: string, beside?: number }} Undoable */

/** Lists the writes that await an answer, and those that can be undone. @returns {Page} */
export function writesPage() {
  const waiting = html("div", { class: "stack" });
  const noneWaiting = empty(
    "Nothing awaits an answer",
    "With CONFIRM_WRITES set, a write appears here if its client has no way to ask you.",
  );
  const recent = html("div", { class: "stack" });
  const noneRecent = empty("No writes to undo", "A committed write appears here for as long as it can be undone.");
  const trouble = html("div");
  /** Cards stay where they are until the page is opened anew, so that no click lands on another write. */
  const cards = /** @type {Map<string | undefined, HTMLElement>} */ (new Map());
  const listed = new Set();
  /** @type {State | undefined} */
  let state;
  /** @type {Connection | undefined} */
  let connection;

  /** @param {State} now */
  function addPending(now) {
    for (const [ticket, card] of cards) {
      const buttons = card.querySelector("fieldset");
      if (!buttons || buttons.disabled || now.pending.some(({ exhibit }) => exhibit.ticket === ticket)) continue;
      buttons.replaceWith(note("plain", "This write has been answered elsewhere, or has expired."));
    }
    for (const { caller, expires, exhibit } of now.pending) {
      if (cards.has(exhibit.ticket)) continue;
      const from = html("p", { class: "soft" }, `From ${caller}, open until ${new Date(expires).toLocaleTimeString()}`);
      const write = showWrite({ exhibit, reply: { success: false, pending: true }, text: "" }, hostBeside());
      cards.set(exhibit.ticket, waiting.appendChild(html("div", { class: "panel stack" }, write, from)));
    }
    noneWaiting.hidden = cards.size > 0;
  }

  /** @param {Undoable[]} writes The newest comes first. @param {boolean} atTop */
  function addRecent(writes, atTop) {
    const fresh = writes.filter(({ undoId }) => !listed.has(undoId) && listed.add(undoId)).map(showUndoable);
    if (atTop) recent.prepend(...fresh);
    else recent.append(...fresh);
    noneRecent.hidden = listed.size > 0;
  }

  /** @param {State} now @returns {Undoable[]} */
  function writesAmong({ calls }) {
    const undos = calls.filter((call) => call.tool === "undo" && call.undoId);
    const kept = calls.filter((call) => !undos.some((undo) => undo.subject === call.undoId));
    return kept.flatMap(({ undoId, time, tool, headline, caller, db, id }) =>
      undoId ? [{ undoId, time, tool, sql: headline, by: caller, db, beside: id }] : [],
    );
  }

  /** Adds what the record of undo holds beyond the latest calls, such as the writes of an earlier run. */
  async function addStored() {
    if (!connection || connection.mode === "readonly" || !state?.tools.includes("undo")) return;
    const { name: db, beside } = connection;
    try {
      const { reply } = await hostBeside(beside).call("undo", { db });
      const stored = (reply.writes ?? []).map((write) => ({ ...write, db, beside }));
      addRecent(stored, false);
    } catch (failure) {
      fill(trouble, note("bad", messageOf(failure)));
    }
  }

  const heading = (/** @type {string} */ text) => html("h2", { class: "section" }, text);
  const sections = [heading("Awaiting an answer"), noneWaiting, waiting, heading("Recent writes"), trouble];
  return {
    element: html("div", { class: "stack narrow" }, sections, noneRecent, recent),
    update(now, chosen) {
      [state, connection] = [now, chosen];
      addPending(now);
      // The result of an undo made here is already shown where it was asked for.
      const others = writesAmong(now).filter(({ tool, by }) => tool !== "undo" || by !== "console");
      addRecent(others, true);
    },
    open() {
      if (!state) return;
      for (const part of [waiting, recent, trouble]) fill(part);
      cards.clear();
      listed.clear();
      addPending(state);
      addRecent(writesAmong(state), false);
      addStored();
    },
  };
}

/** @param {Undoable & { rows?: number }} write */
function showUndoable({ undoId, time, tool, sql, by, db, beside, rows }) {
  const status = html("span", {}, badge("Committed", "good"));
  const facts = [rows !== undefined && count(rows, "row"), by, db, new Date(time).toLocaleString()];
  const context = html("span", { class: "grow end soft" }, visible(facts.filter(Boolean).join(" · ")));
  const call = { exhibit: { tool, db }, reply: { success: true, undoId }, text: "" };
  return html(
    "article",
    { class: "panel stack" },
    html("header", { class: "bar" }, html("strong", {}, tool), status, context),
    sql && code(sql),
    undoControls({ call, host: hostBeside(beside), status, tookBack: tool === "undo" }),
  );
}
