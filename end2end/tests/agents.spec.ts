import {
  box,
  expectToast,
  field,
  follow,
  fromMenu,
  layer,
  openAgent,
  openTab,
  press,
  publishAfterDiff,
  refresh,
} from "../support/agents.ts";
import { expect, expectAccessible, hasScripts, ready, test } from "../support/fixtures.ts";

test("the tree collapses, is searched, and keeps its state in the URL", async ({ signIn }) => {
  const page = await signIn("admin");
  await page.goto("/t/contoso/agents");
  await expectAccessible(page);
  const agent = (name: string) => page.getByRole("link", { name, exact: true });
  await expect(page.getByRole("row", { name: /Vendor payments/ })).toContainText("Awaiting first publication");
  await agent("Collapse Mobile").click();
  await expect(agent("WMS Basic")).toHaveCount(0);
  await page.reload();
  await expect(agent("Expand Mobile")).toBeVisible();

  await page.getByRole("searchbox", { name: "Search agents" }).fill("CYCLE");
  if (!hasScripts()) await press(page, "Apply");
  await expect(page.getByRole("table").getByRole("link")).toHaveText(["Mobile", "WMS", "WMS Basic", "Cycle counts"]);
  await expect(page).toHaveURL(/q=CYCLE/);
});

test("a sub-agent can only narrow its parent, and one save keeps every tab", async ({ signIn }) => {
  const page = await signIn("admin");
  const effective = page.getByRole("region", { name: "Effective access" });
  await openAgent(page, "Order desk", "Sub-agents");
  await follow(page, "Add a sub-agent");
  await field(page, "Name").fill("Price check");
  await field(page, "Quick prompts").fill("What does this cost?\n\nIs it in stock?");
  await expect(effective).toContainText("3 of 16");

  await openTab(page, "Roles");
  await layer(page, "Roles").getByRole("radio", { name: "Only these" }).check();
  await expect(box(page, "Accountant")).toBeDisabled();
  await box(page, "Sales viewer").check();
  await openTab(page, "Skills");
  await layer(page, "Business Central").getByRole("radio", { name: "Only these" }).check();
  await expect(box(page, "Finance")).toBeDisabled();
  await expect(layer(page, "Business Central").getByText("Not allowed by parent").first()).toContainText("Order desk");
  await box(page, "Items").check();
  await refresh(page);
  await expect(effective.getByRole("region", { name: "Business Central" }).getByRole("listitem")).toHaveText([
    "ItemsRead",
  ]);
  await expectAccessible(page);

  await openTab(page, "Tools");
  await box(page, /Send email/).check();
  await press(page, "Save draft");
  await expectToast(page, "Draft saved.");
  await expect(page.getByText("Awaiting first publication").first()).toBeVisible();
  await publishAfterDiff(page, 1, { gains: true });
  await expect(field(page, "Quick prompts")).toHaveValue("What does this cost?\nIs it in stock?");
  await openTab(page, "Roles");
  await expect(box(page, "Sales viewer")).toBeChecked();
  await openTab(page, "Tools");
  await expect(box(page, /Send email/)).toBeChecked();
  await openTab(page, "Skills");
  await expect(box(page, "Items")).toBeChecked();
  await layer(page, "Business Central").getByRole("link", { name: "Order desk" }).first().click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Order desk");
});

test("a tick that the parent has since dropped survives an unrelated save", async ({ signIn }) => {
  const page = await signIn("admin");
  await openAgent(page, "Month-end close");
  await field(page, "Description").fill("Closes the month.");
  await press(page, "Save and publish");
  await expectToast(page, "Version 2 is published.");
  await openTab(page, "Skills");
  await expect(box(page, "Purchases")).toBeChecked();
  await expect(page.getByRole("region", { name: "Effective access" })).not.toContainText("Purchases");
});

test("a move takes effect on publication, after showing what the descendants lose", async ({ signIn }) => {
  const page = await signIn("admin");
  await openAgent(page, "Quotes");
  const parent = page.getByLabel("Parent agent");
  await expect(parent.getByRole("option", { name: /Quote follow-up|WMS Basic/ })).toHaveCount(0);
  await parent.selectOption({ label: "Customer care" });
  await press(page, "Save and publish");
  await expect(page.getByRole("region", { name: "Access lost" })).toContainText("Sales");
  await page.getByText("Agents affected").first().click();
  await expect(page.getByRole("table", { name: "Agents affected" })).toContainText("Quote follow-up");
  const review = page.url();
  await openAgent(page, "Quote follow-up");
  await expect(page.getByRole("navigation", { name: "Breadcrumbs" })).toContainText("Order desk");
  await page.goto(review);
  await press(page, "Publish");
  await expectToast(page, "Version 2 is published.");
  await expect(page.getByRole("navigation", { name: "Breadcrumbs" })).toContainText("Customer care");
});

test("disabling reaches the descendants, and a deleted agent comes back disabled", async ({ signIn }) => {
  const page = await signIn("admin");
  await openAgent(page, "Customer care");
  await press(page, "Disable");
  await expect(page.getByRole("dialog", { name: "Disable Customer care and its sub-agent?" })).toBeVisible();
  await expectAccessible(page);
  await press(page, "Disable the agent");
  await expectToast(page, "Agent disabled.");
  await fromMenu(page, "Delete");
  await expect(page.getByRole("dialog")).toContainText("has a sub-agent: Case triage");

  for (const name of ["Case triage", "Customer care"]) {
    await openAgent(page, name);
    if (name === "Case triage") await expect(page.getByText("its ancestor Customer care is disabled")).toBeVisible();
    await fromMenu(page, "Delete");
    await press(page, "Move to the trash");
    await expectToast(page, "Agent moved to the trash.");
  }
  await follow(page, "Trash");
  await expectAccessible(page);
  await page
    .getByRole("row", { name: /Case triage/ })
    .getByRole("link", { name: "Restore" })
    .click();
  await expect(page.getByText("It cannot go back under the parent that it had.")).toBeVisible();
  await press(page, "Restore");
  await expectToast(page, "It is disabled until you enable it.");
  await expect(box(page, "Drop the limits kept from Customer care")).toBeVisible();
  await press(page, "Enable");
  await expectToast(page, "Agent enabled.");
});

test("a system agent is customised in place, duplicated, and taken back to the original", async ({ signIn }) => {
  const page = await signIn("admin");
  await openAgent(page, "Sales");
  await expect(page.getByRole("heading", { name: "Set by Plur-e" })).toBeVisible();
  await expect(field(page, "Name")).toHaveCount(0);
  await field(page, "Added instructions").fill("Quote in euros.");
  await expectAccessible(page);
  await openTab(page, "Skills");
  await layer(page, "Business Central").getByRole("radio", { name: "Only these" }).check();
  await box(page, "Items").check();
  await publishAfterDiff(page, 1, { gains: false });
  await expect(page.getByText("System, customised")).toBeVisible();

  await fromMenu(page, "Duplicate");
  await press(page, "Create the copy");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Sales (copy)");
  await expect(field(page, "Instructions")).toHaveValue(/Quote in euros\.$/);
  await expect(page.getByRole("region", { name: "Effective access" })).toContainText("1 of 16");

  await openAgent(page, "Sales");
  await fromMenu(page, "Back to the original");
  await press(page, "Start the draft");
  await expect(page.getByRole("region", { name: "Access gained" })).toContainText("Customers");
  await box(page, /I have seen who gains/).check();
  await press(page, "Publish");
  await expectToast(page, "Version 2 is published.");
  await expect(page.getByText("System, customised")).toHaveCount(0);
});

test("a reviewer reads an agent and cannot change it", async ({ signIn }) => {
  const page = await signIn("reviewer");
  await openAgent(page, "Quotes");
  await expect(field(page, "Instructions")).not.toBeEditable();
  await expect(page.getByRole("button", { name: /Save|Disable/ })).toHaveCount(0);
});

test("the command palette reaches an agent by keyboard @wasm", async ({ signIn }) => {
  const page = await signIn("admin");
  await page.goto("/t/contoso/settings");
  await ready(page);
  await page.keyboard.press("Control+k");
  await page.keyboard.type("month");
  await expect(page.getByRole("option")).toHaveText(["Month-end closeAgent", "month-end-closeSkill"]);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Month-end close");
});

test("without the palette, Search is a page @scripts-off", async ({ signIn }) => {
  const page = await signIn("reviewer");
  await page.goto("/t/contoso/settings");
  await page.getByRole("link", { name: "Search" }).click();
  await page.getByRole("searchbox").fill("accountant");
  await press(page, "Apply");
  await follow(page, "Accountant");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Accountant");
});

test("on a phone, in Spanish and in the dark", async ({ signIn }) => {
  const page = await signIn("admin", { viewport: { width: 390, height: 800 }, locale: "es-ES", colorScheme: "dark" });
  await page.goto("/t/contoso/settings");
  await press(page, "Menú");
  await page.getByRole("link", { name: "Agentes de IA" }).click();
  await expectAccessible(page);
  await follow(page, "Quotes");
  await expect(page.getByRole("heading", { name: "Acceso efectivo" })).toBeVisible();
  expect((await page.getByRole("main").boundingBox())?.width).toBe(390);
});
