// Places a diagram's tables in columns, each to the right of those that it refers to.

/** These are repeated in the rules for .box in schema.css. */
export const BOX = { width: 184, head: 30, row: 19, foot: 6 };
const GAP = { x: 52, y: 18 };
const TALLEST_COLUMN = 760;

/** @typedef {{ table: Table, lines: number, height: number, rank: number, x: number, y: number }} Box */

/**
 * @param {{ table: Table, lines: number }[]} wanted
 * @returns {{ boxes: Map<string, Box>, width: number, height: number }}
 */
export function layOut(wanted) {
  /** @type {Map<string, Box>} */
  const boxes = new Map();
  for (const { table, lines } of wanted) {
    boxes.set(table.name, { table, lines, height: BOX.head + lines * BOX.row + BOX.foot, rank: -1, x: 0, y: 0 });
  }
  const all = [...boxes.values()];
  /** @param {Box} box */
  const parents = (box) => (box.table.keys ?? []).flatMap((key) => boxes.get(key.to) ?? []).filter((to) => to !== box);
  /** @param {Box} box */
  const children = (box) => all.filter((other) => parents(other).includes(box));
  /** @param {Box} box */
  const linked = (box) => [...parents(box), ...children(box)];

  /** @param {Box} box @returns {number} */
  function rank(box) {
    if (box.rank < 0) {
      box.rank = 0; // A cycle of keys ends here.
      box.rank = Math.max(-1, ...parents(box).map(rank)) + 1;
    }
    return box.rank;
  }
  const joined = all.filter((box) => linked(box).length > 0);
  joined.forEach(rank);
  for (const box of joined.toSorted((a, b) => b.rank - a.rank)) {
    const nearest = Math.min(...children(box).map((child) => child.rank));
    if (Number.isFinite(nearest)) box.rank = Math.max(box.rank, nearest - 1);
  }

  const ranks = [...new Set(joined.map((box) => box.rank))].sort((a, b) => a - b);
  const layers = ranks.map((wantedRank) => joined.filter((box) => box.rank === wantedRank));
  layers.forEach(stack);
  // Each pass moves tables towards those that they are joined to, which leaves fewer lines crossed.
  for (const layer of [...layers, ...layers.toReversed(), ...layers]) {
    const pull = new Map(layer.map((box) => [box, middleOf(linked(box))]));
    stack(layer.sort((a, b) => (pull.get(a) ?? 0) - (pull.get(b) ?? 0)));
  }
  const columns = layers.flatMap(wrap);
  while (columns.length < Math.min(Math.ceil(Math.sqrt(all.length)), all.length - joined.length)) columns.push([]);
  for (const box of all.filter((loose) => !joined.includes(loose))) {
    columns.reduce((a, b) => (heightOf(b) < heightOf(a) ? b : a)).push(box);
  }

  const height = Math.max(...columns.map(heightOf));
  columns.forEach((column, i) => {
    stack(column);
    for (const box of column) Object.assign(box, { x: i * (BOX.width + GAP.x), y: box.y + height / 2 });
  });
  return { boxes, width: columns.length * (BOX.width + GAP.x) - GAP.x, height };
}

/** @param {Box[]} column */
function heightOf(column) {
  return column.reduce((sum, box) => sum + box.height + GAP.y, -GAP.y);
}

/** @param {Box[]} boxes */
function middleOf(boxes) {
  return boxes.reduce((sum, box) => sum + box.y + box.height / 2, 0) / boxes.length;
}

/** Puts boxes one below another, around zero. @param {Box[]} column */
function stack(column) {
  let y = -heightOf(column) / 2;
  for (const box of column) {
    box.y = y;
    y += box.height + GAP.y;
  }
}

/** @param {Box[]} layer */
function wrap(layer) {
  const size = Math.ceil(layer.length / Math.ceil(heightOf(layer) / TALLEST_COLUMN));
  return Array.from({ length: Math.ceil(layer.length / size) }, (_, i) => layer.slice(i * size, (i + 1) * size));
}

/**
 * Returns the path from a line of one box to the head of another. It crosses the columns between them at a gap.
 * @param {Box} from
 * @param {number} line The referring column's place in the box, or -1.
 * @param {Box} to
 * @param {Box[]} all
 */
export function pathBetween(from, line, to, all) {
  const leaves = to.x > from.x ? 1 : -1;
  const enters = to.x < from.x ? 1 : -1;
  const edge = (/** @type {number} */ left, /** @type {number} */ side) => left + (side > 0 ? BOX.width : 0);
  const [endX, endY] = [edge(to.x, enters), to.y + BOX.head / 2];
  let x = edge(from.x, leaves);
  let y = from.y + (line < 0 ? BOX.head / 2 : BOX.head + 3 + (line + 0.5) * BOX.row);
  let path = `M${x},${y}`;
  const bend = GAP.x / 2;
  /** @param {number} nextX @param {number} nextY */
  const curveTo = (nextX, nextY) => ` C${x + leaves * bend},${y} ${nextX + enters * bend},${nextY} ${nextX},${nextY}`;

  const stride = leaves * (BOX.width + GAP.x);
  for (let left = from.x + stride; (to.x - left) * leaves > 0; left += stride) {
    const gaps = all
      .filter((box) => box.x === left)
      .flatMap((box) => [box.y - GAP.y / 2, box.y + box.height + GAP.y / 2]);
    const middle = (y + endY) / 2;
    const gap = gaps.reduce((a, b) => (Math.abs(b - middle) < Math.abs(a - middle) ? b : a), gaps[0] ?? middle);
    path += `${curveTo(edge(left, -leaves), gap)} H${edge(left, leaves)}`;
    [x, y] = [edge(left, leaves), gap];
  }
  const tip = endX + enters * 7;
  return `${path}${curveTo(tip, endY)} H${endX} M${tip},${endY - 3.5} L${endX},${endY} L${tip},${endY + 3.5}`;
}
