import type { Page } from "@playwright/test";
import { expect, expectAccessible, hasScripts, ready, test } from "../support/fixtures.ts";

const PASSWORD = "a long enough password";

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const row = (page: Page, name: string) =>
  page.getByRole("row").filter({ has: page.getByRole("link", { name, exact: true }) });

async function follow(page: Page, name: string): Promise<void> {
  await page.getByRole("link", { name, exact: true }).first().click();
  await ready(page);
}

async function join(page: Page, link: string, name: string): Promise<void> {
  await page.goto(link);
  await page.getByLabel("Your name").fill(name);
  await page.getByLabel("Choose a password").fill(PASSWORD);
  await press(page, "Create the account and join");
  await expect(page.getByRole("status")).toHaveText("Welcome to Northwind Traders.");
}

async function createNorthwind(staff: Page): Promise<void> {
  await staff.goto("/");
  await press(staff, "New tenant");
  await staff.getByLabel("Company").fill("Northwind Traders");
  await staff.getByLabel("First administrator's email").fill("nora@northwind.example");
  await staff.getByLabel("Short name in links").fill("contoso");
  await press(staff, "Create and invite");
  await expect(staff.getByLabel("Short name in links")).toHaveAccessibleDescription(/Another tenant already uses/);
  if (hasScripts()) await expect(staff.getByLabel("Short name in links")).toBeFocused();
  await staff.getByLabel("Short name in links").clear();
  await press(staff, "Create and invite");
}

test("a tenant goes from its creation by staff to a member's first sign-in", async ({ signIn, openBrowser }) => {
  const staff = await signIn("staff");
  await createNorthwind(staff);
  const lostLink = await staff.getByLabel("Invitation link").inputValue();
  await expect(staff.getByRole("alert")).toHaveCount(0);
  await follow(staff, "Go to the tenant");
  await press(staff, "Invite again");
  await press(staff, "Replace the invitation");
  const link = await staff.getByLabel("Invitation link").inputValue();

  const administrator = await openBrowser();
  await administrator.goto(lostLink);
  await expect(administrator.getByText("It has expired, or been used or replaced.")).toBeVisible();
  await join(administrator, link, "Nora Quinn");
  await administrator.goto("/t/northwind-traders/people/invite");
  await administrator.getByLabel("Email", { exact: true }).fill("milo@northwind.example");
  await press(administrator, "Create the link");

  const member = await openBrowser();
  await join(member, await administrator.getByLabel("Invitation link").inputValue(), "Milo Grant");
  await member.context().clearCookies();
  await member.goto("/");
  await member.getByLabel("Email").fill("milo@northwind.example");
  await member.getByLabel("Password").fill(PASSWORD);
  await press(member, "Sign in");
  await expect(member).toHaveURL("/t/northwind-traders");
  await expect(member.getByRole("link", { name: "People", exact: true })).toBeHidden();

  await staff.goto("/platform");
  await expect(row(staff, "Northwind Traders")).toContainText("In service");
});

test.describe("with a mail server", () => {
  test.use({ mailServer: true });

  test("the first administrator is invited by mail @wasm", async ({ signIn, mailbox, page }) => {
    const staff = await signIn("staff");
    await createNorthwind(staff);
    await expect(staff.getByText("nora@northwind.example is invited as first administrator")).toBeVisible();
    const [link = ""] = (await mailbox.waitFor("nora@northwind.example")).links;
    await join(page, link, "Nora Quinn");
  });
});

test("a tenant reads why staff suspended it, disabled its agent or switched email off", async ({ signIn }) => {
  const [staff, admin] = [await signIn("staff"), await signIn("admin")];
  await staff.goto("/platform/tenants/contoso");
  await press(staff, "Suspend");
  await press(staff, "Suspend the tenant");
  await expect(staff.getByLabel("Reason")).toHaveAccessibleDescription("Fill this in.");
  await staff.getByLabel("Reason").fill("The invoice is unpaid.");
  await press(staff, "Suspend the tenant");
  await expect(staff.getByRole("status")).toHaveText("The tenant is suspended.");
  await admin.goto("/t/contoso/agents");
  await expect(admin.getByText("Plur-e has suspended Contoso: The invoice is unpaid.")).toBeVisible();
  await press(staff, "Lift the suspension");
  await expect(staff.getByRole("status")).toHaveText("The suspension is lifted.");

  await follow(staff, "Order desk");
  await press(staff, "Disable for the tenant");
  await expect(staff.getByRole("dialog", { name: "Disable Order desk and its 4 sub-agents?" })).toBeVisible();
  await staff.getByLabel("Reason").fill("It sends orders twice.");
  await press(staff, "Disable");
  await expect(staff.getByRole("status")).toHaveText("The agent is disabled for Contoso.");
  await admin.reload();
  await expect(row(admin, "Quotes")).toContainText("Disabled by Plur-e");
  await follow(admin, "Order desk");
  await expect(admin.getByText("It sends orders twice.")).toBeVisible();
  await press(staff, "Lift the disable");
  await expect(staff.getByRole("status")).toHaveText("The disable is lifted.");

  await follow(staff, "Switches");
  await staff.getByRole("region", { name: "Email from agents" }).getByRole("button", { name: "Turn off" }).click();
  await press(staff, "Turn off for everyone");
  await expect(staff.getByRole("button", { name: "Turn on" })).toBeVisible();
  await admin.goto("/t/contoso/settings");
  await expect(admin.getByText("This server has email disabled")).toBeVisible();
});

test("staff clone an agent with its sub-agents into another tenant, and map its roles", async ({ signIn }) => {
  const staff = await signIn("staff");
  await staff.goto("/platform/tenants/contoso");
  await follow(staff, "Order desk");
  await follow(staff, "Clone");
  await staff.getByLabel("Into the tenant").selectOption("fabrikam");
  await staff.getByLabel("With its 4 sub-agents").check();
  if (!hasScripts()) await press(staff, "Apply");
  await expect(staff.getByRole("button", { name: "Clone 5 agents into Fabrikam" })).toBeVisible();
  await expect(staff.getByLabel("Role: Sales clerk")).toHaveValue("");
  await staff.getByLabel("Role: Sales clerk").selectOption("Comercial");
  await staff.getByLabel("Name of the clone").fill("reposición");
  await press(staff, "Clone 5 agents into Fabrikam");
  await expect(staff.getByLabel("Name of the clone")).toHaveAccessibleDescription(/already an agent named/);
  await expectAccessible(staff);
  await staff.getByLabel("Name of the clone").fill("Pedidos");
  await press(staff, "Clone 5 agents into Fabrikam");
  await expect(staff.getByRole("status")).toHaveText("5 agents cloned.");

  const admin = await signIn("other_admin");
  await admin.goto("/t/fabrikam/agents");
  await expect(row(admin, "Quote follow-up")).toContainText("Awaiting first publication");
  await follow(admin, "Pedidos");
  await expect(admin.getByRole("checkbox", { name: "Comercial", includeHidden: true }).first()).toBeChecked();
});

test("staff see the tenants affected before they publish a system agent", async ({ signIn }) => {
  const staff = await signIn("staff");
  await staff.goto("/platform/system-agents/sales");
  await press(staff, "Preview");
  await expect(staff.getByRole("alert")).toContainText("Nothing here differs from the published version.");
  await staff.getByLabel("Projects").check();
  await press(staff, "Preview");
  await press(staff, "Back to editing");
  await expect(staff.getByLabel("Projects")).toBeChecked();
  await staff.getByLabel("Items").uncheck();
  await press(staff, "Preview");
  const cells = staff.getByRole("row", { name: "Fabrikam" }).getByRole("cell");
  await expect(cells).toHaveText([/Fabrikam/, /^Gains Projects\s*Loses Items$/]);
  await expectAccessible(staff);
  await press(staff, "Publish version 2");
  await expect(row(staff, "Sales").getByRole("cell")).toHaveText(["Sales", "Sales, Customers, Projects", "2"]);
  await expect(row(staff, "Mobile").getByRole("cell").last()).toHaveText("2");
});

test("staff create, change, disable and delete a platform agent @wasm", async ({ signIn }) => {
  const staff = await signIn("staff");
  await staff.goto("/platform/agents");
  await follow(staff, "New platform agent");
  await staff.getByLabel("Name").fill("Support");
  await press(staff, "Create the agent");
  await expect(staff.getByRole("status")).toHaveText("Agent created.");
  await staff.getByLabel("Description").fill("Answers tickets.");
  await press(staff, "Save");
  await expect(staff.getByRole("status")).toHaveText("Agent saved.");
  await press(staff, "Disable");
  await expect(staff.getByRole("button", { name: "Enable" })).toBeVisible();
  await expect(staff.getByLabel("Description")).toHaveValue("Answers tickets.");
  await expectAccessible(staff);
  await press(staff, "Delete");
  await press(staff, "Delete the agent");
  await expect(staff.getByRole("heading", { name: "No platform agents yet" })).toBeVisible();
});
