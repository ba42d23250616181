// What the views of all calls have in common.

import { code, count, grid, html, note, visible } from "./dom.js";
import { showRow } from "./value.js";

/** @param {Call} call @param {Child} status */
export function showHeading({ exhibit, reply }, status) {
  const title = exhibit.tool.charAt(0).toUpperCase() + exhibit.tool.slice(1).replaceAll("_", " ");
  const time = reply.elapsedMs !== undefined && `${reply.elapsedMs} ms`;
  const facts = [exhibit.db, time].filter(Boolean).join(" · ");
  const subject = exhibit.subject && html("code", {}, visible(exhibit.subject));
  const context = html("span", { class: "grow end soft" }, facts);
  return html("header", { class: "bar" }, html("h2", {}, title), subject, status, context);
}

/** @param {Exhibit} exhibit @returns {Child} */
export function showStatements({ statements, moreStatements, params }) {
  return [
    statements && code(statements.join(";\n")),
    moreStatements !== undefined && note("plain", `${count(moreStatements, "more statement")} not shown.`),
    showParams(params),
  ];
}

/** @param {string | undefined} params */
export function showParams(params) {
  return params && html("p", { class: "soft" }, "With the values ", html("code", {}, visible(params)));
}

/** @param {Reply} reply @returns {Child} */
export function showFailure(reply) {
  const place = [
    typeof reply.failedAt === "number" && `It failed at step ${reply.failedAt + 1}.`,
    reply.line !== undefined && `See line ${reply.line}.`,
    reply.committedSteps?.length && `These steps were kept: ${reply.committedSteps.map((i) => i + 1).join(", ")}.`,
    reply.rolledBack && !reply.remains && "It was rolled back.",
  ];
  const texts = [reply.detail, reply.hint, place.filter(Boolean).join(" "), reply.remains];
  const more = texts.map((text) => text && html("p", {}, visible(text)));
  const conflicts = reply.conflicts?.map(({ table = "", key, reason }) => [
    visible(table),
    key && showRow(key),
    reason,
  ]);
  return [
    note("bad", html("strong", {}, visible(reply.error ?? "The call failed.")), more),
    conflicts && grid("Conflicts", ["Table", "Row", "Conflict"], conflicts),
    reply.notices?.map((notice) => note("info", visible(notice))),
  ];
}
