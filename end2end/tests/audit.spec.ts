import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, hasScripts, ready, test } from "../support/fixtures.ts";

const rows = (page: Page) => page.getByRole("table", { name: "Audit log" }).locator("tbody").getByRole("row");

async function pick(page: Page, filter: string, typed: string, option: string): Promise<void> {
  await ready(page);
  await page.getByRole("button", { name: new RegExp(`^${filter} `) }).click();
  const searched = page.waitForURL(new RegExp(`=${typed}`));
  await page.getByRole("searchbox").fill(typed);
  if (!hasScripts()) await page.keyboard.press("Enter");
  await searched;
  await page.getByRole("list", { name: filter }).getByRole("link", { name: option }).click();
  await expect(page.getByRole("button", { name: `${filter} ${option}` })).toBeVisible();
}

test("an administrator filters by names, reads a change and exports the matches", async ({ signIn }) => {
  const page = await signIn("admin");
  await page.goto("/t/contoso/audit");
  await pick(page, "Person", "robin", "Robin Okafor");
  await pick(page, "Agent", "fin", "Finance");
  await pick(page, "Action", "publi", "Published …");
  await expect(rows(page)).toHaveText([/Robin Okafor published Finance/]);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Export the matches" }).click();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export as JSON Lines" }).click();
  const line = JSON.parse(readFileSync(await (await download).path(), "utf8"));
  expect(line).toMatchObject({ actor_name: "Robin Okafor", action: "draft.published", object_name: "Finance" });

  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: `Details of row ${line.seq}` }).click();
  const changed = page.getByRole("table", { name: "What changed" }).locator("tbody").getByRole("row");
  await expect(changed).toHaveText([/^Skills › Business Central/]);
  await expect(changed.getByRole("deletion")).toHaveText(/Purchases/);
  await page.getByText("unchanged fields").click();
  await expect(page.getByRole("table", { name: "Unchanged" })).toContainText("Accountant");
  await expect(page.getByRole("main")).not.toContainText(/[0-9a-f]{8}-[0-9a-f]{4}-/);
});

test("paging reaches every row once, and days are the viewer's @wasm", async ({ signIn }) => {
  const page = await signIn("admin");
  const exported = await (await page.request.get("/t/contoso/audit.jsonl")).text();
  const all = exported
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  await page.goto("/t/contoso/audit");
  const [older, seen] = [page.getByRole("link", { name: "Older" }), [] as string[]];
  for (;;) {
    await ready(page);
    seen.push(...(await page.getByRole("link", { name: "Details of row" }).allTextContents()));
    if ((await older.count()) === 0) break;
    await page.goto(String(await older.getAttribute("href")));
  }
  expect(seen).toEqual(all.map(({ seq }) => `Details of row ${seq}`).reverse());

  const dayOf = ({ at }: { at: number }) => new Date(at).toLocaleDateString("sv", { timeZone: "Europe/Madrid" });
  const day = dayOf(all.at(-1));
  for (const end of ["First day", "Last day"]) await page.getByLabel(end).fill(day);
  await expect(rows(page)).toHaveCount(all.filter((row) => dayOf(row) === day).length);
});

test("shortening the retention asks first, and a reviewer only reads it", async ({ signIn }) => {
  const page = await signIn("admin");
  await page.goto("/t/contoso/settings");
  const days = (page: Page) => page.getByLabel("Days to keep the audit log");
  await days(page).fill("7");
  await page.getByRole("button", { name: "Save the retention" }).click();
  await expect(days(page)).toHaveAccessibleDescription(/from 30 to 3650/);
  await days(page).fill("90");
  await page.getByRole("button", { name: "Save the retention" }).click();
  await page.getByRole("button", { name: "Keep only 90 days" }).click();
  await expect(page.getByRole("status")).toHaveText("Retention saved.");

  const reviewer = await signIn("reviewer");
  await reviewer.goto("/t/contoso/settings");
  await expect(days(reviewer)).toHaveValue("90");
  await expect(days(reviewer)).not.toBeEditable();
  expect((await reviewer.request.get("/t/contoso/audit.csv")).status()).toBe(403);
});

test("staff read the platform's own log, and nobody else does @wasm", async ({ signIn, server }) => {
  const { email } = server.demo.accounts.member;
  server.run("reset-password", email);
  const staff = await signIn("staff");
  await staff.goto("/platform/audit");
  await expect(rows(staff).first()).toContainText(`made a password reset link for ${email}`);
  await rows(staff).first().getByRole("link").click();
  await expect(staff.getByRole("heading", { level: 1 })).toHaveText(/^Row \d+$/);

  const other = await signIn("other_admin");
  for (const path of ["/platform/audit", "/platform/audit.csv", "/t/contoso/audit/1", "/t/contoso/audit.jsonl"]) {
    expect((await other.request.get(path)).status(), path).toBe(404);
  }
});

test("plure audit verify names the first altered or missing row @wasm", async ({ server }) => {
  const alter = (sql: string) => {
    const program = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
    const inContoso = "tenant_id = (SELECT id FROM tenants WHERE slug = 'contoso')";
    execFileSync("python3", ["-c", program, join(server.folder, "plure.db"), `${sql} AND ${inContoso}`]);
  };
  const expectFault = (fault: string) =>
    expect(() => server.run("audit", "verify")).toThrow(
      expect.objectContaining({ status: 1, stdout: expect.stringContaining(`contoso: BROKEN, ${fault}`) }),
    );

  expect(server.run("audit", "verify")).toMatch(/^contoso: intact.*\nfabrikam: intact.*\n\(platform\): intact/);
  alter("DELETE FROM audit_log WHERE seq = 20");
  expectFault("row 20 is missing");
  alter("UPDATE audit_log SET actor_name = 'Someone else' WHERE seq = 12");
  expectFault("row 12 was altered");
  expect(server.run("audit", "verify", "--tenant", "fabrikam")).toMatch(/^fabrikam: intact[^\n]*\n$/);
});
