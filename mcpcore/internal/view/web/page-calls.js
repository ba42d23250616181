import { fetchCall, hostBeside } from "./api.js";
import { showCall } from "./call.js";
import { badge, button, count, empty, fill, html, messageOf, note, visible } from "./dom.js";
import { showStatements } from "./parts.js";

/** @import { Page, Summary } from "./api.js" */

/** Lists calls as they happen, and shows the newest until the person chooses one. @returns {Page} */
export function callsPage() {
  const list = html("ol", { class: "calls", "aria-label": "Calls, newest first" });
  const detail = html("div", { class: "panel detail" });
  const split = html("div", { class: "split" }, list, detail);
  const none = empty("No calls yet", "An agent's calls appear here as they happen. Or run one yourself under SQL.");
  /** @type {Map<number, { item: HTMLElement, opener: HTMLElement, call: Summary }>} */
  const rows = new Map();
  let chosen = 0;
  let drawn = "";
  // A newer call must replace neither what the person has begun to use, nor a write that they may approve.
  let held = false;
  /** @type {string | undefined} */
  let offered;
  /** @type {(ticket: string) => boolean} */
  let isOpen = () => true;
  for (const type of ["pointerenter", "focusin"]) {
    detail.addEventListener(type, () => {
      held = true;
    });
  }
  detail.addEventListener("pointerleave", () => {
    held = detail.contains(document.activeElement);
  });

  /** @param {Summary} call */
  async function open(call) {
    const key = `${call.id} ${call.time} ${call.running}`;
    if (key === drawn) return;
    drawn = key;
    offered = undefined;
    for (const [id, { opener }] of rows) opener.setAttribute("aria-current", String(id === call.id));
    const shown = await fetchCall(call.id).then(
      (whole) => {
        offered = whole.exhibit.ticket;
        if (offered && !isOpen(offered)) whole.exhibit.ticket = "";
        if (!call.running && !call.asked) return showCall(whole, hostBeside(call.id));
        const state = note("info", call.running ? "This call is running." : "The person was asked in their client.");
        return html("div", { class: "stack" }, state, showStatements(whole.exhibit));
      },
      (failure) => note("bad", messageOf(failure)),
    );
    if (key === drawn) fill(detail, shown);
  }

  /** @param {Summary} call */
  function add(call) {
    const opener = button("", () => {
      chosen = row.item === list.firstChild ? 0 : call.id;
      current = row.call;
      open(current);
      detail.scrollIntoView({ block: "nearest" });
    });
    const row = { item: html("li", {}, opener), opener, call: { ...call, running: true } };
    rows.set(call.id, row);
    list.prepend(row.item);
    return row;
  }

  const element = html("div", {}, none, split);
  /** @type {Summary | undefined} */
  let current;
  return {
    element,
    open: () => current && open(current),
    update({ calls, pending, pendingCount }) {
      isOpen = (ticket) => pendingCount > pending.length || pending.some(({ exhibit }) => exhibit.ticket === ticket);
      [none.hidden, split.hidden] = [calls.length > 0, calls.length === 0];
      for (const [id, row] of rows) {
        if (calls.some((call) => call.id === id && call.time === row.call.time)) continue;
        row.item.remove();
        rows.delete(id);
      }
      for (const call of calls.toReversed()) {
        const row = rows.get(call.id) ?? add(call);
        if (row.call.running) fill(row.opener, describe(call));
        row.call = call;
      }
      const stays = held || (offered && isOpen(offered));
      current = rows.get(chosen || (stays ? Number.parseInt(drawn, 10) : 0))?.call ?? calls[0];
      if (current && !element.hidden) open(current);
    },
  };
}

/** @param {Summary} call @returns {Child} */
function describe(call) {
  const time = html("span", { class: "grow end soft" }, new Date(call.time).toLocaleTimeString());
  const facts = [call.client ?? call.caller, call.client && call.caller !== "stdio" && call.caller, call.db];
  return [
    html("span", { class: "bar" }, html("strong", {}, call.tool), outcomeOf(call), time),
    html("code", {}, visible(call.headline ?? call.subject ?? "")),
    html("span", { class: "soft" }, visible(facts.filter(Boolean).join(" · "))),
  ];
}

/** @param {Summary} call */
function outcomeOf(call) {
  if (call.running) return badge("Running", "info");
  if (call.pending || call.asked) return badge("Asked", "warn");
  if (call.code) return badge(call.code.replaceAll("_", " "), "bad");
  if (call.dryRun) return badge("Dry run");
  if (call.affectedRows !== undefined) return badge(`${count(call.affectedRows, "row")} written`, "good");
  return call.rowCount !== undefined && call.tool !== "explain" && badge(count(call.rowCount, "row"));
}
