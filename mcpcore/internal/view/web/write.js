import { showDiff } from "./diff.js";
import { badge, button, code, count, fill, grid, html, messageOf, note, visible } from "./dom.js";
import { showVerdict } from "./migration.js";
import { showFailure, showHeading, showParams, showStatements } from "./parts.js";
import { showResults } from "./result.js";
import { showCut } from "./value.js";

/**
 * Makes a call that the page can repeat once the person has approved it.
 * @param {Host} host
 * @param {string} tool
 * @param {Record<string, unknown>} args
 * @returns {Promise<Call>}
 */
export async function ownCall(host, tool, args) {
  return { ...(await host.call(tool, args)), again: () => ownCall(host, tool, args) };
}

/**
 * @param {Call} call
 * @param {Host} host
 * @param {boolean} tookBack The write is an undo, so to take it back is to redo.
 * @returns {HTMLElement}
 */
export function showWrite(call, host, tookBack = call.exhibit.tool === "undo") {
  const { exhibit, reply } = call;
  const { trial } = exhibit;
  const status = html("span", {}, statusOf(reply));
  const facts = reply.pending && trial ? trial : reply;
  const failed = !reply.success && !reply.pending;
  const card = html(
    "article",
    { class: "call stack", tabindex: -1 },
    showHeading(call, status),
    reply.warning && note("warn", visible(reply.warning)),
    reply.pending && trial && showQuestion(trial),
    reply.replayed && note("info", "This is the stored reply of an earlier call. The write was not run again."),
    failed ? [showStatements(exhibit), showFailure(reply), showVerdict(reply)] : showSteps(call),
    reply.success && exhibit.recorded?.map(showRecorded),
    showEffects(facts),
    reply.differs && note("info", "A trigger set these columns anew: ", visible(reply.differs.join(", "))),
  );
  const controls = { call, host, card, status, tookBack };
  if (reply.pending) card.append(answerControls(controls));
  else if (reply.undoId) card.append(undoControls(controls));
  return card;
}

/** @param {Reply} reply */
function statusOf(reply) {
  if (reply.pending) return badge("Needs approval", "warn");
  if (reply.code === "outcome_unknown") return badge("Outcome unknown", "bad");
  if (!reply.success) return badge(reply.code === "refused" ? "Refused" : "Failed", "bad");
  return reply.dryRun ? badge("Dry run: nothing was kept", "info") : badge("Committed", "good");
}

/** @param {Trial} trial */
function showQuestion({ target, untried, affectedRows }) {
  const tried = `It changes ${count(affectedRows, "row")}. It was tried and rolled back.`;
  return html("p", {}, "Allow this write on ", html("strong", {}, visible(target)), "? ", visible(untried ?? tried));
}

/** @param {Call} call @returns {Child} */
function showSteps({ exhibit, reply }) {
  const replied = /** @type {Step[] | undefined} */ (reply.steps);
  const { trial } = exhibit;
  if (trial && reply.pending) return [listSteps(trial.steps, trial.stepCount), showCut(trial)];
  /** A committed step has no changes in its reply. @param {Step} step @returns {Step} */
  const withChanges = (step) => {
    const tried = trial?.steps.find((other) => other.index === (step.index ?? 0));
    if (!tried?.changes?.length || step.stepCount || exhibit.recorded) return step;
    const caveat = `These rows are as they were when the write was tried. ${tried.caveat ?? ""}`;
    return { ...step, changes: tried.changes, caveat, truncated: step.truncated || tried.truncated };
  };
  if (replied) {
    const source = replied.some((step) => !step.sql) && showStatements(exhibit);
    return [source, listSteps(replied.map(withChanges), reply.stepCount ?? 0), showResults(reply), showCut(reply)];
  }
  const rows = reply.affectedRows !== undefined && html("p", {}, `${count(reply.affectedRows, "row")} affected.`);
  return [showStatements(exhibit), rows, showOutput(withChanges(reply))];
}

/** @param {Step[]} steps @param {number} total @returns {Child} */
function listSteps(steps, total) {
  const items = steps.map((step) => {
    const name = nameOf(step, total);
    const rows = step.affectedRows !== undefined && ` · ${count(step.affectedRows, "row")}`;
    return html(
      "li",
      { class: "stack" },
      total > 1 && html("div", { class: "soft" }, name, rows),
      step.sql && code(step.sql),
      showParams(step.params),
      step.reason && note("warn", visible(`${name} ${step.reason}.`)),
      showOutput(step),
    );
  });
  const left = steps.reduce((rest, step) => rest - (step.stepCount ?? 1), total);
  return [
    html("ol", { class: total > 1 ? "steps" : "stack" }, items),
    left > 0 && note("warn", `${count(left, "more step")} not shown.`),
  ];
}

/** @param {Step} step @param {number} total */
function nameOf({ index = 0, line, lastLine, stepCount }, total) {
  if (stepCount) return `${count(stepCount, "statement")} from line ${line} to line ${lastLine}`;
  if (line) return `The statement at line ${line}`;
  return total > 1 ? `Step ${index + 1} of ${total}` : "The statement";
}

/** @param {Step} step @returns {Child} */
function showOutput(step) {
  const shown = step.changes?.length ?? 0;
  const isSample = shown > 0 && step.truncated && !step.rows;
  return [
    showVerdict(step),
    step.changes && shown > 0 && showDiff(step.changes),
    isSample && html("p", { class: "soft" }, `These are the first ${count(shown, "change")}.`),
    showCut({ ...step, truncated: step.truncated && !isSample }),
    step.caveat && note("plain", visible(step.caveat)),
    step.reaches?.map(({ table, by }) => note("plain", visible(`It also reaches ${table}, by ${by}.`))),
    showResults(step),
  ];
}

/** @param {NonNullable<Exhibit["recorded"]>[number]} recorded @returns {Child} */
function showRecorded({ table, count: all, changes }) {
  const part = changes.length < all ? `the first ${changes.length} of ${count(all, "change")}` : count(all, "change");
  const caption = html("p", { class: "soft" }, html("strong", {}, visible(table)), ` · ${part}, as recorded for undo`);
  return [caption, changes.length > 0 && showDiff(changes)];
}

/** @param {Effects} facts @returns {Child} */
function showEffects({ effects, effectsCaveat, undoUnavailable, undoLeaves }) {
  const rows = effects?.map(({ table, inserted, updated, deleted }) => [
    visible(table),
    ...[inserted, updated, deleted].map((n) => n?.toLocaleString("en") ?? html("span", { class: "soft" }, "0")),
  ]);
  return [
    rows && grid("Effects by table", ["Table", "Inserted", "Updated", "Deleted"], rows),
    effectsCaveat && note("warn", visible(effectsCaveat)),
    undoUnavailable && note("warn", "It cannot be undone. ", visible(undoUnavailable)),
    undoLeaves && note("warn", "An undo leaves what triggers or rules wrote in ", visible(undoLeaves.join(", ")), "."),
  ];
}

/** @typedef {{ call: Call, host: Host, card: HTMLElement, status: HTMLElement, tookBack: boolean }} Controls */

/**
 * Returns buttons of which one at a time can be pressed. They give way to what its action returns.
 * @param {{ label: string, primary?: boolean, act: () => Promise<Child> }[]} actions
 */
function actionBar(actions) {
  const result = html("div", { class: "stack", role: "status", tabindex: -1 });
  const buttons = actions.map(({ label, primary, act }) => button(label, () => run(act), { class: primary && "main" }));
  const group = html("fieldset", { class: "bar" }, buttons);
  /** @param {() => Promise<Child>} act */
  async function run(act) {
    group.disabled = true;
    try {
      fill(result, await act());
      group.remove();
    } catch (failure) {
      fill(result, note("bad", messageOf(failure)));
      group.disabled = false;
    }
    result.focus();
  }
  return html("footer", { class: "stack actions" }, group, result);
}

/** @param {Controls} controls */
function answerControls({ call, host, card, status, tookBack }) {
  const { ticket, tool } = call.exhibit;
  if (ticket === "") {
    fill(status, badge("No longer open"));
    return note("plain", "This write has been answered, or has expired.");
  }
  if (!ticket) return note("plain", "This write cannot be answered here. Look for it in the console.");

  /** @param {boolean} approve @returns {Promise<Child>} */
  async function answer(approve) {
    const { reply } = await host.call("answer_pending_write", { ticket, approve });
    if (!reply.success) {
      fill(status, badge("No longer open"));
      return showFailure(reply);
    }
    fill(status, approve ? badge("Approved", "good") : badge("Declined"));
    if (call.again) {
      // The repeat of a declined call uses up its verdict, so that the next try is asked about.
      const repeated = await call.again();
      if (!approve) return note("plain", "Declined. Nothing was changed.");
      await tellOfUndo(repeated, host);
      const next = showWrite(repeated, host, tookBack);
      card.replaceWith(next);
      next.focus();
      return null;
    }
    // These words go out as the person's own, so they hold nothing from a database or a model.
    const told = approve
      ? await host.tell(`I approved the pending write. Make the same ${tool} call again.`, true)
      : await host.tell(`I declined the pending ${tool} call. Do not try it another way.`, true);
    if (!approve) return note("plain", "Declined. Nothing was changed.");
    const next = told ? "The agent has been told, and it runs" : "Tell the agent to go ahead. It runs";
    return note("good", `Approved. ${next} when the agent sends it again.`);
  }

  return actionBar([
    { label: "Approve", primary: true, act: () => answer(true) },
    { label: "Decline", act: () => answer(false) },
  ]);
}

/** @param {Call} call @param {Host} host */
async function tellOfUndo({ exhibit, reply }, host) {
  if (exhibit.tool !== "undo" || !reply.success) return;
  await host.tell(`I have taken back the write whose undoId was ${exhibit.subject}.`, false);
}

/** @param {Pick<Controls, "call" | "host" | "status" | "tookBack">} controls */
export function undoControls({ call, host, status, tookBack }) {
  async function act() {
    const undone = await ownCall(host, "undo", { id: call.reply.undoId, db: call.exhibit.db });
    await tellOfUndo(undone, host);
    if (undone.reply.success) fill(status, badge("Taken back"));
    const shown = showWrite(undone, host, !tookBack);
    // After a failure, such as a conflict, the write is still there to take back.
    return [shown, !undone.reply.success && !undone.reply.pending && undoControls({ call, host, status, tookBack })];
  }
  return actionBar([{ label: tookBack ? "Redo" : "Undo", act }]);
}
