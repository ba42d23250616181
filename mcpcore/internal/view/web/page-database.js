// The console's pages that work on the chosen connection.

import { hostBeside } from "./api.js";
import { showCall } from "./call.js";
import { button, empty, fill, html, messageOf, note } from "./dom.js";
import { ownCall } from "./write.js";

/** @import { Connection, Page } from "./api.js" */

function noConnection() {
  const example = (/** @type {string} */ text) => html("code", {}, `any-db-mcp console ${text}`);
  return empty(
    "No database is connected",
    ["Start the console with one, as in ", example("postgres://app@localhost/shop"), ", or try ", example("--demo")],
    ". If an agent connects to one, it appears here too.",
  );
}

/**
 * Runs a tool and draws what came of it, unless another call has taken its place.
 * @param {HTMLElement} output
 * @param {Connection} connection
 * @param {string} tool
 * @param {Record<string, unknown>} args
 */
async function run(output, { name, beside }, tool, args) {
  const stopper = new AbortController();
  const stop = button("Stop", () => stopper.abort());
  const waiting = html("div", { class: "bar" }, html("span", { class: "soft", role: "status" }, "Running…"), stop);
  fill(output, waiting);
  const shown = await ownCall(hostBeside(beside, stopper.signal), tool, { ...args, db: name }).then(
    (call) => showCall(call, hostBeside(beside)),
    (failure) => note("bad", messageOf(failure)),
  );
  waiting.replaceWith(shown);
}

/** @returns {Page} */
export function schemaPage() {
  const element = html("div", { class: "panel" });
  /** @type {Connection | undefined} */
  let connection;
  return {
    element,
    update(_, chosen) {
      connection = chosen;
    },
    open() {
      if (connection) run(element, connection, "schema", {});
      else fill(element, noConnection());
    },
  };
}

/** @returns {Page} */
export function sqlPage() {
  const box = html("textarea", { rows: 5, spellcheck: "false", "aria-label": "SQL", placeholder: "SELECT …" });
  const output = html("div", { class: "panel" });
  /** @type {Connection | undefined} */
  let connection;

  const actions = [
    { label: "Run", tool: "query", title: "Run a read (Ctrl+Enter)" },
    { label: "Explain", tool: "explain", title: "Show the plan, or what a migration would do" },
    { label: "Preview write", tool: "execute", dryRun: true, title: "Try a write and roll it back" },
    { label: "Commit write", tool: "execute", title: "Run a write and keep it" },
  ].map(({ label, tool, dryRun, title }) => {
    async function act() {
      if (!connection || !box.value.trim()) return box.focus();
      group.disabled = true;
      await run(output, connection, tool, { sql: box.value, dryRun });
      group.disabled = false;
      if (document.activeElement === document.body) box.focus();
    }
    return { tool, control: button(label, act, { title, class: tool === "query" && "main" }) };
  });
  const controls = actions.map((action) => action.control);
  const group = html("fieldset", { class: "bar" }, controls);
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) controls[0].click();
  });
  const form = html("div", { class: "panel stack" }, box, group);
  const none = noConnection();
  return {
    element: html("div", { class: "stack" }, none, form, output),
    update({ tools }, chosen) {
      connection = chosen;
      [none.hidden, form.hidden] = [Boolean(chosen), !chosen];
      for (const { tool, control } of actions) {
        control.hidden = !tools.includes(tool) || (tool === "execute" && chosen?.mode === "readonly");
      }
    },
  };
}
