// The shapes that the server sends, and what the views need of the page that they are on.

/**
 * A value of the database, with a number's own digits and an object's own order.
 * @typedef {null | boolean | string | Digits | Value[] | Row} Value
 * @typedef {{ digits: string }} Digits
 * @typedef {Map<string, Value>} Row
 */

/**
 * @typedef {object} Cut
 * @property {boolean} [truncated]
 * @property {string} [truncatedBy]
 * @property {number} [truncatedCells]
 */

/**
 * @typedef {object} Effects
 * @property {{ table: string, inserted?: number, updated?: number, deleted?: number }[]} [effects]
 * @property {string} [effectsCaveat]
 * @property {string} [undoId]
 * @property {string} [undoUnavailable]
 * @property {string[]} [undoLeaves]
 */

/**
 * One statement of a write.
 * @typedef {object} StepFields
 * @property {number} [index]
 * @property {number} [line]
 * @property {number} [lastLine] It sums up the steps of a script up to this line.
 * @property {number} [stepCount]
 * @property {string} [sql]
 * @property {string} [params]
 * @property {string} [reason]
 * @property {number} [affectedRows]
 * @property {string} [caveat]
 * @property {{ table: string, by: string }[]} [reaches]
 * @property {Change[]} [changes]
 * @property {(Row | Value[])[]} [rows]
 * @property {(Row | Value[])[][]} [moreResults]
 * @property {string[]} [notices]
 * @property {number} [tableRows]
 * @property {string} [work] With this, the step has the other fields of a {@link Forecast} too.
 * @typedef {StepFields & Cut} Step
 * @typedef {{ op: string, key: Row, before?: Row, after?: Row }} Change
 */

/**
 * One statement of a migration.
 * @typedef {object} Forecast
 * @property {number} [line]
 * @property {string} [table]
 * @property {number} [rows]
 * @property {boolean} [rowsEstimated]
 * @property {string} [lock]
 * @property {string} work
 * @property {boolean | null} fails
 * @property {{ code: string, severity: string, summary: string, advice?: string }[]} [findings]
 */

/**
 * @typedef {object} ColumnProfile
 * @property {string} name
 * @property {boolean} [masked]
 * @property {boolean} [denied]
 * @property {number} [nulls]
 * @property {number} [distinct]
 * @property {Value} [min]
 * @property {Value} [max]
 * @property {[Value, Digits][]} [top]
 * @property {string[]} [keys]
 * @property {boolean} [moreKeys]
 */

/**
 * The fields of all tools' replies. What `steps` and `columns` hold depends on the tool.
 * @typedef {object} ReplyFields
 * @property {boolean} success
 * @property {string} [error]
 * @property {string} [code]
 * @property {string} [detail]
 * @property {string} [hint]
 * @property {string} [warning]
 * @property {boolean} [pending]
 * @property {boolean} [dryRun]
 * @property {boolean} [replayed]
 * @property {boolean} [rolledBack]
 * @property {number | null} [failedAt]
 * @property {number[]} [committedSteps]
 * @property {number} [elapsedMs]
 * @property {string} [remains]
 * @property {number} [stoppedAt]
 * @property {unknown[]} [steps]
 * @property {unknown[]} [columns]
 * @property {Row[]} [plan]
 * @property {string[]} [findings]
 * @property {string[]} [overview]
 * @property {string[]} [differences]
 * @property {string[]} [joins]
 * @property {string[]} [differs]
 * @property {number} [rowsRead]
 * @property {boolean} [sampled]
 * @property {{ table: string, column: string, value?: Value, excerpt?: string, count: number }[]} [matches]
 * @property {{ table: string, column?: string, reason: string }[]} [skipped]
 * @property {{ table?: string, key?: Row, reason: string }[]} [conflicts]
 * @property {{ undoId: string, time: string, tool: string, sql?: string, rows: number }[]} [writes]
 * @typedef {ReplyFields & Step & Effects} Reply
 */

/**
 * @typedef {object} Table
 * @property {string} name
 * @property {string} [kind]
 * @property {number} [rows]
 * @property {boolean} [estimated]
 * @property {{ name: string, type: string, primary?: boolean, masked?: boolean }[]} [columns]
 * @property {{ columns: string[], to: string }[]} [keys]
 * @typedef {{ tableCount: number, tables: Table[] }} Diagram
 */

/**
 * A write as it was when it was tried.
 * @typedef {{ target: string, untried?: string, affectedRows: number, stepCount: number, steps: Step[] }} TrialFields
 * @typedef {TrialFields & Effects & Cut} Trial
 */

/**
 * What a person is shown of a call besides its reply.
 * @typedef {object} Exhibit
 * @property {string} tool
 * @property {boolean} [writes]
 * @property {string} [db]
 * @property {string[]} [statements]
 * @property {number} [moreStatements]
 * @property {string} [params]
 * @property {string} [subject]
 * @property {Diagram} [diagram]
 * @property {Trial} [trial]
 * @property {{ table: string, count: number, changes: Change[] }[]} [recorded]
 * @property {string} [ticket] It is empty once the write no longer awaits an answer.
 */

/**
 * @typedef {object} Call
 * @property {Exhibit} exhibit
 * @property {Reply} reply
 * @property {string} text The reply as it was sent.
 * @property {() => Promise<Call>} [again] Repeats a call that the page itself has made.
 */

/**
 * @typedef {object} Host
 * @property {(tool: string, args: Record<string, unknown>) => Promise<Call>} call
 * @property {(text: string, wantsTurn: boolean) => Promise<boolean>} tell Tells the model, if it can be reached.
 */

/** @typedef {Node | string | false | null | undefined | Child[]} Child */
