import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, hasScripts, ready, test } from "../support/fixtures.ts";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const keys = (page: Page) => page.getByRole("table", { name: "Entries" }).getByRole("link");

async function upload(page: Page, name: string, content: string | Buffer): Promise<void> {
  await page.getByLabel("File").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
  await press(page, "Import");
}

test("an administrator adds an entry, edits it and brings the earlier content back", async ({ signIn }) => {
  const page = await signIn("admin");
  await page.goto("/t/contoso/memory");
  await press(page, "Add an entry");
  const panel = page.getByRole("dialog", { name: "Add an entry" });
  await panel.getByLabel("Key").fill("<b>Rush</b> order");
  await panel.getByLabel("Content").fill("The portal's password: hunter22");
  await panel.getByLabel("Personal").check();
  await panel.getByLabel("Owner").fill("Nobody Here");
  await press(page, "Add");
  await expect(panel.getByLabel("Content")).toHaveAccessibleDescription(/looks like a password/);
  await expect(panel.getByLabel("Owner")).toHaveAccessibleDescription(/someone in this tenant/);
  await expectAccessible(page);

  await panel.getByLabel("Content").fill("Ships within 24 hours.");
  await panel.getByLabel("Owner").fill("tom becker");
  await press(page, "Add");
  await expect(page.getByText("10 of 500 entries")).toBeVisible();
  await expect(page.getByRole("row", { name: "<b>Rush</b> order" })).toContainText("Personal: Tom Becker");

  await page.getByRole("link", { name: "<b>Rush</b> order" }).click();
  await page.getByLabel("Content").fill("Ships within 48 hours.");
  await press(page, "Save");
  await expect(page.getByRole("listitem").filter({ hasText: "Replaced by Alex Morgan" })).toContainText("24 hours");
  await press(page, "Bring back");
  await expect(page.getByLabel("Content")).toHaveValue("Ships within 24 hours.");
});

test("entries are found, disabled together, deleted by name and restored", async ({ signIn }) => {
  const page = await signIn("admin");
  await page.goto("/t/contoso/memory");
  await ready(page);
  await page.getByRole("searchbox", { name: "Search memory" }).fill("DELIVERY");
  await page.getByRole("combobox", { name: "Scope" }).selectOption("Shared");
  if (!hasScripts()) await press(page, "Apply");
  await expect(keys(page)).toHaveText(["Damaged on delivery", "MTO", "Summer opening hours"]);

  const tickTwo = async () => {
    for (const key of ["MTO", "Damaged on delivery"]) await page.getByLabel(`Select ${key}`).check();
  };
  await tickTwo();
  await press(page, "Disable");
  await expect(page.getByRole("status")).toHaveText("2 entries disabled.");
  await tickTwo();
  await press(page, "Delete");
  const question = page.getByRole("dialog", { name: "Delete 2 entries?" });
  await expect(question).toContainText("Damaged on delivery, MTO");
  await question.getByRole("button", { name: "Delete" }).click();
  await expect(keys(page)).toHaveText(["Summer opening hours"]);

  await page.getByRole("link", { name: "Recently deleted" }).click();
  await page.getByLabel("Select MTO").check();
  await press(page, "Restore");
  await expect(keys(page)).toHaveText(["Damaged on delivery"]);
  await expect(page.getByText("8 of 500 entries")).toBeVisible();
});

test("a save from an older tab is refused and keeps what was typed @wasm", async ({ signIn }) => {
  const older = await signIn("admin");
  await older.goto("/t/contoso/memory");
  await older.getByRole("link", { name: "MTO" }).click();
  await older.getByLabel("Content").fill("Eight weeks.");
  const newer = await older.context().newPage();
  await newer.goto(older.url());
  await newer.getByLabel("Content").fill("Five weeks.");
  await press(newer, "Save");
  await expect(newer.getByRole("status")).toHaveText("Entry saved.");

  await press(older, "Save");
  await expect(older.getByText("This was changed elsewhere")).toBeVisible();
  await expect(older.getByLabel("Content")).toHaveValue("Eight weeks.");
});

test("a member sees and deletes only their personal entries", async ({ signIn }) => {
  const admin = await signIn("admin");
  await admin.goto("/t/contoso/memory");
  const anothers = String(await admin.getByRole("link", { name: "Pipeline summary" }).getAttribute("href"));

  const page = await signIn("member");
  expect((await page.request.get(anothers)).status()).toBe(404);
  expect((await page.request.get("/t/contoso/memory.csv")).status()).toBe(403);
  await page.goto("/t/contoso/memory");
  await expect(keys(page)).toHaveText(["Order lists"]);
  await keys(page).click();
  await expect(page.getByRole("main").getByRole("button")).toHaveText(["Delete"]);
  await press(page, "Delete");
  await page.getByRole("dialog", { name: "Delete “Order lists”?" }).getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("heading", { name: "Nothing remembered yet" })).toBeVisible();
});

test("an export goes into another tenant, once its strangers are left out @wasm", async ({ signIn, server }) => {
  const admin = await signIn("admin");
  await admin.goto("/t/contoso/memory");
  await press(admin, "Import and export");
  const download = admin.waitForEvent("download");
  await admin.getByRole("link", { name: "Export as CSV" }).click();
  const file = readFileSync(await (await download).path());

  const other = await signIn("other_admin");
  const memory = `/t/${server.demo.other_tenant}/memory`;
  await other.goto(`${memory}/import`);
  await upload(other, "memory.csv", file);
  await expect(other.getByLabel("File")).toHaveAccessibleDescription(/Line 9, column “owner”: Nobody in this tenant/);
  await other.getByLabel("Leave out").check();
  await upload(other, "memory.csv", file);
  await expect(other.getByRole("main")).toContainText(/Added: 7\..*not in this tenant: 2\./s);

  const shared = async (page: Page, path: string): Promise<unknown[]> =>
    (await (await page.request.get(path)).json()).entries.filter((entry: { owner: unknown }) => !entry.owner);
  const sent = await shared(admin, "/t/contoso/memory.json");
  expect(await shared(other, `${memory}.json`)).toEqual(expect.arrayContaining(sent));
});

test("a full memory says so, and refuses one more entry @wasm", async ({ signIn }) => {
  const page = await signIn("admin");
  await page.goto("/t/contoso/memory/import");
  const entries = Array.from({ length: 491 }, (_, number) => ({ key: `Term ${number}`, content: "A sample." }));
  await upload(page, "terms.json", JSON.stringify(entries));
  await expect(page.getByText("500 of 500 entries")).toBeVisible();
  await press(page, "Add an entry");
  const panel = page.getByRole("dialog", { name: "Add an entry" });
  await panel.getByLabel("Key").fill("One more");
  await panel.getByLabel("Content").fill("Still here.");
  await press(page, "Add");
  await expect(panel.getByLabel("Key")).toHaveAccessibleDescription(/Memory is full/);
  await expect(panel.getByLabel("Content")).toHaveValue("Still here.");
});
