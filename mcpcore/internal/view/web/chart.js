import { fill, html, svg, visible } from "./dom.js";
import { showValue, textOf } from "./value.js";

const MOST_BARS = 25;
const DATE = /^[12]\d{3}(-\d\d(-\d\d([T ]\d\d:\d\d[\d:.]*Z?)?)?)?$/;
const KEY_NAME = /(^|_)(id|ID)$|[a-z]I[dD]$/;

/** @typedef {{ label: Value, value: Value }} Point */

/**
 * Returns a chart if the first column names the rows and another holds amounts.
 * @param {string[]} names
 * @param {boolean[]} numeric
 * @param {Value[][]} rows
 */
export function showChart(names, numeric, rows) {
  const series = names.map((_, i) => i).filter((i) => i > 0 && numeric[i] && !KEY_NAME.test(names[i]));
  const labels = rows.map((row) => textOf(row[0]));
  if (series.length === 0 || rows.length < 2 || KEY_NAME.test(names[0])) return null;
  if (new Set(labels).size < labels.length) return null;
  const overTime = rows.length > 2 && labels.every((label) => DATE.test(label) && !Number.isNaN(timeOf(label)));
  if (!overTime && rows.length > MOST_BARS) return null;

  const plot = html("div");
  const options = series.map((i) => html("option", { value: i }, names[i]));
  const choice = html("select", { "aria-label": "Column to chart" }, options);
  function draw() {
    const column = Number(choice.value);
    const points = rows.map((row) => ({ label: row[0], value: row[column] }));
    fill(plot, overTime ? line(points, `${names[column]} by ${names[0]}`) : showBars(points));
  }
  choice.addEventListener("change", draw);
  draw();
  const amount = series.length > 1 ? choice : visible(names[series[0]]);
  return html("figure", { class: "chart" }, html("figcaption", {}, amount, " by ", visible(names[0])), plot);
}

/** @param {string} label */
function timeOf(label) {
  return Date.parse(label.includes(":") ? label.replace(" ", "T").replace(/Z?$/, "Z") : label);
}

/** The nearest float is good enough for a position. Labels keep the digits. @param {Value} value */
function sizeOf(value) {
  const size = value === null ? 0 : Number(textOf(value));
  return Number.isFinite(size) ? size : 0;
}

/** @param {Point[]} points @param {number} whole What a full bar stands for, if more than the greatest value. */
export function showBars(points, whole = 0) {
  const sizes = points.map((point) => sizeOf(point.value));
  const low = Math.min(0, ...sizes);
  const span = Math.max(whole, ...sizes) - low || 1;
  const bars = points.map((point, i) => {
    const bar = html("span", { class: "fill" });
    bar.style.marginLeft = `${((Math.min(sizes[i], 0) - low) / span) * 100}%`;
    bar.style.width = `${(Math.abs(sizes[i]) / span) * 100}%`;
    const label = html("span", { class: "label" }, showValue(point.label));
    const amount = html("span", { class: "number" }, showValue(point.value));
    return html("li", {}, label, html("span", { class: "track" }, bar), amount);
  });
  return html("ul", { class: "bars" }, bars);
}

/** @param {Point[]} given @param {string} title */
function line(given, title) {
  const points = given
    .filter((point) => point.value !== null)
    .map((point) => ({ ...point, x: timeOf(textOf(point.label)), y: sizeOf(point.value) }))
    .sort((a, b) => a.x - b.x);
  const [first, last] = [points[0], points[points.length - 1]];
  const highest = points.reduce((a, b) => (b.y > a.y ? b : a));
  const lowest = points.reduce((a, b) => (b.y < a.y ? b : a));
  const [top, bottom] = [Math.max(highest.y, 0), Math.min(lowest.y, 0)];
  const spots = points.map(({ x, y }) => {
    const across = ((x - first.x) / (last.x - first.x || 1)) * 100;
    return `${across.toFixed(2)},${(((top - y) / (top - bottom || 1)) * 100).toFixed(2)}`;
  });
  const zero = (top / (top - bottom || 1)) * 100;
  const drawing = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": `Line chart of ${title}` },
    svg("polygon", { points: `0,${zero} ${spots.join(" ")} 100,${zero}` }),
    svg("polyline", { points: spots.join(" ") }),
  );
  /** @param {string} axis @param {Value[]} ends */
  const scale = (axis, ends) => {
    const ticks = ends.map((end) => html("span", {}, textOf(end)));
    return html("div", { class: axis }, ticks);
  };
  const amounts = scale("amounts", [top > 0 ? highest.value : "0", bottom < 0 ? lowest.value : "0"]);
  return html("div", { class: "line" }, amounts, drawing, scale("times", [first.label, last.label]));
}
