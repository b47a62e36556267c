// What an AI client does, as people then see it. The client is the official one from npm.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { acknowledge, expectToast, follow, openAgent, openProposal, press } from "../support/agents.ts";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import type { Server } from "../support/server.ts";

/** On the member's token. Once it has listed the tools, it checks each result against the tool's output schema. */
async function connect(server: Server): Promise<Client> {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { Authorization: `Bearer ${server.demo.tokens.bc}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/bc", server.url), { requestInit }));
  await client.listTools();
  return client;
}

async function call<T>(client: Client, name: string, args: Record<string, unknown> = {}): Promise<T> {
  const result = await client.callTool({ name, arguments: args });
  expect(result.isError, JSON.stringify(result.content)).toBeFalsy();
  return result.structuredContent as T;
}

test("a client proposes an agent, a reviewer publishes it, and the client selects it", async ({ server, signIn }) => {
  const client = await connect(server);
  const [name, instructions] = ["Returns desk", "Ask for the order number first."];
  const { roles } = await call<{ roles: { id: string; name: string; endpoint: string }[] }>(
    client,
    "plure_get_authoring_catalog",
  );
  const role = roles.find((role) => role.endpoint === "bc");
  const fields = { name, instructions, roles: [role?.id], skills: ["bc_sales"] };
  const { proposal_id, url } = await call<{ proposal_id: string; url: string }>(client, "plure_propose_agent", fields);
  await call(client, "plure_submit_proposal", { proposal_id });
  expect(await client.callTool({ name: "select_agent", arguments: { name } })).toMatchObject({ isError: true });

  const author = await signIn("member");
  await author.goto(url);
  await expect(author.getByRole("listitem").filter({ hasText: `${role?.name}` })).toBeVisible();
  await expect(author.getByRole("button", { name: "Publish" })).toHaveCount(0);

  const reviewer = await signIn("reviewer");
  await openProposal(reviewer, name);
  await expect(reviewer.getByText(/Proposed through the AI client “.+”/)).toBeVisible();
  await expectAccessible(reviewer);
  await acknowledge(reviewer);
  await press(reviewer, "Publish");
  await expectToast(reviewer, "Version 1 is published.");

  const { proposals } = await call<{ proposals: unknown[] }>(client, "plure_list_proposals");
  expect(proposals).toContainEqual(expect.objectContaining({ proposal_id, state: "published" }));
  expect(await call(client, "select_agent", { name })).toMatchObject({ agent: { name }, instructions });
  await client.close();
});

test("an agent's activity leads from a refused call to the reason", { tag: "@wasm" }, async ({ server, signIn }) => {
  const client = await connect(server);
  await call(client, "plure_get_agent_definition", { agent: "Payments" });
  await call(client, "select_agent", { name: "Payments" });
  await call(client, "plure_recall", { query: "payment terms" });
  const email = { to: ["ana@contoso.example"], subject: "<b>Overdue</b>", body: "Please pay." };
  expect(await client.callTool({ name: "plure_send_email", arguments: email })).toMatchObject({ isError: true });
  await client.close();

  const page = await signIn("admin");
  await openAgent(page, "Payments");
  await follow(page, "Activity");
  await expect(page.getByRole("row", { name: /^plure_recall 1 0/ })).toBeVisible();
  await expect(page.getByRole("row", { name: /^plure_send_email 1 1/ })).toBeVisible();
  await expectAccessible(page);
  await follow(page, "plure_send_email");
  await expect(page.getByRole("table", { name: "Audit log" }).getByRole("row")).toHaveCount(2);
  await page.getByRole("link", { name: /Details of row/ }).click();
  await expect(page.getByRole("row", { name: "subject <b>Overdue</b>" })).toBeVisible();
  await expect(page.getByText("Sending email is not ticked")).toBeVisible();
  await expectAccessible(page);
  await follow(page, "Explain this access");
  await expect(page.getByRole("button", { name: "Agent Payments" })).toBeVisible();
  await expect(page.locator("tr:target")).toContainText("plure_send_email");
});
