// The manual's pictures. `scripts/screenshots` runs this.

import { resolve } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { Page } from "@playwright/test";
import { box, layer, openAgent, openProposal, refresh } from "./support/agents.ts";
import { expect, ready, test } from "./support/fixtures.ts";
import type { Server } from "./support/server.ts";

async function capture(page: Page, name: string): Promise<void> {
  await ready(page);
  await page.mouse.move(0, 0);
  await page.screenshot({ path: resolve(import.meta.dirname, `../docs/images/${name}.png`), animations: "disabled" });
}

/** As the member, under Sales: a read that is allowed, one that is refused, and a write that waits. */
async function makeCalls(server: Server): Promise<void> {
  const client = new Client({ name: "screenshots", version: "1" });
  const headers = { Authorization: `Bearer ${server.demo.tokens.bc}`, "X-Plure-Agent": "Sales" };
  await client.connect(new StreamableHTTPClientTransport(new URL("bc", server.url), { requestInit: { headers } }));
  const call = (name: string, args: Record<string, unknown>) => client.callTool({ name, arguments: args });

  const found = await call("bc_customers_read", { operation: "query", entity: "customers", limit: 1 });
  const { id } = (found.structuredContent as { rows: [{ id: string }] }).rows[0];
  const refused = await call("bc_finance_read", { operation: "query", entity: "accounts" });
  expect(refused.isError).toBe(true);
  const values = { creditLimit: 75_000, phoneNumber: "+1 555 0142" };
  const held = await call("bc_customers_write", { operation: "update", entity: "customers", id, values });
  expect(held.structuredContent).toHaveProperty("writeId");
  await client.close();
}

test("the manual's pictures", async ({ server, signIn }) => {
  const page = await signIn("admin");
  await page.goto("/t/contoso/agents");
  await capture(page, "tree");

  await openProposal(page, "Order status");
  await capture(page, "review");

  await makeCalls(server);
  await page.goto("/t/contoso/approvals");
  await page.getByRole("link", { name: "C1001" }).click();
  await expect(page.getByRole("button", { name: "Approve and send" })).toBeVisible();
  await capture(page, "approval");

  await page.goto("/t/contoso/audit");
  await capture(page, "audit");

  // Last, since leaving unsaved edits asks first.
  await openAgent(page, "Quotes", "Skills");
  await layer(page, "Business Central").getByRole("radio", { name: "Only these" }).check();
  await box(page, "Sales").check();
  await box(page, "Items").check();
  await refresh(page);
  await page.evaluate("window.scrollTo(0, 0)");
  await capture(page, "editor");
});
