import { badge, html, note, visible } from "./dom.js";
import { parse } from "./json.js";
import { showCut, textOf } from "./value.js";

/** A step is costly if it takes this share of the whole by itself. */
const COSTLY_SHARE = 0.3;
const READS_ALL = /\b(Seq Scan|SCAN|(Table|Clustered Index) [Ss]can|ACCESS FULL|type ALL|access_type ALL)\b/;

/**
 * A step's cost includes that of the steps below it.
 * @typedef {{ title: string, details: string[], cost?: number, steps: PlanStep[] }} PlanStep
 */

/** @param {Call} call @returns {Child} */
export function showPlan({ reply }) {
  const findings = reply.findings ?? [];
  const steps = stepsOf(reply.plan ?? []);
  const whole = costOf(steps);

  /** @param {PlanStep} step @returns {Child} */
  function showStep(step) {
    const share = whole > 0 && step.cost !== undefined ? Math.max(step.cost - costOf(step.steps), 0) / whole : 0;
    const text = [step.title, ...step.details].join(" ");
    const readsAll = READS_ALL.test(text);
    const costly = share >= COSTLY_SHARE || (readsAll && (whole === 0 || isFound(text, findings)));
    const marks = [
      readsAll && badge("Full scan", costly ? "warn" : "plain"),
      share >= 0.05 && badge(`${Math.min(Math.round(share * 100), 100)}% of the work`, costly ? "warn" : "plain"),
    ];
    const title = html("div", { class: "bar" }, html("strong", {}, visible(step.title)), marks);
    const details = step.details.map((detail) => html("div", { class: "soft" }, visible(detail)));
    const own = html("div", { class: costly ? "step costly" : "step" }, title, details);
    return html("li", {}, own, step.steps.length > 0 && html("ul", {}, step.steps.map(showStep)));
  }

  return [
    findings.map((finding) => note("warn", visible(finding))),
    showCut(reply),
    html("ul", { class: "tree", "aria-label": "Plan" }, steps.map(showStep)),
  ];
}

/** @param {string} step @param {string[]} findings */
function isFound(step, findings) {
  const words = step.split(/\W+/);
  return findings.some((finding) => words.includes(/^Full scan of (?:\w+\.)?(\w+)/.exec(finding)?.[1] ?? " "));
}

/** @param {PlanStep[]} steps @returns {number} */
function costOf(steps) {
  return steps.reduce((sum, step) => sum + (step.cost ?? costOf(step.steps)), 0);
}

/** Plans come as indented text, as a JSON document, or as rows that may name a parent. @param {Row[]} rows */
function stepsOf(rows) {
  if (rows[0]?.size !== 1) return stepsOfRows(rows);
  const text = rows.map((row) => textOf([...row.values()][0] ?? "")).join("\n");
  try {
    if (text.startsWith("{")) return stepOfDocument("", /** @type {Value} */ (parse(text, true))).steps;
  } catch {
    // A document that was cut is shown line by line.
  }
  return stepsOfText(text.split("\n"));
}

/** @param {Row[]} rows */
function stepsOfRows(rows) {
  /** @type {PlanStep[]} */
  const top = [];
  /** @type {Map<string | undefined, PlanStep>} */
  const byId = new Map();
  for (const row of rows) {
    const given = [...row].filter(([, value]) => value !== null);
    const fields = new Map(given.map(([name, value]) => [name, textOf(value)]));
    /** @param {string[]} names */
    const take = (...names) => {
      const values = names.flatMap((name) => fields.get(name) ?? []);
      for (const name of names) fields.delete(name);
      return values.length > 0 ? values.join(" ") : undefined;
    };
    const [id, parent, cost] = [take("id", "NodeId"), take("parent", "Parent"), fields.get("TotalSubtreeCost")];
    take("notused");
    const title = take("detail", "PhysicalOp", "Table", "select_type", "table") ?? id ?? "";
    const details = fields.size > 0 ? [[...fields].map((field) => field.join(" ")).join(" · ")] : [];
    const step = { title, details, cost: cost === undefined ? undefined : Number(cost), steps: [] };
    const siblings = (parent !== undefined && byId.get(parent)?.steps) || top;
    siblings.push(step);
    byId.set(id, step);
  }
  return top;
}

/** @param {string} name @param {Value} value @returns {PlanStep} */
function stepOfDocument(name, value) {
  /** @type {string[]} */
  const facts = [];
  /** @type {PlanStep[]} */
  const steps = [];
  for (const [key, field] of value instanceof Map ? value : []) {
    if (field instanceof Map) steps.push(stepOfDocument(key, field));
    else if (Array.isArray(field) && field[0] instanceof Map) {
      steps.push({ title: key, details: [], steps: field.flatMap((item) => stepOfDocument(key, item).steps) });
    } else facts.push(`${key} ${textOf(field)}`);
  }
  return { title: name, details: facts.length > 0 ? [facts.join(" · ")] : [], steps };
}

/** @param {string[]} lines */
function stepsOfText(lines) {
  /** @type {{ indent: number, step: PlanStep }[]} */
  const open = [{ indent: -1, step: { title: "", details: [], steps: [] } }];
  const isDrawnTable = lines.some((line) => /^\|\s*Id\s*\|/.test(line));
  for (const line of lines.filter((text) => /[^\s-]/.test(text))) {
    const drawn = isDrawnTable && /^\|[*\s]*(\d+)\s*\|([^|]*)\|([^|]*)\|(.*)\|$/.exec(line);
    const indent = (drawn ? drawn[2] : line).search(/\S/);
    if (!drawn && indent > 0 && !/^\s*(->|(Sub|Init)Plan |CTE )/.test(line) && open.length > 1) {
      open[open.length - 1].step.details.push(line.trim());
      continue;
    }
    while (open[open.length - 1].indent >= indent && open.length > 1) open.pop();
    const step = drawn
      ? { title: `${drawn[1]} ${drawn[2].trim()} ${drawn[3].trim()}`, details: [drawn[4].trim()], steps: [] }
      : stepOfLine(line);
    open[open.length - 1].step.steps.push(step);
    open.push({ indent: isDrawnTable && !drawn ? Number.POSITIVE_INFINITY : indent, step });
  }
  return open[0].step.steps;
}

/** @param {string} line @returns {PlanStep} */
function stepOfLine(line) {
  const [title, ...figures] = line.replace(/^\s*(->)?\s*/, "").split(/\s+(?=\((?:cost=|actual |never executed))/);
  const time = /actual time=[\d.e+-]+?\.\.([\d.e+-]+) .*loops=(\d+)/.exec(line);
  const estimate = /\(cost=(?:[\d.e+-]+?\.\.)?([\d.e+-]+)/.exec(line);
  const step = { title, details: figures.length > 0 ? [figures.join(" ")] : [], steps: [] };
  if (time) return { ...step, cost: Number(time[1]) * Number(time[2]) };
  return estimate && !line.includes("never executed") ? { ...step, cost: Number(estimate[1]) } : step;
}
