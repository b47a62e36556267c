import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, hasScripts, ready, test } from "../support/fixtures.ts";
import { expectSpent, expectToast, PASSWORD, press, sendSignIn } from "../support/people.ts";

const PEOPLE = "/t/contoso/people";
const row = (page: Page, name: string) => page.getByRole("row", { name });

async function select(page: Page, ...names: string[]): Promise<void> {
  for (const name of names) await page.getByLabel(`Select ${name}`).check();
}

async function invite(page: Page, email: string): Promise<string> {
  await page.getByLabel("Email", { exact: true }).fill(email);
  await press(page, "Create the link");
  return page.getByLabel("Invitation link").inputValue();
}

async function upload(page: Page, content: Buffer): Promise<void> {
  await page.goto(`${PEOPLE}/import`);
  await page
    .getByLabel("File", { exact: true })
    .setInputFiles({ name: "staff.csv", mimeType: "text/csv", buffer: content });
  await press(page, "Preview the import");
}

test("several people get a role and are appointed, and the filters find them", async ({ signIn }) => {
  const page = await signIn("admin");
  await page.goto(PEOPLE);
  await select(page, "Tom Becker", "Hannah Kim");
  await press(page, "Add role");
  await expect(page.getByLabel("Role to add or remove")).toHaveAccessibleDescription("Choose one of the options.");
  await page.getByLabel("Role to add or remove").selectOption("Buyer");
  await press(page, "Add role");
  await expectToast(page, "Role added to 2 people.");

  await select(page, "Tom Becker", "Maya Chen");
  await press(page, "Change standing");
  await expect(page.getByRole("dialog")).toContainText("Maya Chen, Tom Becker");
  await expectAccessible(page);
  await press(page, "Appoint");
  await expectToast(page, "Standing changed for 2 people.");

  await ready(page);
  await page.getByRole("combobox", { name: "Standing" }).selectOption("Reviewer");
  await page.getByRole("combobox", { name: "Role", exact: true }).selectOption("Buyer");
  if (!hasScripts()) await press(page, "Apply");
  await expect(page.getByRole("table").getByRole("link")).toHaveText(["Tom Becker"]);
  await page.goto(`${PEOPLE}?q=fernandez`);
  await expect(page.getByRole("heading", { name: "No matches" })).toBeVisible();
});

test("deactivating ends access at once, and never takes the last administrator", async ({ signIn }) => {
  const [page, member] = [await signIn("admin"), await signIn("member")];
  await page.goto(PEOPLE);
  await select(page, "Alex Morgan", "Priya Nair", "Maya Chen");
  await press(page, "Deactivate");
  const dialog = page.getByRole("dialog");
  await press(dialog, "Deactivate");
  await expect(dialog.getByRole("alert")).toContainText("no active administrator");
  await press(dialog, "Cancel");

  await page.getByRole("link", { name: "Maya Chen" }).click();
  await press(page, "Deactivate");
  await press(page.getByRole("dialog", { name: "Deactivate Maya Chen?" }), "Deactivate");
  await expectToast(page, "Maya Chen is deactivated.");
  expect((await member.goto("/t/contoso"))?.status()).toBe(404);
  await member.goto("/");
  await expect(member.getByText("You belong to no tenant now.")).toBeVisible();

  await page.goto(`${PEOPLE}/deactivated`);
  await select(page, "Maya Chen");
  await press(page, "Reactivate");
  await expectToast(page, "1 person reactivated.");
  expect((await member.goto("/t/contoso"))?.status()).toBe(200);
});

test("a person's page shows what roles allow before they are saved, and refuses a stale tab", async ({ signIn }) => {
  const [page, other] = [await signIn("admin"), await signIn("second_admin")];
  await page.goto(PEOPLE);
  await page.getByRole("link", { name: "Tom Becker" }).click();
  await ready(page);
  await other.goto(page.url());
  await page.getByLabel("Buyer").check();
  if (!hasScripts()) await press(page, "Show what these roles allow");
  await expect(page.getByRole("listitem").filter({ hasText: "Purchases" })).toContainText("Write");
  await press(page, "Save");
  await expectToast(page, "Standing and roles saved.");

  await other.getByLabel("Reviewer").check();
  await press(other, "Save");
  await expect(other.getByText("This was changed elsewhere")).toBeVisible();
  await expect(other.getByLabel("Reviewer")).toBeChecked();

  await page.getByRole("link", { name: "Explain their access" }).click();
  await expect(page.getByRole("table").first()).toContainText("Tom Becker");
});

test("searching many roles loses no tick", { tag: "@wasm" }, async ({ signIn }) => {
  const page = await signIn("admin");
  for (let number = 0; number < 10; number++) {
    await page.request.post("/t/contoso/roles", { form: { do: "create", name: `Team ${number}`, endpoint: "bc" } });
  }
  await page.goto(PEOPLE);
  await page.getByRole("link", { name: "Tom Becker" }).click();
  await page.getByLabel("Buyer").check();
  await page.getByLabel("Find a role").fill("team 7");
  await expect(page.getByRole("checkbox")).toHaveCount(3);
  await page.getByLabel("Team 7").check();
  await press(page, "Save");
  await expectToast(page, "Standing and roles saved.");
  await page.goto(PEOPLE);
  await expect(row(page, "Tom Becker")).toContainText("Buyer, Sales clerk, Team 7");
});

test("a newcomer joins through a link that was passed on, which then stops working", async ({ signIn, page }) => {
  const admin = await signIn("admin");
  await admin.goto(`${PEOPLE}/invite`);
  await admin.getByLabel("Email", { exact: true }).fill("tom.becker@contoso.example");
  await admin.getByLabel("Buyer").check();
  await press(admin, "Create the link");
  await expect(admin.getByLabel("Email", { exact: true })).toHaveAccessibleDescription(/already belongs/);
  await expectAccessible(admin);
  const replaced = await invite(admin, "ana@contoso.example");
  await expectAccessible(admin);
  await admin.getByRole("link", { name: "Back to the invitations" }).click();
  await expectAccessible(admin);
  await press(row(admin, "ana@"), "New link");
  const link = await admin.getByLabel("Invitation link").inputValue();

  await expectSpent(page, replaced);
  await page.goto(link);
  await page.getByLabel("Your name").fill("<b>Ana</b> Peña");
  await page.getByLabel("Choose a password").fill("short");
  await press(page, "Create the account and join");
  await expect(page.getByLabel("Choose a password")).toHaveAccessibleDescription(/Use 12 to 200/);
  await expectAccessible(page);
  await page.getByLabel("Choose a password").fill(PASSWORD);
  await press(page, "Create the account and join");
  await expectToast(page, "Welcome to Contoso.");
  await expectSpent(page, link);
  await admin.goto(PEOPLE);
  await expect(row(admin, "<b>Ana</b> Peña")).toContainText("Buyer");
});

test("someone with an account signs in to accept, and nobody else can", { tag: "@wasm" }, async ({
  signIn,
  server,
}) => {
  const [admin, page, lucia] = [await signIn("admin"), await signIn("member"), server.demo.accounts.other_admin];
  await admin.goto(`${PEOPLE}/invite`);
  await page.goto(await invite(admin, lucia.email));
  await expect(page.getByText("you are signed in as maya.chen@contoso.example")).toBeVisible();
  await press(page, "Sign out and continue");
  await page.getByRole("link", { name: "Sign in to accept" }).click();
  await sendSignIn(page, lucia.email, lucia.password);
  await page.getByRole("button", { name: /Accept the invitation|Aceptar la invitación/ }).click();
  await expect(page).toHaveURL("/t/contoso");
  await page.goto("/account");
  await expect(page.getByRole("main").getByRole("link")).toContainText(["Contoso", "Fabrikam"]);
});

test("a Spanish Excel file is checked, previewed page by page and imported", async ({ signIn, page: invited }) => {
  const page = await signIn("admin");
  const file = (role: string) => {
    const many = Array.from({ length: 60 }, (_, number) => `Muñoz ${number};p${number}@contoso.example;;Buyer`);
    const rows = ["Plantilla", "Nombre;Correo;Condición;Roles", `;tom.becker@contoso.example;Revisor;${role}`, ...many];
    return Buffer.from(rows.join("\r\n"), "latin1");
  };
  await upload(page, file("Contable"));
  await expect(page.getByText("Line 3, column “Roles”: There is no role named “Contable”.")).toBeVisible();
  await expectAccessible(page);

  await upload(page, file("Accountant"));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Preview of staff.csv");
  await expect(page.getByText("60 people will be invited. 1 person will be changed.")).toBeVisible();
  await expect(row(page, "Tom Becker")).toContainText(/Member → Reviewer\s*\+ Accountant − Sales clerk/);
  await expectAccessible(page);
  await page.getByRole("link", { name: "Next" }).click();
  await expect(row(page, "p59@")).toContainText("Muñoz 59");
  await press(page, "Import");
  await expectToast(page, "Imported. Invited: 60. Changed: 1.");

  await select(page, "p0@contoso.example");
  await page.getByLabel("All 60, on every page").check();
  const download = page.waitForEvent("download");
  await press(page, "Download new links");
  const links = readFileSync(await (await download).path(), "utf8").match(/http\S+/g) ?? [];
  expect(new Set(links).size).toBe(60);
  await invited.goto(links[0] ?? "");
  await expect(invited.getByLabel("Your name")).toHaveValue("Muñoz 0");

  await page.reload();
  await press(row(page, "p0@"), "Revoke");
  await expect(page.getByRole("dialog", { name: "Revoke 1 invitation?" })).toContainText("p0@contoso.example");
  await press(page.getByRole("dialog"), "Revoke");
  await expectToast(page, "1 invitation revoked.");
  await expectSpent(invited, links[0] ?? "");
});

test("an action on every match is refused if the list has changed meanwhile", { tag: "@wasm" }, async ({ signIn }) => {
  const [page, other] = [await signIn("admin"), await signIn("second_admin")];
  const rows = Array.from({ length: 51 }, (_, number) => `p${number}@contoso.example`);
  await upload(page, Buffer.from(["Email", ...rows].join("\n")));
  await press(page, "Import");
  await select(page, "p0@contoso.example");
  await page.getByLabel("All 51, on every page").check();
  await press(page.locator("form", { hasText: "on every page" }), "Revoke");
  await expect(page.getByRole("dialog", { name: "Revoke 51 invitations?" })).toBeVisible();

  await other.goto(`${PEOPLE}/invite`);
  await invite(other, "late@contoso.example");
  await press(page.getByRole("dialog"), "Revoke");
  await expect(page.getByRole("dialog", { name: "Revoke 52 invitations?" })).toContainText("The list has changed");
  await press(page.getByRole("dialog"), "Revoke");
  await expect(page.getByRole("heading", { name: "No open invitations" })).toBeVisible();
});
