// The MCP App. It speaks JSON-RPC with the host that frames it, and reaches the server only through that.

import { showCall } from "./call.js";
import { empty, fill, html, messageOf, note } from "./dom.js";
import { callOf, parse } from "./json.js";

/**
 * @typedef {{ content?: { text?: string }[], _meta?: Record<string, string | undefined> }} ToolResult
 * @typedef {object} HostContext
 * @property {string} [theme]
 * @property {{ variables?: Record<string, string | undefined> }} [styles]
 * @property {{ tool: { name: string, annotations?: { destructiveHint?: boolean } } }} [toolInfo]
 */

const page = html("main", { class: "chat" }, html("p", { class: "soft", role: "status" }, "Waiting for the database…"));
/** @type {Map<unknown, { resolve: (result: unknown) => void, reject: (failure: Error) => void }>} */
const awaited = new Map();
let lastId = 0;
/** @type {HostContext["toolInfo"]} */
let toolInfo;

/** @param {object} message */
function send(message) {
  window.parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

/** @param {string} method @param {object} params @returns {Promise<unknown>} */
function request(method, params) {
  return new Promise((resolve, reject) => {
    awaited.set(++lastId, { resolve, reject });
    send({ id: lastId, method, params });
  });
}

/** @param {ToolResult} result */
function readResult(result) {
  const text = result._meta?.["any-db-mcp/exhibit"];
  const bare = { tool: toolInfo?.tool.name ?? "result", writes: toolInfo?.tool.annotations?.destructiveHint };
  return callOf(text ? /** @type {Exhibit} */ (parse(text)) : bare, result.content?.[0]?.text ?? "");
}

/** @type {Host} */
const host = {
  async call(name, args) {
    return readResult(/** @type {ToolResult} */ (await request("tools/call", { name, arguments: args })));
  },
  async tell(text, wantsTurn) {
    const content = [{ type: "text", text }];
    /** @param {string} method @param {object} params */
    const accepted = (method, params) =>
      request(method, params).then(
        (result) => !(/** @type {{ isError?: boolean } | undefined} */ (result)?.isError),
        () => false,
      );
    const say = () => accepted("ui/message", { role: "user", content });
    const mention = () => accepted("ui/update-model-context", { content });
    if (!wantsTurn) return (await mention()) || say();
    if (await say()) return true;
    await mention();
    return false;
  },
};

/** @param {HostContext} context */
function follow(context) {
  const { style } = document.documentElement;
  toolInfo = context.toolInfo ?? toolInfo;
  if (context.theme) style.colorScheme = context.theme;
  for (const [name, value] of Object.entries(context.styles?.variables ?? {})) {
    if (name.startsWith("--") && value) style.setProperty(name, value);
  }
}

window.addEventListener("message", ({ source, data }) => {
  if (source !== window.parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result, error } = data;
  if (method === undefined) {
    if (error) awaited.get(id)?.reject(new Error(error.message));
    else awaited.get(id)?.resolve(result);
    awaited.delete(id);
  } else if (method === "ui/notifications/tool-result") {
    fill(page, showCall(readResult(params), host));
  } else if (method === "ui/notifications/tool-cancelled") {
    fill(page, empty("The call was cancelled"));
  } else if (method === "ui/notifications/host-context-changed") {
    follow(params);
  } else if (method === "ping" || method === "ui/resource-teardown") {
    send({ id, result: {} });
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: "Method not found" } });
  }
});

async function start() {
  const appInfo = { name: "any-db-mcp", version: "1" };
  const greeting = await request("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" });
  follow(/** @type {{ hostContext?: HostContext }} */ (greeting).hostContext ?? {});
  send({ method: "ui/notifications/initialized", params: {} });
  new ResizeObserver(() => {
    const height = Math.ceil(page.getBoundingClientRect().height);
    send({ method: "ui/notifications/size-changed", params: { height } });
  }).observe(page);
}

document.body.append(page);
start().catch((failure) => fill(page, note("bad", messageOf(failure))));
