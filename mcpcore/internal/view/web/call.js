import { badge, code, html, note, visible } from "./dom.js";
import { showMigration } from "./migration.js";
import { showFailure, showHeading, showStatements } from "./parts.js";
import { showPlan } from "./plan.js";
import { showProfile } from "./profile.js";
import { showQuery } from "./result.js";
import { showSchema } from "./schema.js";
import { showWrite } from "./write.js";

/** Draws a call with the view that suits it. @param {Call} call @param {Host} host */
export function showCall(call, host) {
  const { exhibit, reply } = call;
  if ((exhibit.writes && !reply.writes) || reply.pending) return showWrite(call, host);
  return html(
    "article",
    { class: "call stack" },
    showHeading(call, !reply.success && badge(reply.code === "refused" ? "Refused" : "Failed", "bad")),
    showStatements(exhibit),
    reply.warning && note("warn", visible(reply.warning)),
    reply.success ? showReply(call, host) : showFailure(reply),
  );
}

/** @param {Call} call @param {Host} host @returns {Child} */
function showReply(call, host) {
  const { exhibit, reply } = call;
  if (exhibit.tool === "schema") return showSchema(call, host);
  if (exhibit.tool === "explain") return reply.steps ? showMigration(call) : showPlan(call);
  if (exhibit.tool === "profile") return showProfile(call);
  return Array.isArray(reply.rows) ? showQuery(call) : code(call.text);
}
