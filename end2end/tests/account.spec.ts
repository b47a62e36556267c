import { expect, expectAccessible, test } from "../support/fixtures.ts";
import { expectSpent, expectToast, PASSWORD, press, resetPassword, sendSignIn } from "../support/people.ts";

const FIREFOX = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0";

test("someone changes their name and language, and signs another browser out", async ({ signIn }) => {
  const [page, elsewhere] = [await signIn("member"), await signIn("member", { userAgent: FIREFOX })];
  await page.goto("/account");
  await press(page.getByRole("listitem").filter({ hasText: "Firefox on Windows" }), "Sign out");
  await expectToast(page, "That browser is signed out.");
  await elsewhere.goto("/account");
  await expect(elsewhere).toHaveURL(/\/login/);

  await page.getByLabel("Your name").fill("Maya Chen-Ruiz");
  await page.getByRole("combobox", { name: "Language" }).selectOption("Español");
  await press(page, "Save");
  await expectToast(page, "Nombre e idioma guardados.");
  await expect(page.getByRole("navigation")).toContainText("Maya Chen-Ruiz");
});

test("a new password needs the current one, and signs the other browsers out", async ({ signIn, server }) => {
  const [page, elsewhere, login] = [await signIn("member"), await signIn("member"), server.demo.accounts.member];
  const change = async (current: string) => {
    await page.getByLabel("Current password").fill(current);
    await page.getByLabel("New password").fill(PASSWORD);
    await press(page, "Change the password");
  };
  await page.goto("/account");
  await change("not the password");
  await expect(page.getByLabel("Current password")).toHaveAccessibleDescription("This is not your current password.");
  expect(await page.content()).not.toContain("not the password");
  await expectAccessible(page);
  await change(login.password);
  await expectToast(page, "Password changed.");

  await elsewhere.goto("/account");
  await sendSignIn(elsewhere, login.email, PASSWORD);
  await expect(elsewhere).toHaveURL("/account");
});

test("without a mail server, the operator makes the reset link", async ({ page, server }) => {
  await page.goto("/login");
  await page.getByRole("link", { name: "Forgot your password?" }).click();
  await expect(page.getByText("Ask its operator for a reset link.")).toBeVisible();
  await expectAccessible(page);

  const link = server.run("reset-password", server.demo.accounts.member.email).match(/http\S+/)?.[0] ?? "";
  await resetPassword(page, link);
  await expect(page).toHaveURL("/t/contoso");
  await expectSpent(page, link);
});

test("a member of a suspended tenant lands on their account and reads why", { tag: "@wasm" }, async ({ signIn }) => {
  const [staff, page] = [await signIn("staff"), await signIn("member")];
  await staff.goto("/platform/tenants/contoso");
  await press(staff, "Suspend");
  await staff.getByLabel("Reason").fill("The subscription has ended.");
  await press(staff, "Suspend the tenant");
  await expect(staff.getByRole("button", { name: "Lift the suspension" })).toBeVisible();

  await page.goto("/");
  await expect(page).toHaveURL("/account");
  await expect(page.getByRole("listitem").filter({ hasText: "Suspended" })).toContainText(
    "The subscription has ended.",
  );
});
