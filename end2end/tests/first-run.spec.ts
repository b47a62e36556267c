import { box, expectToast, field, follow, layer, openTab, press, publishAfterDiff } from "../support/agents.ts";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import { codeFor, sendCode, setUpSecondFactor } from "../support/second-factor.ts";

test.use({ command: "serve" });

test("from an empty folder to a published sub-agent", async ({ page, server }) => {
  await page.goto("/");
  await expect(page.getByText("There are no accounts yet.")).toBeVisible();
  const link = server.output.match(/http\S+\/setup\/\w+/)?.[0] ?? "";
  await page.goto(link);
  await expectAccessible(page);
  await page.getByLabel("Your name").fill("Sample Owner");
  await page.getByLabel("Email").fill("owner@example.com");
  await page.getByLabel("Company").fill("Almacenes Núñez");
  await page.getByLabel("Password").fill("short");
  await press(page, "Create the account");
  await expect(page.getByLabel("Password")).toHaveAccessibleDescription("Use 12 to 200 characters.");
  await page.getByLabel("Password").fill("a long enough password");
  await press(page, "Create the account");
  await page.goto("/platform");
  await expect(page.getByText("Plur-e staff must have a second factor.")).toBeVisible();
  await page.goto("/");
  await expectAccessible(page);
  const { key } = await setUpSecondFactor(page, "a long enough password");
  await expect(page).toHaveURL("/t/almacenes-nunez");
  await expect(page.getByText("Sample data")).toHaveCount(0);
  expect((await page.request.get(link)).status()).toBe(404);

  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "AI agents" }).click();
  await follow(page, "New AI agent");
  await field(page, "Name").fill("Shop");
  await openTab(page, "Skills");
  await layer(page, "Business Central").getByRole("radio", { name: "Only these" }).check();
  await box(page, "Sales").check();
  await box(page, "Items").check();
  await publishAfterDiff(page, 1, { gains: true });

  await openTab(page, "Sub-agents");
  await follow(page, "Add a sub-agent");
  await field(page, "Name").fill("Catalogue");
  await publishAfterDiff(page, 1, { gains: true });
  await expect(page.getByRole("navigation", { name: "Breadcrumbs" })).toContainText("Shop");
  await expect(page.getByRole("region", { name: "Effective access" })).toContainText("2 of 16");

  await page.getByRole("button", { name: "Sample Owner" }).click();
  await press(page, "Sign out");
  await expectToast(page, "You are signed out.");
  await page.goto("/t/almacenes-nunez/agents");
  await page.getByLabel("Email").fill("Owner@Example.com");
  await page.getByLabel("Password").fill("a long enough password");
  await press(page, "Sign in");
  await sendCode(page, codeFor(key, 1));
  await expect(page.getByRole("row", { name: /Catalogue under Shop/ })).toContainText("Active");
});
