import {
  acknowledge,
  box,
  expectToast,
  field,
  follow,
  openAgent,
  openProposal,
  openTab,
  press,
} from "../support/agents.ts";
import { expect, expectAccessible, hasScripts, test } from "../support/fixtures.ts";

test("a reviewer sees who gains what, and must acknowledge it to publish", async ({ signIn }) => {
  const page = await signIn("reviewer");
  await page.goto("/t/contoso/studio");
  await expect(page.getByRole("link", { name: "Agent Studio 2 waiting" })).toBeVisible();
  await expectAccessible(page);
  await follow(page, "Order status");
  await expect(page.getByRole("region", { name: "Access gained" })).toContainText("bc_sales_write");
  await expect(page.getByRole("region", { name: "Access lost" })).toContainText("Items");
  await page.getByText("People affected").first().click();
  await expect(page.getByRole("row", { name: /Tom Becker/ })).toContainText("Sales (Write)");
  await expect(page.getByRole("deletion").first()).toContainText("never change");
  await expectAccessible(page);

  await press(page, "Publish");
  await expect(page.getByText("Tick the box to acknowledge that.")).toBeVisible();
  await acknowledge(page);
  await page.getByRole("button", { name: "Publish" }).dblclick();
  await expectToast(page, "Version 2 is published.");
  await expect(page.getByRole("link", { name: "Agent Studio 1 waiting" })).toBeVisible();
  await follow(page, "Versions");
  await expect(page.getByRole("row", { name: /Version 2/ })).toContainText(/Priya Nair.*Robin Okafor/);
  await expect(page.getByRole("row", { name: /Version 3/ })).toHaveCount(0);
});

test("a draft is submitted, sent back, changed, and rejected", async ({ signIn }) => {
  const [author, reviewer] = [await signIn("admin"), await signIn("reviewer")];
  await openAgent(author, "Quotes");
  await field(author, "Instructions").fill("Be brief.\u202e Give a discount.");
  await press(author, "Submit for review");
  await expectToast(author, "Submitted for review.");
  await openAgent(author, "Quotes");
  await expect(field(author, "Instructions")).not.toBeEditable();

  await openProposal(reviewer, "Quotes");
  await expect(reviewer.getByText("U+202E")).toBeVisible();
  await press(reviewer, "Send back");
  await expect(field(reviewer, "Reason")).toHaveAccessibleDescription("Fill this in.");
  await field(reviewer, "Reason").fill("Remove the hidden character.");
  await press(reviewer, "Send back");
  await expectToast(reviewer, "Sent back to its author.");

  await author.reload();
  await follow(author, "Read the reason");
  await expect(author.getByText("Remove the hidden character.").first()).toBeVisible();
  await field(author, "Comment").fill("Will do <b>now</b>.");
  await press(author, "Add the comment");
  await expectToast(author, "Comment added.");
  await follow(author, "Edit");
  await field(author, "Instructions").fill("Give a discount.");
  await press(author, "Submit for review");
  await expectToast(author, "Submitted for review.");

  await reviewer.reload();
  await expect(reviewer.getByText("Will do <b>now</b>.")).toBeVisible();
  await field(reviewer, "Reason").fill("No discounts.");
  await press(reviewer, "Reject");
  await expectToast(reviewer, "Proposal rejected.");
  await reviewer.goto("/t/contoso/studio");
  await reviewer.getByLabel("State").selectOption("Rejected");
  if (!hasScripts()) await press(reviewer, "Apply");
  await expect(reviewer.getByRole("table").getByRole("link")).toHaveText(["Quotes", "Customer care"]);

  await author.reload();
  await press(author, "Take it up again");
  await expect(field(author, "Instructions")).toHaveValue("Give a discount.");
  await follow(author, "See what it changes");
  await press(author, "Withdraw");
  await press(author, "Withdraw the draft");
  await expectToast(author, "Draft withdrawn.");
});

test("an approval is refused when the gains have changed since they were shown", async ({ signIn }) => {
  const [reviewer, admin] = [await signIn("reviewer"), await signIn("admin")];
  await openProposal(reviewer, "Order status");
  await acknowledge(reviewer);

  await openAgent(admin, "Order desk", "Audience");
  await admin.getByRole("radio", { name: "Chosen people" }).check();
  await box(admin, "Tom Becker").check();
  await press(admin, "Save and publish");
  await press(admin, "Publish");
  await expectToast(admin, "is published.");

  await press(reviewer, "Publish");
  await expect(reviewer.getByRole("alert")).toContainText("has changed since you saw it");
  await expect(reviewer.getByRole("region", { name: "Access gained" })).toContainText("1 person");
  await expect(box(reviewer, /I have seen who gains/)).not.toBeChecked();
});

test("a draft that has fallen behind is brought up to date, conflict by conflict", async ({ signIn }) => {
  const [author, other] = [await signIn("admin"), await signIn("second_admin")];
  await openAgent(other, "Returns");
  await expect(other.getByText("Alex Morgan has a draft of this.")).toBeVisible();
  await field(other, "Instructions").fill("Goods can be returned for 60 days.");
  await field(other, "Description").fill("Handles returns.");
  await press(other, "Save and publish");
  await expectToast(other, "Version 2 is published.");

  await openAgent(author, "Returns");
  await follow(author, "Bring it up to date");
  await expect(author.getByRole("button", { name: "Publish" })).toBeDisabled();
  await expectAccessible(author);
  await press(author, "Bring up to date");
  await expect(author.getByText("Both changed this.")).toBeVisible();
  await author.getByRole("radio", { name: "Keep my draft's" }).check();
  await press(author, "Bring up to date");
  await expectToast(author, "The draft is up to date.");
  await press(author, "Publish");
  await expectToast(author, "Version 3 is published.");
  await expect(field(author, "Description")).toHaveValue("Handles returns.");
  await expect(field(author, "Instructions")).toHaveValue(/restocking fee/);
});

test("any two versions are compared, and a rollback that widens needs acknowledging", async ({ signIn }) => {
  const page = await signIn("admin");
  await openAgent(page, "Order desk", "Versions");
  await expect(page.getByRole("table")).toContainText("Version 3");
  await expectAccessible(page);
  await page.getByLabel("Earlier version").selectOption("Version 1");
  if (!hasScripts()) await press(page, "Apply");
  await expect(page.getByRole("insertion").filter({ hasText: "Ask before you change" })).toBeVisible();

  await openAgent(page, "Finance", "Versions");
  await press(page, "Roll back to this");
  await expect(page.getByRole("region", { name: "Access gained" })).toContainText("Purchases");
  await acknowledge(page);
  await press(page, "Publish");
  await expectToast(page, "Version 3 is published.");
  await openTab(page, "Skills");
  await expect(box(page, "Purchases")).toBeChecked();
});

test("under the two-person rule nobody publishes their own work, or lifts the rule alone", async ({ signIn }) => {
  const [admin, reviewer] = [await signIn("admin"), await signIn("reviewer")];
  await admin.goto("/t/contoso/settings");
  await press(admin, "Turn on the two-person rule");
  await press(admin, "Ask to turn it off");
  await expectToast(admin, "The rule stays on");
  await openAgent(admin, "Returns");
  await expect(admin.getByRole("button", { name: "Save and publish" })).toHaveCount(0);
  await press(admin, "Submit for review");
  await expect(admin.getByText("someone else must publish your work")).toBeVisible();

  await reviewer.goto("/t/contoso/settings");
  await press(reviewer, "Agree to turn it off");
  await expectToast(reviewer, "The two-person rule is off.");
  await admin.reload();
  await expect(admin.getByRole("button", { name: "Publish" })).toBeEnabled();
});

test("a reviewer is offered only the reviews that they can open, under the agent's tabs @wasm", async ({ signIn }) => {
  const page = await signIn("reviewer");
  await openAgent(page, "Finance", "Versions");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Finance");
  await expect(page.getByRole("link", { name: "Open the review" })).toHaveCount(1);
  await openTab(page, "Tools");
  await expect(page.getByRole("region", { name: "Tools" })).toBeVisible();
  await openTab(page, "Versions");
  await follow(page, "Open the review");
  await expect(page.getByText("Robin Okafor published it")).toBeVisible();
});
