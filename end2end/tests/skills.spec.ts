import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { press } from "../support/agents.ts";
import { expect, expectAccessible, hasScripts, ready, test } from "../support/fixtures.ts";

async function importFile(page: Page, text: string): Promise<void> {
  await page
    .getByLabel("File")
    .setInputFiles({ name: "SKILL.md", mimeType: "text/markdown", buffer: Buffer.from(text) });
  await press(page, "Import as a draft");
}

test("an administrator writes a skill beside its preview, publishes it and deletes it", async ({ signIn }) => {
  const page = await signIn("admin");
  await page.goto("/t/contoso/skills");
  await page.getByRole("link", { name: "New skill" }).click();
  await ready(page);
  const body = "# Returns\n\nUse **form R1** <b>today</b>. ![Form](/form.png)\n\n| a |\n|--:|\n| </textarea> |";
  await page.getByLabel("Name").fill("Handling returns");
  await page.getByLabel("Description").fill("How to take goods back.");
  await page.getByLabel("Guidance").fill(body);
  if (!hasScripts()) await press(page, "Update the preview");
  const preview = page.getByRole("region", { name: "Preview" });
  await expect(preview.getByRole("heading", { name: "Returns" })).toBeVisible();
  await expect(preview).toContainText("Use form R1 <b>today</b>. ![Form](/form.png)");

  await press(page, "Save and publish");
  await expect(page.getByText("Use lower-case letters and digits joined by hyphens")).toBeVisible();
  await expect(page.getByLabel("Guidance")).toHaveValue(body);
  await expectAccessible(page);
  await page.getByLabel("Name").fill("handling-returns");
  await press(page, "Save and publish");
  await expect(page.getByText("Version 1 is published.")).toBeVisible();

  await press(page, "Delete");
  await press(page, "Delete the skill");
  await expect(page.getByText("Skill deleted.")).toBeVisible();
  await expect(page.getByRole("link", { name: "handling-returns" })).toHaveCount(0);
  await page.getByRole("link", { name: "month-end-close" }).click();
  await press(page, "Delete");
  await press(page, "Delete the skill");
  await expect(page.getByRole("alert")).toContainText("month-end-close is listed by Finance, Month-end close.");
});

test("an imported file is edited, proposed and exported with its other keys", async ({ signIn }) => {
  const page = await signIn("admin");
  await page.goto("/t/contoso/skills");
  await press(page, "Import");
  await importFile(page, "---\nname: stock-count\n---\nCount twice.");
  await expect(page.getByText("needs “description”")).toBeVisible();
  const file = "---\nname: stock-count\ndescription: Counting an aisle\nlicense: MIT\n---\n\nCount twice.\n";
  await importFile(page, `\uFEFF${file.replaceAll("\n", "\r\n")}`);
  await expect(page.getByText("Awaiting first publication")).toBeVisible();
  await page.getByLabel("Guidance").fill("Count three times.");
  await press(page, "Submit for review");
  await expect(page.getByText("Submitted for review.")).toBeVisible();
  await page.close();

  const reviewer = await signIn("reviewer");
  await reviewer.goto("/t/contoso/skills");
  await expect(reviewer.getByRole("button", { name: "Import" })).toHaveCount(0);
  await reviewer.getByRole("link", { name: "stock-count" }).click();
  await expect(reviewer.getByLabel("Guidance")).not.toBeEditable();
  await expect(reviewer.getByRole("main").getByRole("button")).toHaveCount(0);
  const download = reviewer.waitForEvent("download");
  await reviewer.getByRole("link", { name: "Export" }).click();
  expect((await download).suggestedFilename()).toBe("SKILL.md");
  expect(readFileSync(await (await download).path(), "utf8")).toBe(file.replace("twice", "three times"));
});
