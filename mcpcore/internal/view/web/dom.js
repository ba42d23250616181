// The one way in which anything gets on the page. Strings become text nodes, never markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  append(element, children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
function append(element, children) {
  for (const child of children) {
    if (Array.isArray(child)) append(element, child);
    else if (child) element.append(child);
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {...Child} children */
export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Element} element @param {...Child} children */
export function fill(element, ...children) {
  element.replaceChildren();
  append(element, children);
}

/** @param {Child} label @param {() => unknown} act @param {Attributes} attributes */
export function button(label, act, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", act);
  return element;
}

/** @typedef {"good" | "warn" | "bad" | "info" | "plain"} Tone */

/** @param {string} text @param {Tone} tone */
export function badge(text, tone = "plain") {
  return html("span", { class: `badge ${tone}` }, text);
}

/** @param {Tone} tone @param {...Child} children */
export function note(tone, ...children) {
  return html("div", { class: `note ${tone}`, role: tone === "bad" ? "alert" : "note" }, children);
}

/** @param {string} title @param {...Child} advice */
export function empty(title, ...advice) {
  return html("div", { class: "empty" }, html("strong", {}, title), html("p", {}, advice));
}

/** @param {number} n @param {string} noun */
export function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** Characters that could hide or reorder text on a screen. */
const UNSEEN = /(?![\t\n\r]|\u200c|\u200d)([\p{Cc}\p{Cf}\p{Cs}\u2028\u2029])/u;

/**
 * Returns text with the characters that cannot be seen spelt out.
 * @param {string} text
 * @returns {Child}
 */
export function visible(text) {
  if (!UNSEEN.test(text)) return text;
  return text.split(UNSEEN).map((part, i) => {
    if (i % 2 === 0) return part;
    const code = (part.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
    return html("span", { class: "mark" }, `U+${code}`);
  });
}

/** @param {string} text */
export function code(text) {
  return html("pre", { class: "code" }, visible(text));
}

/** @param {string} label @param {string[]} headings @param {Child[][]} rows */
export function grid(label, headings, rows) {
  const head = headings.map((heading) => html("th", { scope: "col" }, visible(heading)));
  const line = (/** @type {Child[]} */ cells) => cells.map((cell) => html("td", {}, cell));
  const body = rows.map((cells) => html("tr", {}, line(cells)));
  return scroller(label, html("table", {}, html("thead", {}, html("tr", {}, head)), html("tbody", {}, body)));
}

/** @param {string} label @param {HTMLTableElement} table */
export function scroller(label, table) {
  return html("div", { class: "scroller", tabindex: 0, role: "region", "aria-label": label }, table);
}

/** @param {unknown} failure */
export function messageOf(failure) {
  return failure instanceof Error ? failure.message : String(failure);
}
