import { badge, code, count, html, note, visible } from "./dom.js";
import { showCut } from "./value.js";

/** @type {Record<string, [string, import("./dom.js").Tone] | undefined>} */
const WORK = {
  none: ["Reads no rows", "good"],
  scan: ["Reads every row", "warn"],
  rewrite: ["Rewrites the table", "bad"],
};

/** @type {Record<string, import("./dom.js").Tone | undefined>} */
const SEVERITIES = { critical: "bad", warning: "warn" };

/** @param {Call} call @returns {Child} */
export function showMigration({ reply }) {
  const steps = /** @type {Forecast[]} */ (reply.steps);
  const items = steps.map((step) => html("li", { class: "stack" }, showForecast(step)));
  const left = (reply.stepCount ?? 0) - steps.length;
  return [
    html("ol", { class: "steps", "aria-label": "Steps" }, items),
    left > 0 && note("plain", `${count(left, "more step")} not shown.`),
    reply.stoppedAt !== undefined && note("warn", `Nothing from line ${reply.stoppedAt} on was looked at.`),
    showCut(reply),
  ];
}

/** Shows what a step of a write was foretold to do, if it has DDL. @param {Step} step */
export function showVerdict(step) {
  return step.work && showForecast(/** @type {Forecast} */ ({ ...step, line: undefined, rows: step.tableRows }));
}

/** @param {Forecast} step @returns {Child} */
function showForecast(step) {
  const size = step.rows !== undefined && `${step.rowsEstimated ? "about " : ""}${count(step.rows, "row")}`;
  const head = html(
    "div",
    { class: "bar" },
    step.line !== undefined && html("span", { class: "soft" }, `Line ${step.line}`),
    html("strong", {}, visible(step.table ?? "")),
    html("span", { class: "grow soft" }, size),
    step.lock && badge(`Lock: ${step.lock}`, "info"),
    badge(...(WORK[step.work] ?? ["Work unknown", "plain"])),
    step.fails === null ? badge("May fail", "warn") : step.fails && badge("Would fail", "bad"),
  );
  const findings = step.findings?.map((finding) =>
    note(SEVERITIES[finding.severity] ?? "plain", visible(finding.summary), finding.advice && code(finding.advice)),
  );
  return [head, findings];
}
