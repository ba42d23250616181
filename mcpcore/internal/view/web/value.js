import { count, html, note, visible } from "./dom.js";
import { stringify } from "./json.js";

const NUMBER = /^(-?)(\d+)(?:\.(\d+))?([eE][-+]?\d+)?$/;
const CUT_MARK = /…\[\+\d+ bytes\]$/;
const LONG_TEXT = 160;
const collator = new Intl.Collator(undefined, { numeric: true });

/** @param {Value} value */
export function textOf(value) {
  return typeof value === "string" ? value : stringify(value);
}

/** Big integers and decimals come as strings. @param {Value} value */
export function isNumeric(value) {
  return value !== null && NUMBER.test(textOf(value));
}

/** Orders numbers by every digit. @param {string} a @param {string} b */
export function compareNumbers(a, b) {
  const rough = Number(a) - Number(b);
  const [left, right] = [NUMBER.exec(a), NUMBER.exec(b)];
  if (rough || !left || !right || left[4] || right[4]) return rough || 0;
  const places = Math.max(left[3]?.length ?? 0, right[3]?.length ?? 0);
  const [x, y] = [left, right].map(([, sign, whole, part = ""]) => BigInt(sign + whole + part.padEnd(places, "0")));
  return Number(x > y) - Number(x < y);
}

/** @param {string} a @param {string} b */
export function compareTexts(a, b) {
  return collator.compare(a, b);
}

/** @param {Value | undefined} value @returns {Child} */
export function showValue(value) {
  if (value === undefined) return "";
  if (value === null) return html("span", { class: "mark null" }, "NULL");
  const text = textOf(value);
  if (text === "") return html("span", { class: "mark" }, "empty");
  if (text === "<masked>") return html("span", { class: "mark" }, text);
  const cut = CUT_MARK.exec(text);
  const kept = cut ? text.slice(0, cut.index) : text;
  const mark = cut && html("span", { class: "mark cut" }, cut[0]);
  if (kept.length <= LONG_TEXT) return [visible(kept), mark];
  const start = [...kept.slice(0, LONG_TEXT)].slice(0, LONG_TEXT / 2).join("");
  return html("details", { class: "long" }, html("summary", {}, visible(start), mark ?? "…"), visible(kept));
}

/** @param {Row} row @returns {Child} */
export function showRow(row) {
  const pair = (/** @type {[string, Value]} */ [name, value]) =>
    html("span", { class: "pair" }, html("span", { class: "soft" }, visible(name)), " ", showValue(value));
  return [...row].map(pair);
}

/** @param {Cut} cut @returns {Child} */
export function showCut(cut) {
  const limit = cut.truncatedBy === "rows" ? "rows" : "bytes";
  const sentences = [
    cut.truncated && `This was cut at the limit on ${limit}. There is more than is shown.`,
    cut.truncatedCells && `${count(cut.truncatedCells, "long value")} cut short, and marked.`,
  ].filter(Boolean);
  return sentences.length > 0 && note("warn", sentences.join(" "));
}
