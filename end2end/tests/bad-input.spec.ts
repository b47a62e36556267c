// Each refusal is beside its field, with everything typed still there and nothing stored.

import type { Page } from "@playwright/test";
import { box, expectToast, field, layer, openAgent, openTab, press } from "../support/agents.ts";
import { expect, expectAccessible, hasScripts, ready, test } from "../support/fixtures.ts";

test("too long, a duplicate name and an empty list are refused together", async ({ signIn }) => {
  const page = await signIn("admin");
  const instructions = `\n</textarea><b>&amp;${"😀".repeat(4_000)}`;
  await page.goto("/t/contoso/agents/new");
  await field(page, "Name").fill(" order DESK ");
  await field(page, "Instructions").fill(instructions);
  if (hasScripts()) await expect(page.getByText("4020/4000")).toBeVisible();
  await openTab(page, "Tools");
  await layer(page, "Tools").getByRole("radio", { name: "Only these" }).check();
  await press(page, "Save and publish");

  await expect(field(page, "Name")).toHaveAccessibleDescription("There is already an agent named “Order desk”.");
  await expect(field(page, "Instructions")).toHaveAccessibleDescription("This has 4020 characters; the limit is 4000.");
  await expect(field(page, "Instructions")).toHaveValue(instructions);
  await expectAccessible(page);
  await openTab(page, "Tools has errors");
  await expect(layer(page, "Tools")).toContainText("Tick at least one, or choose Inherit.");
  await page.goto("/t/contoso/agents?q=order+desk");
  await expect(page.getByRole("table").getByRole("link", { name: /order desk/i })).toHaveCount(1);
});

async function idOf(page: Page, agent: string): Promise<string> {
  await openAgent(page, agent);
  return page.url().split("/").pop() ?? "";
}

test("a forged tick, a cycle and a fifth level are refused by the server @wasm", async ({ signIn }) => {
  const page = await signIn("admin");
  const places = {
    "under itself or under one of its own sub-agents": await idOf(page, "Quote follow-up"),
    "levels below the root; the limit is 3": await idOf(page, "WMS Basic"),
  };
  await openAgent(page, "Quotes");
  await field(page, "Description").fill("Still here");
  for (const [refusal, id] of Object.entries(places)) {
    await ready(page);
    await page
      .getByLabel("Parent agent")
      .evaluate((select: HTMLSelectElement, id) => select.add(new Option("", id, true, true)), id);
    await press(page, "Save draft");
    await expect(page.getByLabel("Parent agent")).toHaveAccessibleDescription(new RegExp(refusal));
    await expect(field(page, "Description")).toHaveValue("Still here");
  }

  await openAgent(page, "Returns", "Skills");
  await box(page, "Payments").evaluate(
    (tick: HTMLInputElement) => Object.assign(tick, { disabled: false, checked: true }).name,
  );
  await press(page, "Save draft");
  await expect(layer(page, "Business Central")).toContainText("Order desk does not allow Payments");
});

test("an older tab does not overwrite a newer save unless told to", async ({ signIn }) => {
  const older = await signIn("admin");
  const newer = await older.context().newPage();
  await openAgent(older, "Quotes");
  await openAgent(newer, "Quotes");
  await field(newer, "Description").fill("Newer");
  await press(newer, "Save draft");
  await expectToast(newer, "Draft saved.");

  await field(older, "Description").fill("Older");
  for (const _ of ["once", "and again"]) {
    await press(older, "Save draft");
    await expect(older.getByText("This was changed elsewhere")).toBeVisible();
    await ready(older);
  }
  await expect(field(older, "Description")).toHaveValue("Older");
  await newer.reload();
  await expect(field(newer, "Description")).toHaveValue("Newer");

  await box(older, "Replace the newer change with what is here").check();
  await press(older, "Save draft");
  await expectToast(older, "Draft saved.");
  await expect(field(older, "Description")).toHaveValue("Older");
});

test("what was typed survives an expired sign-in", async ({ signIn, server }) => {
  const page = await signIn("admin");
  await openAgent(page, "Quotes");
  await field(page, "Description").fill("Typed before lunch");
  await page.context().clearCookies();
  await press(page, "Save and publish");
  await expect(page.getByText("Your sign-in has expired.")).toBeVisible();
  await page.getByLabel("Email").fill(server.demo.accounts.admin.email);
  await page.getByLabel("Password").fill(server.demo.accounts.admin.password);
  await press(page, "Sign in");
  await expect(page.getByRole("alert")).toContainText("nothing was saved");
  await expect(field(page, "Description")).toHaveValue("Typed before lunch");
  await press(page, "Save and publish");
  await expectToast(page, "Version 2 is published.");
});

test("ticks that a search hides are still saved @wasm", async ({ signIn, server }) => {
  const page = await signIn("admin");
  for (let number = 10; number < 35; number++) {
    const form = { do: "create", name: `Team ${number}`, endpoint: "bc" };
    await page.request.post("/t/contoso/roles", { form, headers: { Origin: server.url } });
  }
  await openAgent(page, "Finance", "Audience");
  await page.getByRole("searchbox", { name: "Search roles" }).fill("team 34");
  await expect(box(page, "Accountant")).toHaveCount(0);
  await box(page, "Team 34").check();
  await press(page, "Save draft");
  await expectToast(page, "Draft saved.");
  for (const role of ["Accountant", "Full Business Central", "Team 34"]) await expect(box(page, role)).toBeChecked();
});

test("leaving the editor with unsaved changes asks first @wasm", async ({ signIn }) => {
  const page = await signIn("admin");
  await openAgent(page, "Quotes");
  await field(page, "Description").pressSequentially("More. ");
  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss().then(() => dialog.type()));
  await page.getByRole("link", { name: "Settings" }).click({ noWaitAfter: true });
  expect(await asked).toBe("beforeunload");
  await expect(field(page, "Description")).toHaveValue(/More\./);
});

test("email domains are tidied, and a 21st or a wildcard is refused", async ({ signIn }) => {
  const page = await signIn("admin");
  const domains = field(page, "Allowed recipient domains (AI agents)");
  const many = Array.from({ length: 21 }, (_, number) => `d${number}.example`).join(", ");
  await page.goto("/t/contoso/settings");
  for (const [typed, cause] of [
    [many, /20/],
    ["a.example, *.b.example", /\*\.b\.example/],
  ] as const) {
    await domains.fill(typed);
    await press(page, "Save the domains");
    await expect(domains).toHaveAccessibleDescription(cause);
    await expect(domains).toHaveAttribute("aria-invalid");
    await expect(domains).toHaveValue(typed);
  }
  await domains.fill("@Contoso.example;\nlitware.example");
  await press(page, "Save the domains");
  await expectToast(page, "Domains saved.");
  await expect(domains).toHaveValue("contoso.example, litware.example");
});

test("another tenant's agent is not found", async ({ signIn }) => {
  const id = await idOf(await signIn("admin"), "Quotes");
  const page = await signIn("other_admin");
  for (const tenant of ["contoso", "fabrikam"]) {
    expect((await page.goto(`/t/${tenant}/agents/${id}`))?.status()).toBe(404);
  }
});
