// Steps that the journeys through agents and their review share.

import { expect, type Locator, type Page } from "@playwright/test";
import { hasScripts, ready } from "./checks.ts";

export async function press(page: Page, name: string): Promise<void> {
  await page.getByRole("button", { name, exact: true }).click();
}

export async function follow(page: Page, name: string): Promise<void> {
  await page.getByRole("main").getByRole("link", { name, exact: true }).first().click();
  await ready(page);
}

export async function openAgent(page: Page, name: string, tab?: string): Promise<void> {
  await page.goto(`/t/contoso/agents?q=${encodeURIComponent(name)}`);
  await follow(page, name);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(name);
  if (tab) await openTab(page, tab);
}

export async function openTab(page: Page, name: string): Promise<void> {
  await page.getByRole("navigation", { name: "Parts of the agent" }).getByRole("link", { name }).click();
}

export async function openProposal(page: Page, name: string): Promise<void> {
  await page.goto("/t/contoso/studio");
  await follow(page, name);
}

export function box(scope: Page | Locator, name: string | RegExp): Locator {
  return scope.getByRole("checkbox", { name, exact: true });
}

export function field(page: Page, name: string): Locator {
  return page.getByRole("textbox", { name, exact: true });
}

export function layer(page: Page, name: string): Locator {
  return page.getByRole("group", { name, exact: true }).first();
}

/** Brings the hints up to date with the form. With the islands that happens by itself. */
export async function refresh(page: Page): Promise<void> {
  if (hasScripts()) await expect(page.locator("form[data-refreshing]")).toHaveCount(0);
  else await press(page, "Update the preview");
}

export async function expectToast(page: Page, text: string): Promise<void> {
  await expect(page.getByRole("status")).toContainText(text);
  await ready(page);
}

export async function acknowledge(page: Page): Promise<void> {
  await box(page, "I have seen who gains access, and I accept it").check();
}

/** From the editor, through the access diff, to a new version. */
export async function publishAfterDiff(page: Page, version: number, { gains }: { gains: boolean }): Promise<void> {
  await press(page, "Save and publish");
  await expectToast(page, "See who is affected");
  if (gains) await acknowledge(page);
  await press(page, "Publish");
  await expectToast(page, `Version ${version} is published.`);
}

export async function fromMenu(page: Page, name: string): Promise<void> {
  await press(page, "More actions");
  await press(page, name);
}
