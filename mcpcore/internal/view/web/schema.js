import { button, code, count, empty, fill, html, note, svg, visible } from "./dom.js";
import { BOX, layOut, pathBetween } from "./layout.js";
import { showCut } from "./value.js";
import { viewport } from "./viewport.js";

/** A schema of more tables starts from one table's neighbours. */
const MOST_TABLES = 24;
const MOST_LINES = 14;
const MOST_MATCHES = 12;

/** @param {Call} call @param {Host} host @returns {Child} */
export function showSchema({ exhibit, reply }, host) {
  const { diagram } = exhibit;
  if (!diagram) {
    const lines = reply.differences ?? reply.overview ?? [];
    return [showCut(reply), lines.length > 0 ? code(lines.join("\n")) : empty("Nothing to list")];
  }
  if (diagram.tables.length === 0) return empty("No tables", "Create one, or choose another database or schema.");
  return [
    diagram.tables.length < diagram.tableCount &&
      note("warn", `Only ${diagram.tables.length} of ${count(diagram.tableCount, "table")} can be found here.`),
    explorer(diagram.tables, (names) => host.call("schema", { tables: names, db: exhibit.db })),
    reply.joins?.length ? code(reply.joins.join("\n")) : null,
  ];
}

/** @param {Table[]} tables @param {(names: string[]) => Promise<Call>} describe */
function explorer(tables, describe) {
  const neighbours = neighboursOf(tables);
  const degree = (/** @type {Table} */ table) => neighbours.get(table)?.size ?? 0;
  const hub = tables.reduce((a, b) => (degree(b) > degree(a) ? b : a));
  const view = viewport();
  const status = html("span", { class: "grow soft", role: "status" });
  const matches = html("div", { class: "bar" });
  const search = html("input", { type: "search", placeholder: "Find a table", "aria-label": "Find a table or column" });
  const back = button("All tables", () => show());
  let turn = 0;

  /** @param {Table} [focus] */
  async function show(focus) {
    const around = focus ? [focus, ...(neighbours.get(focus) ?? [])] : tables;
    const shown = around.slice(0, MOST_TABLES);
    const left = around.length - shown.length;
    const near = focus && [" · ", visible(focus.name), ` and ${count(shown.length - 1, "neighbour")}`];
    fill(status, count(tables.length, "table"), near, left > 0 && `; search for the other ${left}`);
    back.hidden = !focus || tables.length > MOST_TABLES;
    draw(shown, focus);
    const thisTurn = ++turn;
    const bare = shown.filter((table) => !table.columns);
    if (bare.length === 0) return;
    const described = await describe(bare.map((table) => table.name)).catch(() => undefined);
    const found = described?.exhibit.diagram?.tables;
    for (const table of bare) table.columns = found?.find((other) => other.name === table.name)?.columns;
    if (thisTurn !== turn) return;
    if (found) draw(shown, focus);
    else status.append(". Their columns could not be read.");
  }

  /** @param {Table[]} shown @param {Table} [focus] */
  function draw(shown, focus) {
    const hadFocus = view.canvas.contains(document.activeElement);
    const listed = new Map(shown.map((table) => [table, columnsToList(table, table === focus)]));
    const lines = (/** @type {Table} */ table) => Math.min(table.columns?.length ?? 0, listedOf(table).length + 1);
    const listedOf = (/** @type {Table} */ table) => listed.get(table) ?? [];
    const { boxes, width, height } = layOut(shown.map((table) => ({ table, lines: lines(table) })));
    const placed = [...boxes.values()];
    const links = placed.flatMap((box) =>
      (box.table.keys ?? []).flatMap((key) => {
        const to = boxes.get(key.to);
        const line = listedOf(box.table).findIndex((column) => column.name === key.columns[0]);
        return to ? [{ ends: [box, to], path: svg("path", { d: pathBetween(box, line, to, placed) }) }] : [];
      }),
    );
    const elements = placed.map((box) => {
      const element = showTable(box.table, listedOf(box.table), () => show(box.table));
      element.classList.toggle("chosen", box.table === focus);
      element.style.translate = `${box.x}px ${box.y}px`;
      for (const type of ["pointerenter", "focusin"]) {
        element.addEventListener(type, () => {
          for (const { ends, path } of links) path.classList.toggle("lit", ends.includes(box));
        });
      }
      return element;
    });
    const paths = links.map((link) => link.path);
    fill(view.canvas, svg("svg", { width, height, "aria-hidden": "true" }, paths), elements);
    const middle = boxes.get((focus ?? hub).name) ?? { x: 0, y: 0, height: 0 };
    view.reset({ width, height }, { x: middle.x + BOX.width / 2, y: middle.y + Math.min(middle.height / 2, 240) });
    if (hadFocus) view.frame.focus();
  }

  /** @param {Table} table */
  function choose(table) {
    search.value = "";
    fill(matches);
    view.frame.focus();
    show(table);
  }

  search.addEventListener("input", () => {
    const found = find(tables, search.value);
    const rest = found.length - MOST_MATCHES;
    const remark = found.length === 0 ? "No table matches." : rest > 0 && `and ${rest} more`;
    const choices = found.slice(0, MOST_MATCHES).map((table) => button(visible(table.name), () => choose(table)));
    fill(matches, search.value.trim() && [choices, html("span", { class: "soft", role: "status" }, remark)]);
  });
  search.addEventListener("keydown", (event) => {
    if (event.key === "Enter") matches.querySelector("button")?.click();
  });
  show(tables.length > MOST_TABLES ? hub : undefined);
  const tools = html("div", { class: "bar" }, search, status, back, html("div", { class: "bar" }, view.controls));
  return html("div", { class: "stack" }, tools, matches, view.frame);
}

/** @param {Table[]} tables */
function neighboursOf(tables) {
  const byName = new Map(tables.map((table) => [table.name, table]));
  /** @type {Map<Table, Set<Table>>} */
  const neighbours = new Map(tables.map((table) => [table, new Set()]));
  const pairs = tables.flatMap((from) => (from.keys ?? []).map((key) => ({ from, to: byName.get(key.to) ?? from })));
  const links = pairs.filter(({ from, to }) => from !== to);
  // What a table refers to comes first, and so is drawn even if very many refer to it.
  for (const { from, to } of links) neighbours.get(from)?.add(to);
  for (const { from, to } of links) neighbours.get(to)?.add(from);
  return neighbours;
}

/**
 * Returns the tables named like the text, shortest first, then those with such a column.
 * @param {Table[]} tables
 * @param {string} text
 */
function find(tables, text) {
  const fits = (/** @type {{ name: string }} */ { name }) => name.toLowerCase().includes(text.trim().toLowerCase());
  const named = tables.filter(fits).sort((a, b) => a.name.length - b.name.length);
  return [...new Set([...named, ...tables.filter((table) => table.columns?.some(fits))])];
}

/** @param {Table} table @param {string} column */
function keyFrom(table, column) {
  return table.keys?.find((key) => key.columns.includes(column));
}

/** @param {Table} table @param {boolean} all */
function columnsToList(table, all) {
  const columns = table.columns ?? [];
  if (all || columns.length <= MOST_LINES + 1) return columns;
  const keys = columns.filter((column) => column.primary || keyFrom(table, column.name));
  const kept = new Set([...new Set([...keys, ...columns])].slice(0, MOST_LINES));
  return columns.filter((column) => kept.has(column));
}

/** @param {Table} table @param {NonNullable<Table["columns"]>} listed @param {() => void} choose */
function showTable(table, listed, choose) {
  const size =
    table.rows === undefined ? table.kind : `${table.estimated ? "~" : ""}${table.rows.toLocaleString("en")}`;
  const label = [html("strong", {}, visible(table.name)), html("span", { class: "soft" }, size)];
  const lines = listed.map((column) => {
    const key = keyFrom(table, column.name);
    const title = `${column.name} ${column.type}${key ? `, refers to ${key.to}` : ""}`;
    const role = html("b", { class: column.primary ? "primary" : "foreign" }, column.primary ? "PK" : key && "FK");
    const type = html("span", { class: "soft" }, column.masked ? "masked" : visible(column.type.toLowerCase()));
    return html("li", { title }, role, html("span", {}, visible(column.name)), type);
  });
  const rest = (table.columns?.length ?? 0) - listed.length;
  const more = rest > 0 && html("li", { class: "soft" }, html("b"), `and ${rest} more`);
  const head = button(label, choose, { title: `Show ${table.name} with its neighbours` });
  return html("section", { class: "box", "aria-label": table.name }, head, html("ul", {}, lines, more));
}
