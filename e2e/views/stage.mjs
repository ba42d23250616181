// What the tests in Chromium share: the browser, the server, and a host for the view.
// browser_test.go says where the server, the browser and the npm packages are.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const { ANYDB_TEST_BINARY, ANYDB_TEST_CHROMIUM, ANYDB_TEST_WEB_TOOLS } = process.env;
const require = createRequire(join(ANYDB_TEST_WEB_TOOLS, "package.json"));
const load = (name) => import(pathToFileURL(require.resolve(name)));
const { chromium } = require("playwright-core");
const { AppBridge } = await load("@modelcontextprotocol/ext-apps/app-bridge");
const { Client } = await load("@modelcontextprotocol/client");
const { StdioClientTransport } = await load("@modelcontextprotocol/client/stdio");

export const MARKUP = `<img src=x onerror="document.title='run'"></script><b>bold</b>`;

export function launchBrowser() {
  const quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  return chromium.launch({ executablePath: ANYDB_TEST_CHROMIUM, args: [...quiet, "--disable-gpu", "--no-first-run"] });
}

/** Opens a tab. The test fails if a script throws there, or breaks the content security policy. */
export async function newPage(t, browser, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

/** Starts the server on the demo, and connects as an agent's client that has no elicitation. */
export async function startAgent(t, { env = {}, args = ["--demo"], views = false }) {
  const transport = new StdioClientTransport({ command: ANYDB_TEST_BINARY, args, env, stderr: "pipe" });
  let log = "";
  const consoleAddress = new Promise((resolve) => {
    transport.stderr.on("data", (text) => {
      log += text;
      const found = /console is at (\S+)\n/.exec(log);
      if (found) resolve(found[1]);
    });
  });
  const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
  const client = new Client({ name: "agent", version: "0" }, { capabilities: views ? { extensions } : {} });
  await client.connect(transport);
  t.after(() => client.close());
  const result = (name, given = {}) => client.callTool({ name, arguments: given });
  const call = async (name, given) => JSON.parse((await result(name, given)).content[0].text);
  const value = async (sql) => Object.values((await call("query", { sql })).rows[0])[0];
  return { client, consoleAddress, result, call, value };
}

/** Runs in the host's page: frames the view in a sandbox, and carries messages between it and the bridge. */
function frameView(html) {
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.style = "display: block; width: 100%; height: 100px; border: 0";
  frame.srcdoc = html;
  window.onmessage = ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    if (data.method === "ui/notifications/size-changed") frame.style.height = `${data.params.height}px`;
    window.toBridge(data);
  };
  document.body.style.margin = 0;
  document.body.replaceChildren(frame);
}

/** Returns a function that calls a tool, and shows its result as a chat does: in a new view, under AppBridge. */
export async function openChat(page, agent, theme = "light") {
  const { contents } = await agent.client.readResource({ uri: "ui://any-db-mcp/view" });
  let transport;
  await page.exposeFunction("toBridge", (message) => transport.onmessage(message));
  return async (name, given = {}) => {
    const result = await agent.result(name, given);
    const capabilities = { serverTools: {}, message: { text: {} }, updateModelContext: { text: {} } };
    const bridge = new AppBridge(agent.client, { name: "chat", version: "0" }, capabilities, {
      hostContext: { theme },
    });
    const toModel = [];
    bridge.onmessage = bridge.onupdatemodelcontext = async ({ content }) => {
      toModel.push(content[0].text);
      return {};
    };
    const ready = new Promise((resolve) => {
      bridge.oninitialized = resolve;
    });
    const send = (message) => page.evaluate((data) => window.frames[0].postMessage(data, "*"), message);
    transport = { start: async () => {}, close: async () => {}, send };
    await bridge.connect(transport);
    await page.evaluate(frameView, contents[0].text);
    await ready;
    await bridge.sendToolInput({ arguments: given });
    await bridge.sendToolResult(result);
    const view = page.frameLocator("iframe");
    await view.locator("article").waitFor();
    return { view, bridge, toModel, reply: JSON.parse(result.content[0].text) };
  };
}

export function press(scope, name) {
  return scope.getByRole("button", { name, exact: true }).click();
}

export function see(scope, text) {
  return scope.getByText(text).filter({ visible: true }).first().waitFor();
}
