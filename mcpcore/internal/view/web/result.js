import { showChart } from "./chart.js";
import { button, count, empty, fill, html, note, scroller, visible } from "./dom.js";
import { compareNumbers, compareTexts, isNumeric, showCut, showValue, textOf } from "./value.js";

/** Rows are drawn this many at a time, so that the page answers in between. */
const BATCH = 125;

/**
 * Shows all that a statement returned.
 * @param {Step} step
 * @param {string[]} [names] The columns, where the rows do not name them.
 * @returns {Child}
 */
export function showResults(step, names) {
  return [
    step.notices?.map((notice) => note("info", visible(notice))),
    step.rows && showResult(step.rows, names),
    step.moreResults?.map((rows) => showResult(rows)),
  ];
}

/** @param {Call} call @returns {Child} */
export function showQuery({ reply }) {
  return [showCut(reply), showResults(reply, /** @type {string[] | undefined} */ (reply.columns))];
}

/** @param {(Row | Value[])[]} given @param {string[]} [givenNames] */
function showResult(given, givenNames) {
  const names = givenNames ?? [...(given[0]?.keys() ?? [])].map(String);
  const rows = given.map((row) => [...row.values()]);
  if (rows.length === 0) return empty("No rows", names.length > 0 && `The columns are ${names.join(", ")}.`);
  const numeric = names.map(
    (_, i) => rows.some((row) => row[i] !== null) && rows.every((row) => row[i] === null || isNumeric(row[i])),
  );
  const table = sortableTable(names, numeric, rows);
  const status = html("span", { class: "soft", role: "status" });
  const copy = button("Copy", async () => {
    const copied = await copyText(tabSeparated(names, table.sorted()));
    status.textContent = copied ? "Copied" : "Copying is not allowed here. Select the rows instead.";
  });
  const chart = showChart(names, numeric, rows);
  const size = html("span", { class: "grow soft" }, count(rows.length, "row"));
  const tools = html("div", { class: "bar" }, size, status, chart && chartToggle(chart, names.length <= 3), copy);
  return html("div", { class: "stack" }, tools, chart, scroller("Result", table.element));
}

/** @param {HTMLElement} chart @param {boolean} open */
function chartToggle(chart, open) {
  const show = (/** @type {boolean} */ shown) => {
    chart.hidden = !shown;
    toggle.setAttribute("aria-pressed", String(shown));
  };
  const toggle = button("Chart", () => show(Boolean(chart.hidden)));
  show(open);
  return toggle;
}

/** @param {string[]} names @param {boolean[]} numeric @param {Value[][]} rows */
function sortableTable(names, numeric, rows) {
  let sorted = rows;
  let timer = 0;
  const body = html("tbody");
  const classes = numeric.map((isNumber) => isNumber && "number");
  const headings = names.map((name, i) => {
    const sorter = button(visible(name), () => sortBy(i), { title: "Sort" });
    return html("th", { scope: "col", class: classes[i] }, sorter);
  });

  /** @param {number} from */
  function draw(from) {
    for (const row of sorted.slice(from, from + BATCH)) {
      const cells = row.map((value, i) => html("td", { class: classes[i] }, showValue(value)));
      body.append(html("tr", {}, cells));
    }
    if (from + BATCH < sorted.length) timer = window.setTimeout(draw, 20, from + BATCH);
  }

  /** Goes from ascending to descending to the database's own order. @param {number} column */
  function sortBy(column) {
    const before = headings[column].getAttribute("aria-sort");
    for (const heading of headings) heading.removeAttribute("aria-sort");
    sorted = rows;
    if (before !== "descending") {
      headings[column].setAttribute("aria-sort", before ? "descending" : "ascending");
      const compare = numeric[column] ? compareNumbers : compareTexts;
      sorted = rows.toSorted(({ [column]: a }, { [column]: b }) => {
        if (a === null || b === null) return Number(a === null) - Number(b === null);
        return compare(textOf(a), textOf(b)) * (before ? -1 : 1);
      });
    }
    clearTimeout(timer);
    fill(body);
    draw(0);
  }

  draw(0);
  const element = html("table", { class: "sortable" }, html("thead", {}, html("tr", {}, headings)), body);
  return { element, sorted: () => sorted };
}

/** Returns what a spreadsheet takes, with NULL as an empty field. @param {string[]} names @param {Value[][]} rows */
function tabSeparated(names, rows) {
  const field = (/** @type {Value} */ value) => {
    if (value === null) return "";
    const text = textOf(value);
    // A spreadsheet would run such text as a formula.
    const inert = /^\s*[=+\-@]/.test(text) && !isNumeric(value) ? `'${text}` : text;
    return /^$|["\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  };
  return [names, ...rows].map((row) => row.map(field).join("\t")).join("\n");
}

/** @param {string} text */
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A host may withhold the clipboard from its frames, and still allow the older way.
    const put = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", put);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", put);
    return copied;
  }
}
