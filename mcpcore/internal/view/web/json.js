// JSON.parse rounds long numbers and moves keys such as "2024" to the front. This keeps a database's values as sent.

/** The fields of a reply that hold values of the database. */
const DATA = new Set(["rows", "moreResults", "plan", "key", "before", "after", "min", "max", "top", "value"]);

/**
 * Reads a reply or an exhibit. Its data become a {@link Value}, and all else what JSON.parse would give.
 * @param {string} text
 * @param {boolean} allData
 * @returns {unknown}
 */
export function parse(text, allData = false) {
  const tokens = /[\s,:]*("[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s,:{}[\]"]+)/y;

  function next() {
    const match = tokens.exec(text);
    if (!match) throw new SyntaxError("The reply is not JSON.");
    return match[1];
  }

  /** @param {string} token @param {boolean} isData @returns {unknown} */
  function read(token, isData) {
    if (token === "[") {
      const items = [];
      for (let item = next(); item !== "]"; item = next()) items.push(read(item, isData));
      return items;
    }
    if (token === "{") {
      const fields = new Map();
      for (let quoted = next(); quoted !== "}"; quoted = next()) {
        const name = JSON.parse(quoted);
        const first = next();
        const isCount = name === "rows" && first !== "[";
        fields.set(name, read(first, isData || (DATA.has(name) && !isCount)));
      }
      return isData ? fields : Object.fromEntries(fields);
    }
    return isData && /^[-\d]/.test(token) ? { digits: token } : JSON.parse(token);
  }

  return read(next(), allData);
}

/** @param {Value} value @returns {string} */
export function stringify(value) {
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(stringify).join(",")}]`;
  if ("digits" in value) return value.digits;
  return `{${[...value].map(([name, field]) => `${JSON.stringify(name)}:${stringify(field)}`).join(",")}}`;
}

/** @param {Exhibit} exhibit @param {string} text @returns {Call} */
export function callOf(exhibit, text) {
  try {
    return { exhibit, text, reply: /** @type {Reply} */ (parse(text)) };
  } catch {
    return { exhibit, text, reply: { success: false, error: text || "The call gave no reply." } };
  }
}
