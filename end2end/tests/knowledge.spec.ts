import { field, follow, openAgent, press } from "../support/agents.ts";
import { expect, expectAccessible, hasScripts, ready, test } from "../support/fixtures.ts";

test("knowledge is written, uploaded, indexed, tried and published", async ({ signIn }) => {
  const page = await signIn("admin");
  const upload = async (name: string, text: string) => {
    await ready(page);
    await page.getByLabel("File", { exact: true }).setInputFiles({ name, mimeType: "", buffer: Buffer.from(text) });
    await press(page, "Upload");
  };
  const expectStatus = async (name: string, status: string) => {
    const row = page.getByRole("row").filter({ hasText: name });
    await expect(row).toBeVisible();
    await expect(async () => {
      if (!hasScripts()) await page.reload();
      await expect(row).toContainText(status, { timeout: 1_000 });
    }).toPass();
  };
  await openAgent(page, "Quotes", "Knowledge");
  await follow(page, "Write an entry");
  await field(page, "Title").fill("Validity");
  await field(page, "Text").fill("A quote is valid for <b>30 days</b>.");
  await press(page, "Save to the draft");
  await expectStatus("Validity", "Indexed");

  await upload("notes.docx", "Not a format that is read.");
  await expect(page.getByText("“notes.docx” is not a .txt, .md or .pdf file.")).toBeVisible();
  await upload("envíos.md", "# Envíos\n\nLos palés pesan 25 kilos.");
  await expectStatus("envíos.md", "Indexed");
  await upload("cut.pdf", "%PDF-1.5");
  await expectStatus("cut.pdf", "Broken file");

  await ready(page);
  await page.getByRole("searchbox", { name: "Search the knowledge" }).fill("pale");
  if (!hasScripts()) await press(page, "Apply");
  await expect(page.getByRole("list", { name: "Passages" })).toContainText("Los palés pesan 25 kilos.");
  await expectAccessible(page);

  await press(page, "Actions for cut.pdf");
  await press(page, "Remove");
  await press(page, "Remove the entry");
  await expect(page.getByText("2 of 50")).toBeVisible();
  await follow(page, "Review and publish");
  await expect(page.getByText("A quote is valid for <b>30 days</b>.")).toBeVisible();
  await press(page, "Publish");
  await openAgent(page, "Quotes", "Knowledge");
  await expect(page.getByText("Not published")).toHaveCount(0);
  await follow(page, "envíos.md");
  await expect(page.getByRole("list", { name: "Passages" })).toContainText("# Envíos");
});
