import type { Page } from "@playwright/test";
import { acknowledge, openAgent, press } from "../support/agents.ts";
import { expect, expectAccessible, hasScripts, ready, test } from "../support/fixtures.ts";

const level = (page: Page, area: string, name: string) =>
  page.getByRole("group", { name: area, exact: true }).getByRole("radio", { name });
const cell = (page: Page, role: string, area: string) => page.getByLabel(`${role}: ${area}`, { exact: true });

async function openRole(page: Page, name: string): Promise<void> {
  await page.goto("/t/contoso/roles");
  await page.getByRole("link", { name, exact: true }).click();
  await ready(page);
}

async function findAgent(page: Page, name: string): Promise<void> {
  await page.getByLabel("Search agents").fill(name);
  if (!hasScripts()) await press(page, "Find");
}

test("an administrator creates a role, sets what it gives and requires, and deletes it", async ({ signIn, server }) => {
  const page = await signIn("admin");
  // One agent more than the picker lists, so that it has a search.
  await openAgent(page, "Returns");
  await page.request.post(page.url(), { form: { do: "duplicate", name: "Repairs" }, headers: { Origin: server.url } });
  await page.goto("/t/contoso/roles");
  await press(page, "New role");
  await page.getByLabel("Name", { exact: true }).fill("sales CLERK");
  await page.getByRole("radio", { name: "Dynamics 365 CRM" }).check();
  await press(page, "Create the role");
  await expect(page.getByText("There is already a role named “Sales clerk”.")).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("Name", { exact: true }).fill("Lead qualifier");
  await press(page, "Create the role");

  await expect(page.getByText("An area covers all of its rows")).toBeVisible();
  await expect(level(page, "Memory", "Write")).toBeChecked();
  await expect(level(page, "Sales", "None")).toHaveCount(0);
  await ready(page);
  await level(page, "Leads", "Write").check();
  await page.getByLabel("Works only on a client locked").check();
  await press(page, "Save");
  await expect(page.getByText("Tick at least one agent")).toBeVisible();
  await ready(page);
  await page.getByLabel("Customer care").check();
  await findAgent(page, "trade fair");
  await expect(page.getByLabel("Customer care")).toHaveCount(0);
  await page.getByLabel("Trade fair leads").check();
  await press(page, "Save");

  await expect(page.getByText("Role saved.")).toBeVisible();
  await expect(level(page, "Leads", "Write")).toBeChecked();
  await expect(page.getByLabel("Customer care")).toBeChecked();
  await expect(page.getByLabel("Trade fair leads")).toBeChecked();
  await expectAccessible(page);
  await press(page, "Delete");
  await page
    .getByRole("dialog", { name: "Delete Lead qualifier?" })
    .getByRole("button", { name: "Delete the role" })
    .click();
  await expect(page.getByText("Role deleted.")).toBeVisible();
  await expect(page.getByRole("link", { name: "Lead qualifier" })).toHaveCount(0);
});

test("an edit shows who gains first, and a role in use cannot be deleted", async ({ signIn }) => {
  const page = await signIn("admin");
  await openRole(page, "Sales clerk");
  await level(page, "Finance", "Read").check();
  await press(page, "Save");
  await expect(page.getByRole("region", { name: "Access gained" })).toContainText("3 people");
  await press(page, "Back to editing");
  await expect(level(page, "Finance", "Read")).toBeChecked();
  await press(page, "Save");
  await press(page, "Confirm and save");
  await expect(page.getByText("This gives more access. Tick the box")).toBeVisible();
  await page.getByText("People affected").click();
  await expect(page.getByRole("row", { name: "Tom Becker" })).toContainText("Finance (Read)");
  await expectAccessible(page);
  await acknowledge(page);
  await press(page, "Confirm and save");
  await expect(page.getByText("Role saved.")).toBeVisible();
  await expect(level(page, "Finance", "Read")).toBeChecked();

  await press(page, "Delete");
  await press(page, "Delete the role");
  await expect(page.getByRole("alert")).toContainText("Sales clerk is listed by Order desk, Quotes.");
});

test("Scopes saves only the edited cells, and an older tab cannot overwrite unasked", async ({ signIn }) => {
  const page = await signIn("admin");
  const older = await page.context().newPage();
  await older.goto("/t/contoso/scopes");
  await page.goto("/t/contoso/scopes");
  await cell(page, "Buyer", "Projects").selectOption("Read");
  await cell(page, "Sales viewer", "Items").focus();
  await page.keyboard.press("n");
  await press(page, "Save");
  await expect(page.getByRole("region", { name: "Access gained" })).toContainText("Projects");
  await expect(page.getByRole("region", { name: "Access lost" })).toContainText("Items");
  await acknowledge(page);
  await press(page, "Confirm and save");
  await expect(page.getByText("Scopes saved.")).toBeVisible();
  await page.close();

  await cell(older, "Buyer", "Vendors").selectOption("Read");
  await press(older, "Save");
  await expect(older.getByText("This was changed elsewhere")).toBeVisible();
  await older.getByLabel("Replace the newer change").check();
  await press(older, "Save");
  await press(older, "Confirm and save");
  await expect(older.getByText("Scopes saved.")).toBeVisible();
  await expect(cell(older, "Buyer", "Vendors")).toHaveValue("read");
  await expect(cell(older, "Buyer", "Projects")).toHaveValue("read");
  await expect(cell(older, "Sales viewer", "Items")).toHaveValue("none");
});

test("saving one page of Scopes leaves the other pages alone @wasm", async ({ signIn, server }) => {
  const page = await signIn("admin");
  for (let number = 10; number < 30; number++) {
    const form = { do: "create", name: `Team ${number}`, endpoint: "bc" };
    await page.request.post("/t/contoso/roles", { form, headers: { Origin: server.url }, maxRedirects: 0 });
  }
  await page.goto("/t/contoso/scopes");
  await page.getByRole("link", { name: "Next" }).click();
  await cell(page, "Team 29", "Sales").selectOption("Write");
  await press(page, "Save");
  await expect(page.getByText("Scopes saved.")).toBeVisible();
  await expect(cell(page, "Team 29", "Sales")).toHaveValue("write");
  await page.getByLabel("Search roles").fill("clerk");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("rowheader")).toHaveText(["Sales clerk"]);
  await expect(cell(page, "Sales clerk", "Sales")).toHaveValue("write");
});

test("a reviewer reads roles and scopes, and can change nothing @wasm", async ({ signIn }) => {
  const page = await signIn("reviewer");
  await openRole(page, "Warehouse operator");
  await expect(level(page, "Picks", "Write")).toBeDisabled();
  await expect(page.getByLabel("WMS", { exact: true })).toBeChecked();
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  await expectAccessible(page);
  await page.goto("/t/contoso/scopes?endpoint=crm");
  await expect(page.getByRole("row", { name: "Support desk" }).getByRole("cell").first()).toHaveText("Read");
  await expect(page.getByRole("main").locator("button, select")).toHaveCount(0);
});
