import { html, scroller, visible } from "./dom.js";
import { showRow, showValue } from "./value.js";

/** @type {Record<string, string | undefined>} */
const SIGNS = { insert: "+", update: "~", delete: "−" };

/** Shows rows before and after: a line a row, and a column for each that changed in any. @param {Change[]} changes */
export function showDiff(changes) {
  const touched = changes.flatMap(({ op, key, before, after }) =>
    [...(before ?? []), ...(after ?? [])].map(([name]) => name).filter((name) => op === "update" || !key.has(name)),
  );
  const names = [...new Set(touched)];
  const head = ["Row", ...names].map((name) => html("th", { scope: "col" }, visible(name)));
  const lines = changes.map(({ op, key, before, after }) => {
    const sign = html("span", { class: `sign ${op}`, role: "img", "aria-label": op, title: op }, SIGNS[op]);
    const cells = names.map((name) => showChange(before?.get(name), after?.get(name)));
    return html("tr", {}, html("th", { scope: "row" }, sign, showRow(key)), cells);
  });
  const table = html("table", { class: "diff" }, html("thead", {}, html("tr", {}, head)), html("tbody", {}, lines));
  return scroller("Changed rows", table);
}

/** @param {Value | undefined} before @param {Value | undefined} after */
function showChange(before, after) {
  return html(
    "td",
    {},
    before !== undefined && html("del", {}, showValue(before)),
    before !== undefined && after !== undefined && html("span", { class: "soft" }, " → "),
    after !== undefined && html("ins", {}, showValue(after)),
  );
}
