import { writeFileSync } from "node:fs";
import { rootCertificates } from "node:tls";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, hasScripts, ready, test } from "../support/fixtures.ts";

const STUDIO = "/t/contoso/studio";
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

// The server builds no HTTP client without some certificate to trust.
test.beforeEach(({ server }) => writeFileSync(server.trustedCertificates, rootCertificates[0] ?? ""));

/** With scripts the page follows by itself. */
async function shows(page: Page, text: string): Promise<void> {
  await expect(async () => {
    if (!hasScripts()) await page.reload();
    await expect(page.getByRole("main")).toContainText(text, { timeout: 500 });
  }).toPass({ timeout: 30_000 });
}

async function describeTrigger(page: Page, task: string): Promise<void> {
  await page.goto(`${STUDIO}/triggers/new`);
  await ready(page);
  await page.getByLabel("Name", { exact: true }).fill("Weekly <b>check</b>");
  await page.getByLabel("AI agent", { exact: true }).selectOption({ label: "Mobile" });
  await page.getByLabel("Run as").selectOption({ label: "Maya Chen" });
  await page.getByLabel("Task").fill(task);
}

test("an administrator schedules a trigger, and its test run writes nothing", async ({ signIn }) => {
  const page = await signIn("admin");
  const task = [
    'call plure_delegate {"agent": "Sales", "task": "What is a key account?"}',
    'also plure_remember {"key": "Checked", "content": "Yes.", "kind": "fact"}',
  ];
  await describeTrigger(page, task.join("\n"));
  await page.getByLabel("Repeat").selectOption("Every week");
  await page.getByLabel("Weekday").selectOption("Friday");
  await page.getByLabel("Time of day").fill("18:30");
  await page.getByLabel("Time zone").fill("America/Bogota");
  await page.getByLabel("Allow", { exact: true }).check();
  if (!hasScripts()) await press(page, "Show the next firings");
  const firings = page.getByRole("list", { name: "Next firings" }).getByRole("listitem");
  await expect(firings).toHaveText(Array(5).fill(/^Friday .* at 18:30$/));

  await page.getByLabel("Budget per run").fill("plenty");
  await press(page, "Create the trigger");
  await expect(page.getByLabel("Budget per run")).toHaveAccessibleDescription(/Give an amount/);
  await expectAccessible(page);
  await page.getByLabel("Budget per run").fill("1,50");
  await press(page, "Create the trigger");
  await expect(page.getByLabel("Weekday")).toHaveValue("5");

  await press(page, "Test run");
  await shows(page, "Done. This run only reads");
  await expect(page.getByRole("group").filter({ hasText: "plure_remember" })).toContainText("Refused");
  await expect(page.getByRole("main")).toContainText("A customer with a framework contract");
  await expect(page.getByRole("main")).toContainText("of $1.50");
  await expectAccessible(page);

  await page.goto(`${STUDIO}/triggers`);
  await expect(page.getByRole("row", { name: "Weekly <b>check</b>" })).toContainText("Every Friday at 18:30");
  await page.getByRole("link", { name: "Usage" }).click();
  await expect(page.getByRole("table", { name: "By agent" })).toContainText("Mobile");
});

test("a member tries an agent in the training chat, and sees no one else's runs", async ({ signIn }) => {
  const page = await signIn("member");
  await page.goto(`${STUDIO}/chat`);
  await ready(page);
  await page.getByLabel("AI agent").selectOption({ label: "Sales" });
  await page.getByLabel("Message").fill("When does the financial year start?");
  await press(page, "Start the chat");
  await shows(page, "Q1 means April to June");
  await shows(page, "This is a sample reply");
  await expect(async () => {
    if (!hasScripts()) await page.reload();
    await expect(page.getByRole("button", { name: "Stop" })).toBeHidden({ timeout: 500 });
  }).toPass();

  await page.getByLabel("Message").fill('call plure_forget {"key": "MTO"}');
  await (hasScripts() ? page.keyboard.press("Enter") : press(page, "Send"));
  await shows(page, "Done. This run only reads");

  const reviewer = await signIn("reviewer");
  await reviewer.goto(`${STUDIO}/runs`);
  await expect(reviewer.getByRole("heading", { name: "No runs yet" })).toBeVisible();
});

test("a webhook's run shows live, and pausing its agent stops it", { tag: "@wasm" }, async ({ signIn }) => {
  const page = await signIn("admin");
  await describeTrigger(page, "pace 60000");
  await page.getByLabel("By webhook").check();
  await press(page, "Create the trigger");
  const [address, secret] = [
    await page.getByLabel("Address").inputValue(),
    await page.getByLabel("Secret").inputValue(),
  ];
  const deliver = (id: string) =>
    fetch(address, { method: "POST", headers: { Authorization: `Bearer ${secret}`, "X-Delivery-Id": id }, body: "Hi" });

  await page.goto(`${STUDIO}/runs`);
  await expect(page.getByText("Nothing is running just now.")).toBeVisible();
  expect((await deliver("1")).status).toBe(202);
  await page.getByRole("listitem").getByRole("link", { name: "Mobile" }).click();
  await ready(page);
  await page.getByText("The webhook's body").click();
  await shows(page, "Thinking…");
  await page.waitForResponse(page.url());
  await page.waitForResponse(page.url());
  await expect(page.getByText("Hi", { exact: true })).toBeVisible();

  await press(page, "Pause runs");
  await press(page, "Pause its runs");
  await shows(page, "An administrator has paused this agent");
  expect((await deliver("2")).status).toBe(409);
  await press(page, "Resume runs");
  await expect(page.getByRole("status")).toHaveText("Runs resumed.");
  expect((await deliver("2")).status).toBe(202);
});

test("staff add a model and test it, and an agent is given it", { tag: "@wasm" }, async ({ signIn, server }) => {
  const page = await signIn("staff");
  await page.goto("/platform/models/new");
  for (const [label, text] of Object.entries({
    Name: "Second stand-in",
    "Model ID": "sample",
    Address: `${server.url}/practice/models/anthropic`,
    "API key": "wrong",
    "A million tokens in (US$)": "3",
    "A million tokens out (US$)": "15",
  })) {
    await page.getByLabel(label, { exact: true }).fill(text);
  }
  await press(page, "Add the model");
  await press(page, "Test the model");
  await expect(page.getByRole("alert")).toContainText("The API key is not valid.");
  await page.getByLabel("API key").fill("sample-key");
  await press(page, "Save");
  await press(page, "Test the model");
  await expect(page.getByRole("status")).toContainText("and called a tool");

  const admin = await signIn("admin");
  await admin.goto("/t/contoso/agents");
  await admin.getByRole("link", { name: "Order desk", exact: true }).click();
  await admin.getByLabel("Model", { exact: true }).selectOption("Second stand-in");
  await admin.getByLabel("Temperature").fill("warm");
  await press(admin, "Save draft");
  await expect(admin.getByLabel("Temperature")).toHaveAccessibleDescription("Give a number from 0 to 2.");
  await admin.getByLabel("Temperature").fill("0,3");
  await press(admin, "Save draft");
  await admin.getByRole("link", { name: "Try the draft" }).click();
  await expect(admin.getByLabel("Model")).toContainText("The agent's own (Second stand-in)");
});
