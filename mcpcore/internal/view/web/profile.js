import { showBars } from "./chart.js";
import { badge, count, empty, grid, html, note, visible } from "./dom.js";
import { showCut, showValue } from "./value.js";

/** @param {Call} call @returns {Child} */
export function showProfile({ reply }) {
  const remarks = [showCut(reply), reply.hint && note("info", reply.hint)];
  if (reply.matches) return [remarks, showMatches(reply)];
  const rows = reply.rowsRead ?? 0;
  const columns = /** @type {ColumnProfile[]} */ (reply.columns ?? []).map((column) => showColumn(column, rows));
  const size = html("span", { class: "soft" }, `${count(rows, "row")} read`);
  const head = html("div", { class: "bar" }, size, reply.sampled && badge("A sample", "warn"));
  return [head, remarks, html("div", { class: "tiles" }, columns)];
}

/** @param {ColumnProfile} column @param {number} rows */
function showColumn(column, rows) {
  /** @param {string} name @param {Child} value */
  const fact = (name, value) => [html("dt", {}, name), html("dd", {}, value)];
  const head = html(
    "div",
    { class: "bar" },
    html("strong", { class: "grow" }, visible(column.name)),
    column.masked && badge("Masked"),
    column.denied && badge("Denied"),
    column.distinct !== undefined &&
      html("span", { class: "soft" }, `${column.distinct.toLocaleString("en")} distinct`),
  );
  const facts = [
    column.min !== undefined && fact("Least", showValue(column.min)),
    column.max !== undefined && fact("Greatest", showValue(column.max)),
    column.keys && fact("Keys", [visible(column.keys.join(", ")), column.moreKeys && " and more"]),
  ];
  /** @type {{ label: Value, value: Value }[]} */
  const points = (column.top ?? []).map(([label, value]) => ({ label, value }));
  if (column.nulls) points.push({ label: null, value: String(column.nulls) });
  return html("section", { class: "stack" }, head, html("dl", {}, facts), points.length > 0 && showBars(points, rows));
}

/** @param {Reply} reply @returns {Child} */
function showMatches({ matches = [], skipped = [] }) {
  const found = matches.map((match) => [
    visible(match.table),
    visible(match.column),
    showValue(match.value ?? match.excerpt),
    match.count.toLocaleString("en"),
  ]);
  const passed = skipped.map((skip) => [visible(skip.table), visible(skip.column ?? ""), visible(skip.reason)]);
  return [
    found.length > 0 ? grid("Matches", ["Table", "Column", "Value", "Rows"], found) : empty("No matches"),
    passed.length > 0 && grid("Not searched", ["Not searched", "Column", "Reason"], passed),
  ];
}
