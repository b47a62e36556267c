import { expect, test } from "../support/fixtures.ts";
import { setUpSecondFactor } from "../support/second-factor.ts";

test("a reviewer finds the proposals that wait, and an author the one sent back", async ({ signIn }) => {
  const reviewer = await signIn("reviewer");
  await reviewer.goto("/t/contoso");
  const waiting = reviewer.getByRole("region", { name: "Waiting for you" });
  await expect(waiting.getByRole("link")).toHaveText(["Order status", "Vendor payments", "quote-checklist"]);
  const changes = reviewer.getByRole("region", { name: "Changed lately" });
  await expect(changes).toContainText("Alex Morgan moved Summer sale to the trash");
  await expect(changes.getByRole("link", { name: "Summer sale" })).toHaveCount(0);
  await changes.getByRole("link", { name: "Trade fair leads" }).first().click();
  await expect(reviewer.getByRole("heading", { level: 1 })).toHaveText("Trade fair leads");

  const author = await signIn("second_admin");
  await author.goto("/t/contoso");
  const returned = author.getByRole("region", { name: "Waiting for you" }).getByRole("listitem");
  await expect(returned).toHaveText([/Collections.*Changes requested/, /Sample wiki.*1 tool is in quarantine/]);
});

test("a member sees their own access and nobody else's changes @wasm", async ({ signIn }) => {
  const page = await signIn("member");
  await page.goto("/t/contoso");
  await expect(page.getByRole("region", { name: "Your access" })).toContainText("Full Business Central");
  await expect(page.getByRole("main")).not.toContainText("Alex Morgan");
  await page.getByRole("link", { name: "1 entry" }).click();
  await expect(page.getByRole("link", { name: "Order lists" })).toBeVisible();
});

test.describe("a new tenant", () => {
  test.use({ command: "serve" });

  test("is shown the steps still to do @wasm", async ({ page, server }) => {
    await page.goto(server.output.match(/\/setup\/\S+/)?.[0] ?? "no set-up link was printed");
    await page.getByLabel("Your name").fill("Ada Byron");
    await page.getByLabel("Email").fill("ada@tailspin.example");
    await page.getByLabel("Password").fill("a long enough phrase");
    await page.getByLabel("Company").fill("Tailspin");
    await page.getByRole("button", { name: "Create the account" }).click();
    await setUpSecondFactor(page, "a long enough phrase");

    const steps = page.getByRole("region", { name: "Get started" });
    await expect(steps).toContainText("0 of 5 done");
    await expect(page.getByRole("region", { name: "Changed lately" })).toContainText("created the tenant Tailspin");
    await expect(steps.getByRole("link").first()).toHaveAttribute("href", "/t/tailspin/connections");
  });
});
