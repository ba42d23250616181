// Reads a JSON array of Oracle statements, and prints the first syntax error of each, or "".
import { readFileSync } from "node:fs";
import { getParserFromInput } from "@griffithswaite/ts-plsql-parser";

const complaints = JSON.parse(readFileSync(0, "utf8")).map((text) => {
  const parser = getParserFromInput(text.trimEnd().endsWith(";") ? text : `${text}\n;`);
  let first = "";
  const ignore = () => {};
  parser.removeErrorListeners();
  parser.addErrorListener({
    syntaxError: (_recognizer, _symbol, line, column, message) => (first ||= `${line}:${column} ${message.slice(0, 120)}`),
    reportAmbiguity: ignore,
    reportAttemptingFullContext: ignore,
    reportContextSensitivity: ignore,
  });
  parser.sql_script();
  return first;
});
console.log(JSON.stringify(complaints));
