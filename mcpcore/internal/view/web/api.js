// The console's requests to its server.

import { callOf, parse } from "./json.js";

/**
 * @typedef {object} Summary
 * @property {number} id
 * @property {string} time
 * @property {string} caller
 * @property {string} [client]
 * @property {string} tool
 * @property {string} [db]
 * @property {string} [headline]
 * @property {string} [subject]
 * @property {boolean} [running]
 * @property {boolean} [asked]
 * @property {string} [code]
 * @property {boolean} [pending]
 * @property {boolean} [dryRun]
 * @property {number} [rowCount]
 * @property {number} [affectedRows]
 * @property {string} [undoId]
 * @property {number} elapsedMs
 */

/**
 * `beside` is the call whose caller opened the connection, if it is not a configured one.
 * @typedef {{ name: string, type?: string, mode: string, default?: boolean, beside?: number }} Connection
 */

/**
 * @typedef {object} State
 * @property {number} version
 * @property {string} mode
 * @property {string[]} tools
 * @property {Connection[]} connections
 * @property {Summary[]} calls
 * @property {number} pendingCount
 * @property {{ caller: string, expires: string, exhibit: Exhibit }[]} pending
 */

/** @typedef {{ element: HTMLElement, update(state: State, connection?: Connection): void, open?(): void }} Page */

const token = new URLSearchParams(location.search).get("token") ?? "";

/** @param {string} path @param {object} [body] @param {AbortSignal} [signal] */
async function send(path, body, signal) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(token)}`, "Content-Type": "application/json" };
  const options = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal };
  const response = await fetch(path, options).catch(() => {
    if (signal?.aborted) throw new Error("Stopped. If it was a write, see under Calls what became of it.");
    throw new Error("The server does not answer. If it has stopped, start it again. This page will keep trying.");
  });
  if (response.status === 401) {
    throw new Error("The server has been restarted with another token. Open the address that it printed.");
  }
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return parse(text);
}

/** @param {unknown} sent */
function readCall(sent) {
  const { exhibit, reply = "" } = /** @type {{ exhibit: Exhibit, reply?: string }} */ (sent);
  return callOf(exhibit, reply);
}

/** Waits for a state newer than that version. @param {number} after */
export async function fetchState(after) {
  return /** @type {State} */ (await send(`/api/state?after=${after}`));
}

/** @param {number} id */
export async function fetchCall(id) {
  return readCall(await send(`/api/calls/${id}`));
}

/**
 * @param {number} [beside] An earlier call, whose caller's connections and writes are to be used.
 * @param {AbortSignal} [signal]
 * @returns {Host}
 */
export function hostBeside(beside, signal) {
  return {
    call: async (tool, args) => readCall(await send("/api/calls", { tool, arguments: args, beside }, signal)),
    tell: async () => false,
  };
}
