import type { Page } from "@playwright/test";
import { expect, expectAccessible, hasScripts, ready, test } from "../support/fixtures.ts";

const line = (page: Page, name: string) =>
  page.getByRole("row").filter({ has: page.getByRole("rowheader", { name, exact: true }) });

async function choose(page: Page, what: "Person" | "Agent", name: string): Promise<void> {
  await ready(page);
  await page.getByRole("button", { name: new RegExp(`^${what} `) }).click();
  await page.getByRole("searchbox").fill(name);
  const found = page.getByRole("list", { name: what }).getByRole("link");
  if (hasScripts()) await expect(found).toHaveCount(1);
  await (hasScripts() ? found.click() : page.keyboard.press("Enter"));
  await expect(page.getByRole("button", { name: `${what} ${name}` })).toBeVisible();
}

test("each denial names the level at fault and links to its fix", async ({ signIn }) => {
  const page = await signIn("admin");
  await page.goto("/t/contoso/explain");
  await choose(page, "Person", "Tom Becker");
  await choose(page, "Agent", "Quote follow-up");
  await page.reload();
  await expect(page.getByRole("table", { name: "Areas" }).getByRole("columnheader")).toContainText([
    "Tom Becker",
    "Order desk",
    "Quotes",
    "Quote follow-up",
    "Result",
  ]);
  await expect(line(page, "Sales").getByRole("cell")).toHaveText([
    ...["Write", "Write", "Write", "Read", "Read"],
    /No role of Quote follow-up gives Write\./,
  ]);
  await expect(line(page, "Finance")).toContainText("No role of Tom Becker gives Read.");
  await expect(line(page, "month-end-close")).toContainText("Order desk does not list this skill.");
  const tool = line(page, "bc_items_read");
  await expect(tool).toContainText("Quote follow-up does not list this tool.");
  await expect(tool.getByRole("link", { name: "Open its tools" })).toHaveAttribute("href", /\/agents\/.+#tools$/);
  await expectAccessible(page);

  await page.getByRole("link", { name: "Allowed", exact: true }).click();
  await expect(line(page, "Finance")).toHaveCount(0);
  await expect(line(page, "plure_send_email")).toBeVisible();
  await page.getByRole("link", { name: "Dynamics 365 CRM" }).click();
  await expect(page.getByText("Tom Becker has no role for Dynamics 365 CRM.")).toBeVisible();
});

test("a reviewer finds who can write to an area, and why that needs a locked client", async ({ signIn }) => {
  const page = await signIn("reviewer");
  await page.goto("/t/contoso/explain/who");
  await ready(page);
  await page.getByRole("combobox", { name: "Area" }).selectOption("Picks");
  if (!hasScripts()) await page.getByRole("button", { name: "Apply" }).click();
  const jack = page.getByRole("row", { name: "Jack Murphy" });
  await expect(jack.getByRole("link")).toHaveText(["Warehouse operator", "WMS", "WMS Advanced"]);
  await expect(page.getByRole("row", { name: "Maya Chen" })).toContainText("Directly");
  await expectAccessible(page);

  await page.getByRole("link", { name: "3 agents" }).click();
  await page
    .getByRole("row", { name: /^Mobile/ })
    .getByRole("link", { name: "2 people" })
    .click();
  await expect(page.getByRole("row", { name: "Priya Nair" })).toBeVisible();
  await expect(jack).toHaveCount(0);
  await page.getByRole("link", { name: "Only through Mobile" }).click();

  await jack.getByRole("link", { name: "WMS Advanced" }).click();
  await expect(line(page, "Picks").getByRole("cell").nth(4)).toHaveText("Write");
  await page.getByRole("link", { name: "Show it unlocked" }).click();
  await expect(line(page, "Picks")).toContainText("Jack Murphy has this from Warehouse operator");
  await line(page, "Picks").getByRole("link", { name: "Open the role" }).click();
  await expect(page.getByRole("heading", { name: "Warehouse operator" })).toBeVisible();
});

test("another tenant's person or agent is not found @wasm", async ({ signIn, server }) => {
  const [page, outsider] = [await signIn("admin"), await signIn("other_admin")];
  await page.goto("/t/contoso/explain/who");
  const href = await page.getByRole("link", { name: "Quotes" }).first().getAttribute("href");
  const query = new URL(href ?? "", server.url).searchParams;
  for (const path of ["explain", "explain/who"]) {
    const status = async (search: string) =>
      (await outsider.request.get(`/t/${server.demo.other_tenant}/${path}?${search}`)).status();
    expect(await status("")).toBe(200);
    for (const name of ["person", "agent"]) expect(await status(`${name}=${query.get(name)}`)).toBe(404);
  }
});
