import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, MARKUP, newPage, openChat, press, see, startAgent } from "./stage.mjs";

const browser = await launchBrowser();
after(() => browser.close());

const restock = { sql: "UPDATE products SET stock = 4242 WHERE id <= 2" };
const restocked = "SELECT count(*) FROM products WHERE stock = 4242";

async function startChat(t, env, options) {
  const agent = await startAgent(t, { views: true, env });
  const page = await newPage(t, browser, options);
  return { agent, page, show: await openChat(page, agent) };
}

test("in the chat, a person declines, approves and undoes", async (t) => {
  const { agent, show } = await startChat(t, { CONFIRM_WRITES: "always" });

  const declined = await show("execute", restock);
  await press(declined.view, "Decline");
  await see(declined.view, "Nothing was changed");
  assert.match(declined.toModel.join(), /declined/);
  assert.match((await agent.call("execute", restock)).error, /did not give it/);

  const asked = await show("execute", restock);
  assert.deepEqual(await asked.view.locator("ins").allTextContents(), ["4242", "4242"]);
  await press(asked.view, "Approve");
  await see(asked.view, "The agent has been told");
  assert.match(asked.toModel.join(), /approved/);
  assert.equal(await agent.value(restocked), 0);

  const done = await show("execute", restock);
  await see(done.view, "Committed");
  assert.equal(await done.view.locator("ins").count(), 2);
  assert.equal(await agent.value(restocked), 2);

  await press(done.view, "Undo");
  await press(done.view, "Approve");
  await done.view.getByRole("button", { name: "Redo" }).waitFor();
  assert.equal(await agent.value(restocked), 0);
  assert.match(done.toModel.join(), new RegExp(done.reply.undoId));
});

test("in the chat, values are exact and stay text", async (t) => {
  const { show } = await startChat(t, {}, { viewport: { width: 400, height: 700 } });
  const sql = `SELECT ? AS "<i>name</i>", 9007199254740993 AS "2024", 'a' || char(8238) AS hidden
    UNION ALL SELECT NULL, 9007199254740992, '' UNION ALL SELECT 'NULL', -1, printf('%.20000c', 'x')`;
  const { view, bridge } = await show("query", { sql, params: [MARKUP] });
  const column = (n) => view.locator(`tbody td:nth-child(${n})`).allTextContents();
  assert.deepEqual(await view.locator("th").allTextContents(), ["<i>name</i>", "2024", "hidden"]);
  assert.deepEqual(await column(1), [MARKUP, "NULL", "NULL"]);
  assert.equal(await view.locator("table .null").count(), 1);
  assert.equal(await view.locator("img, b, i").count(), 0);
  assert.equal((await column(3))[0], "aU+202E");
  assert.match(await view.locator("table .cut").textContent(), /\+\d+ bytes/);
  await press(view, "2024");
  assert.deepEqual(await column(2), ["-1", "9007199254740992", "9007199254740993"]);

  const root = view.locator("html");
  assert.ok(await root.evaluate((html) => html.scrollWidth <= html.clientWidth), "the page scrolls sideways");
  await bridge.sendHostContextChange({ theme: "dark" });
  await view.locator('html[style*="color-scheme: dark"]').waitFor();
});

test("in the chat, each kind of reply has its view", async (t) => {
  const { agent, show } = await startChat(t, { PERMISSION_MODE: "full" });
  let { view } = await show("query", { sql: "SELECT * FROM order_items" });
  await see(view, "cut at the limit on rows");
  await view.locator("tbody tr:nth-child(1000)").waitFor({ state: "attached" });

  ({ view } = await show("query", { sql: "SELECT status, count(*) AS n FROM orders GROUP BY 1" }));
  assert.equal(await view.locator(".bars li").count(), 4);
  ({ view } = await show("query", {
    sql: "SELECT substr(ordered_on, 1, 7) AS month, count(*) FROM orders GROUP BY 1",
  }));
  await view.getByRole("img", { name: "Line chart" }).waitFor();

  ({ view } = await show("explain", { sql: "SELECT * FROM order_items WHERE quantity = 3" }));
  assert.match(await view.locator(".costly").textContent(), /order_items/);
  ({ view } = await show("explain", { sql: "CREATE UNIQUE INDEX one_each ON orders (status)" }));
  await see(view, "Would fail");
  ({ view } = await show("execute", { sql: "UPDATE categories SET name = 'Beverages' WHERE id = 1" }));
  assert.deepEqual(await view.locator("del, ins").allTextContents(), ["Drinks", "Beverages"]);
  ({ view } = await show("profile", { table: "orders" }));
  await see(view.locator(".bars"), "delivered");

  ({ view } = await show("execute", { sql: "DELETE FROM orders WHERE id = 1", dryRun: true }));
  await see(view.getByRole("region", { name: "Effects by table" }), "order_items");
  assert.equal(await view.getByRole("button").count(), 0);

  ({ view } = await show("schema"));
  assert.equal(await view.locator(".box").count(), 7);
  assert.equal(await view.locator(".canvas path").count(), 7);

  const table = (i) => `CREATE TABLE t${i} (id INTEGER PRIMARY KEY, up${i} REFERENCES t${i >> 1}, a, b, c)`;
  await agent.call("transaction", { sqls: Array.from({ length: 1000 }, (_, i) => table(i)) });
  ({ view } = await show("schema"));
  await view.getByRole("searchbox").fill("t400");
  await view.getByRole("searchbox").press("Enter");
  await see(view, "up801");
  assert.deepEqual(await view.locator(".box strong").allTextContents(), ["t400", "t200", "t800", "t801"]);
});

test("in the console, a person watches, declines, approves, undoes and runs SQL", async (t) => {
  const env = { CONSOLE_PORT: "0", CONFIRM_WRITES: "destructive", MASK_COLUMNS: "customers.email" };
  const agent = await startAgent(t, { env });
  const page = await newPage(t, browser, { permissions: ["clipboard-read", "clipboard-write"] });
  const go = (name) => page.getByRole("navigation").getByRole("link", { name }).click();
  await page.goto(await agent.consoleAddress);
  await see(page, "No calls yet");
  await agent.call("query", { sql: "SELECT ? AS cell", params: [MARKUP] });
  await page.getByRole("cell", { name: MARKUP }).waitFor();
  assert.equal(await page.locator("img").count(), 0);

  const restockAll = { sql: "UPDATE products SET stock = 4242" };
  assert.equal((await agent.call("execute", restockAll)).pending, true);
  await page.getByRole("link", { name: "Review" }).click();
  await press(page, "Decline");
  await see(page, "Nothing was changed");
  assert.match((await agent.call("execute", restockAll)).error, /did not give it/);
  await agent.call("execute", restockAll);
  await press(page, "Approve");
  await see(page, "Tell the agent to go ahead");
  assert.equal((await agent.call("execute", restockAll)).affectedRows, 36);
  await press(page, "Undo");
  await see(page, "Taken back");
  assert.equal(await agent.value(restocked), 0);

  await go("SQL");
  const box = page.getByRole("textbox", { name: "SQL" });
  await box.fill("SELECT email, '=1+1' AS formula, -9007199254740993 AS n FROM customers LIMIT 1");
  await box.press("Control+Enter");
  await page.getByRole("cell", { name: "<masked>" }).waitFor();
  await press(page, "Copy");
  await see(page, "Copied");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(copied, "email\tformula\tn\n<masked>\t'=1+1\t-9007199254740993");
  await box.fill("DROP TABLE reviews");
  await press(page, "Commit write");
  await see(page, "Refused");

  await go("Schema");
  await see(page.locator(".box"), "order_items");
  await agent.client.close();
  await see(page, "The server does not answer");
});

test("the console asks for its token, and follows an agent to its connection", async (t) => {
  const token = "pâss & 100%";
  const agent = await startAgent(t, { args: [], env: { CONSOLE_PORT: "0", CONSOLE_TOKEN: token } });
  const page = await newPage(t, browser);
  await page.goto(await agent.consoleAddress);
  await page.getByLabel("Token").fill(token);
  await press(page, "Open");
  await page.getByRole("link", { name: "SQL" }).click();
  await see(page, "No database is connected");
  await agent.call("connect", { url: ":memory:" });
  await page.getByRole("textbox", { name: "SQL" }).fill("SELECT 6 * 7 AS answer");
  await press(page, "Run");
  await page.getByRole("cell", { name: "42" }).waitFor();
});
