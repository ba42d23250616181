// What the console shows without its token.

import { button, html, note } from "./dom.js";

const input = html("input", { type: "password", class: "grow", "aria-label": "Token", autocomplete: "off" });
const open = button("Open", () => location.replace(`/?token=${encodeURIComponent(input.value)}`), { class: "main" });
input.addEventListener("keydown", (event) => {
  if (event.key === "Enter") open.click();
});
document.body.append(
  html(
    "main",
    { class: "locked panel stack" },
    html("h1", {}, "The console needs its token"),
    location.search.includes("token=") && note("bad", "That token is not the right one. A restart makes a new one."),
    html("p", {}, "Open the address that any-db-mcp printed when it started, or enter the value of CONSOLE_TOKEN."),
    html("div", { class: "bar" }, input, open),
  ),
);
input.focus();
