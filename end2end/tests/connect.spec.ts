// Connect, connected clients, personal tokens and clients registered by hand.

import { expect, expectAccessible, hasScripts, ready } from "../support/fixtures.ts";
import { authorize, currentAgent, PlainClient, test } from "../support/oauth.ts";
import { expectToast, press } from "../support/people.ts";

test("Connect gives each client's set-up, and shows the first call", async ({ signIn, server, callback }) => {
  const [page, popup] = [await signIn("reviewer"), await signIn("reviewer")];
  await page.goto("/t/contoso");
  await page.getByRole("link", { name: "Connect", exact: true }).click();
  await page.getByRole("link", { name: "Dynamics 365 CRM" }).click();
  await expect(page.getByLabel("Address", { exact: true })).toHaveValue(`${server.url}/crm`);
  for (const [name, text] of Object.entries({
    Claude: "needs this server at a public https address",
    Copilot: `${server.url}/oauth/token`,
    "VS Code": `"url": "${server.url}/crm"`,
    Cursor: '"mcpServers"',
    "Claude Code": `claude mcp add --transport http plure-crm ${server.url}/crm`,
  })) {
    await page.getByRole("link", { name, exact: true }).click();
    await expect(page.getByRole("main")).toContainText(text);
  }
  await ready(page);
  const expectState = async (text: string) => {
    if (!hasScripts()) await page.getByRole("link", { name: "Check again" }).click();
    await expect(page.getByText(text)).toBeVisible();
  };
  await expectState("Waiting for you to authorize a client.");

  const client = await PlainClient.register(server, callback);
  await popup.goto(client.link("crm"));
  const token = await client.redeem(await authorize(popup));
  await expectState("Sample editor is authorized. Waiting for its first call");
  await currentAgent(server, "crm", token);
  await expectState("The first call from Sample editor arrived");
});

test("a member makes a token, sees it once, and revokes it", async ({ signIn, server }) => {
  const page = await signIn("member");
  await page.goto("/t/contoso/clients");
  await page.getByRole("link", { name: "New token" }).click();
  await page.getByRole("combobox", { name: "AI agent" }).selectOption({ label: "Sales" });
  await page.getByLabel("Expires after").selectOption("7 days");
  await press(page, "Create the token");
  await expect(page.getByLabel("Name")).toHaveAccessibleDescription("Fill this in.");
  await expectAccessible(page);
  await page.getByLabel("Name").fill("Nightly <b>report</b>");
  await press(page, "Create the token");
  const token = await page.getByLabel("Token", { exact: true }).inputValue();
  await expectAccessible(page);
  expect(await currentAgent(server, "bc", token)).toContain("Sales");

  await page.getByRole("link", { name: "See connected clients" }).click();
  const row = page.getByRole("row", { name: /Nightly <b>report<\/b>/ });
  await expect(row).toContainText("Sales Locked");
  expect(await page.content()).not.toContain(token);
  await press(row, "Revoke");
  await press(page.getByRole("dialog", { name: "Revoke Nightly <b>report</b> for Maya Chen?" }), "Revoke");
  await expectToast(page, "Access revoked.");
  expect(await currentAgent(server, "bc", token)).toBe(401);
});

test("an administrator sees and revokes everyone's, and a reviewer nobody else's @wasm", async ({ signIn, server }) => {
  const [page, reviewer, { tokens }] = [await signIn("admin"), await signIn("reviewer"), server.demo];
  await reviewer.goto("/t/contoso/clients");
  await expect(reviewer.getByRole("heading", { name: "No connected clients" })).toBeVisible();

  await page.goto("/t/contoso/clients");
  await ready(page);
  await expect(page.getByRole("row", { name: /Maya Chen/ })).toHaveCount(4);
  await page.getByRole("searchbox", { name: "Search clients" }).fill("scanner");
  await expect(page.getByRole("row", { name: /Maya Chen/ })).toHaveCount(1);
  expect(await currentAgent(server, "bc", tokens.bc_pinned_wms)).toContain("WMS");
  await press(page, "Revoke");
  await expectAccessible(page);
  await press(page.getByRole("dialog"), "Revoke");
  await expectToast(page, "Access revoked.");
  expect(await currentAgent(server, "bc", tokens.bc_pinned_wms)).toBe(401);
  expect(await currentAgent(server, "bc", tokens.bc)).not.toBe(401);
});

test("an administrator registers a client by hand, and removes it", async ({ signIn, server, callback }) => {
  const [page, member] = [await signIn("admin"), await signIn("member")];
  await page.goto("/t/contoso/clients");
  await page.getByRole("link", { name: "Registered by hand" }).click();
  await page.getByRole("button", { name: "Register a client" }).first().click();
  await page.getByLabel("Name").fill("Sample copilot");
  await page.getByLabel("Redirect addresses").fill("http://app.example/callback");
  await press(page, "Register");
  await expect(page.getByLabel("Redirect addresses")).toHaveAccessibleDescription(/cannot be a redirect address/);
  await expectAccessible(page);
  await page.getByLabel("Redirect addresses").fill(callback);
  await press(page, "Register");
  const client = new PlainClient(server, await page.getByLabel("Client ID").inputValue(), callback);
  const secret = await page.getByLabel("Client secret").inputValue();

  // Like Copilot, it names no endpoint.
  await member.goto(client.link("bc", { resource: "" }));
  await member.getByLabel("Endpoint").selectOption("Dynamics 365 CRM");
  const token = await client.redeem(await authorize(member), secret);
  expect(await currentAgent(server, "crm", token)).not.toBe(401);

  await page.getByRole("link", { name: "Back to the list" }).click();
  expect(await page.content()).not.toContain(secret);
  await press(page, "Remove");
  await press(page.getByRole("dialog", { name: "Remove the client Sample copilot?" }), "Remove");
  await expectToast(page, "Client removed.");
  expect(await currentAgent(server, "crm", token)).toBe(401);
});
