// Business Central and Dataverse: the official clients on the demo's stand-ins, and the connections' own pages.

import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { Page } from "@playwright/test";
import { expectToast, press } from "../support/agents.ts";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import type { Server } from "../support/server.ts";

type Endpoint = "bc" | "crm";
type Arguments = Record<string, unknown>;
type Row = { id: string; incidentid: string };
type Result = { rows: [Row, ...Row[]]; writeId: string };
type Call = [tool: string, args: Arguments];

/** Makes calls as the member, with `agent` active. Each gives its structured result, or its refusal's text. */
type Driver = (server: Server, endpoint: Endpoint, agent: string, calls: Call[]) => Promise<Seen>;
type Seen = { tools: string[]; results: unknown[] };

const npm: Driver = async (server, endpoint, agent, calls) => {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { Authorization: `Bearer ${server.demo.tokens[endpoint]}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(endpoint, server.url), { requestInit }));
  await client.callTool({ name: "select_agent", arguments: { name: agent } });
  const seen: Seen = { tools: (await client.listTools()).tools.map((tool) => tool.name), results: [] };
  let latestId = "";
  for (const [name, args] of calls) {
    const result = await client.callTool({
      name,
      arguments: JSON.parse(JSON.stringify(args).replace("$id", latestId)),
    });
    const row = (result.structuredContent as Partial<Result> | undefined)?.rows?.[0];
    latestId = row?.id ?? row?.incidentid ?? latestId;
    seen.results.push(result.isError ? JSON.stringify(result.content) : result.structuredContent);
  }
  await client.close();
  return seen;
};

const pypi: Driver = async (server, endpoint, agent, calls) => {
  const args = [resolve(import.meta.dirname, "../python/records.py"), `${server.url}/${endpoint}`, agent];
  const env = { PATH: process.env.PATH, PLURE_TOKEN: server.demo.tokens[endpoint] };
  const options = { env, input: JSON.stringify(calls), encoding: "utf8", timeout: 60_000 } as const;
  return JSON.parse(execFileSync(process.env.PLURE_PYTHON ?? "python3", args, options));
};

async function approve(page: Page, summary: string, present: string): Promise<void> {
  await page.goto("/t/contoso/approvals");
  await page.getByRole("link", { name: summary }).click();
  await expect(page.getByRole("table", { name: "What it sends" })).toContainText(present);
  await press(page, "Approve and send");
  await expectToast(page, "Approved and done.");
}

async function openConnection(page: Page, name: string, tab?: string): Promise<void> {
  await page.goto("/t/contoso/connections");
  await page.getByRole("link", { name: `${name} (sample)` }).click();
  if (tab) await page.getByRole("navigation", { name: "Connection" }).getByRole("link", { name: tab }).click();
}

for (const [name, client] of Object.entries({ npm, PyPI: pypi })) {
  test(`${name}: sub-agents read and write sample data, within their limits`, { tag: "@wasm" }, async ({
    server,
    signIn,
  }) => {
    const order: Call = [
      "bc_sales_read",
      { operation: "query", entity: "salesOrders", filter: { number: "SO-1001" }, select: ["shipToCity"] },
    ];
    const sales = await client(server, "bc", "Returns", [
      ["bc_sales_read", { operation: "query", entity: "salesOrders", expand: { customer: {} } }],
      ["bc_items_write", { operation: "create", entity: "items", values: { displayName: "Stool" } }],
      order,
      ["bc_sales_write", { operation: "update", entity: "salesOrders", id: "$id", values: { shipToCity: "Macon" } }],
      order,
    ]);
    expect(sales.tools.filter((tool) => tool.startsWith("bc_"))).toEqual([
      "bc_sales_read",
      "bc_sales_write",
      "bc_items_read",
    ]);
    const unchanged = { company: "Contoso (sample)", rows: [{ shipToCity: "Atlanta" }] };
    expect(sales.results).toMatchObject([
      expect.stringContaining("needs Read on Customers, which the AI agent “Returns” does not have"),
      expect.stringContaining("the parent agent “Order desk” do not give Write on Items"),
      unchanged,
      { status: "waiting_for_approval" },
      unchanged,
    ]);

    const theCase: Call = ["crm_query", { table: "incident", filter: { ticketnumber: "CAS-01042" } }];
    const support = await client(server, "crm", "Case triage", [
      ["crm_query", { table: "opportunity" }],
      theCase,
      ["crm_delete", { table: "incident", id: "$id" }],
      ["crm_update", { table: "incident", id: "$id", values: { prioritycode: "Low" } }],
    ]);
    expect(support.results).toMatchObject([
      expect.stringContaining("needs Read on Opportunities, which the parent agent “Customer care” does not have"),
      { rows: [{ prioritycode: "Normal", customerid: { name: "Northwind Traders" } }] },
      expect.stringContaining("leave out `crm_delete`"),
      { status: "waiting_for_approval" },
    ]);

    const page = await signIn("admin");
    await approve(page, "Change sales order “SO-1001”", "Atlanta");
    await approve(page, "Change case “Drawer arrived scratched”", "Normal");

    const { writeId } = sales.results[3] as Result;
    expect((await client(server, "bc", "Returns", [["plure_write_result", { writeId }], order])).results).toMatchObject(
      [{ status: "done", result: { status: "updated" } }, { rows: [{ shipToCity: "Macon" }] }],
    );
    const after = await client(server, "crm", "Case triage", [theCase]);
    expect(after.results).toMatchObject([{ rows: [{ prioritycode: "Low" }] }]);
  });
}

test("a test names the step that failed, and mapping a set gives a section its tools", async ({ server, signIn }) => {
  const page = await signIn("admin");
  await openConnection(page, "Business Central", "Settings");
  await page.getByLabel("Default company").fill("Cronus");
  await press(page, "Save");
  await press(page, "Test connection");
  await expect(page.getByRole("alert")).toContainText("The test stopped at this step: Find the company.");
  await expectAccessible(page);

  const movements: Call = [
    "bc_wms_movements_read",
    { operation: "query", entity: "movements", company: "Contoso (sample)" },
  ];
  expect((await npm(server, "bc", "WMS Advanced", [])).tools).not.toContain(movements[0]);
  await page
    .getByRole("row", { name: /^Movements No tools/ })
    .getByRole("link")
    .click();
  await page.getByLabel("Section of movements").selectOption("Movements");
  await press(page, "Save the mapping");
  await expectToast(page, "Mapping saved.");
  expect((await npm(server, "bc", "WMS Advanced", [movements])).results).toMatchObject([
    { rows: [{ number: "MV-0077" }] },
  ]);
});

test("an added table is an area that no role has yet", async ({ server, signIn }) => {
  const page = await signIn("admin");
  const products = async () => (await npm(server, "crm", "none", [["crm_query", { table: "product" }]])).results[0];
  await openConnection(page, "Dynamics 365", "Tables");
  await press(page, "Add Product");
  await expectToast(page, "Table added. No role has it yet.");
  expect(await products()).toContain("needs Read on Product, which the user does not have");

  await press(page, "Remove Product");
  await press(page, "Remove the table");
  await expectToast(page, "Table removed.");
  expect(await products()).toContain("is in no area");
});
