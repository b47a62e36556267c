// Steps that the specs about people, accounts and mail share.

import { expect, type Locator, type Page } from "@playwright/test";

export const PASSWORD = "a long sample password";

export const press = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true }).click();

export const expectToast = (page: Page, text: string) => expect(page.getByRole("status")).toHaveText(text);

/** Sends the sign-in form of a page that shows it. */
export async function sendSignIn(page: Page, email: string, password: string): Promise<void> {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await press(page, "Sign in");
}

export async function expectSpent(page: Page, link: string): Promise<void> {
  expect((await page.goto(link))?.status()).toBe(404);
  await expect(page.getByRole("heading", { name: "This link no longer works" })).toBeVisible();
}

export async function resetPassword(page: Page, link: string): Promise<void> {
  await page.goto(link);
  await page.getByLabel("New password").fill(PASSWORD);
  await press(page, "Set the password");
  await expectToast(page, "Password changed.");
}
