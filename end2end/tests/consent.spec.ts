// The consent screen, with a client that speaks OAuth by hand.

import { expect, expectAccessible, hasScripts, ready } from "../support/fixtures.ts";
import { answerIn, authorize, currentAgent, PlainClient, test } from "../support/oauth.ts";
import { press, sendSignIn } from "../support/people.ts";

test("a member signs in, locks a client to an agent, and is sent back", async ({ page, server, callback }) => {
  const [client, { email, password }] = [await PlainClient.register(server, callback), server.demo.accounts.member];
  await page.goto(client.link("bc"));
  await sendSignIn(page, email, password);

  await expect(page.getByRole("heading", { name: "Connect Sample editor?" })).toBeVisible();
  await expect(page.getByRole("definition")).toHaveText(["Business Central", /Contoso/, new URL(callback).host]);
  await expect(page.getByText("The access goes to a program on this device")).toBeVisible();
  await expect(page.getByLabel("Lock to this agent")).toBeChecked();
  await expect(page.getByRole("combobox", { name: "AI agent" }).locator(":checked")).toHaveText("None");
  await expectAccessible(page);

  const answer = await authorize(page, "WMS");
  expect([answer.get("state"), answer.get("iss")]).toEqual(["sample state", server.url]);
  const token = await client.redeem(answer);
  expect(await currentAgent(server, "bc", token)).toContain("WMS");
  expect(await currentAgent(server, "crm", token)).toBe(401);

  await page.goto("/t/contoso/clients");
  await expect(page.getByRole("row", { name: /Sample editor/ })).toContainText("WMS Locked");
});

test("someone in two tenants chooses one, and sees its agents", async ({ signIn, server, callback }) => {
  const [page, other] = [await signIn("member"), await signIn("other_admin")];
  await other.goto("/t/fabrikam/people/invite");
  await other.getByLabel("Email").fill(server.demo.accounts.member.email);
  await press(other, "Create the link");
  await page.goto(await other.getByLabel("Invitation link").inputValue());
  await press(page, "Accept the invitation");

  const client = await PlainClient.register(server, callback);
  await page.goto(client.link("bc"));
  await ready(page);
  const contosos = page.getByRole("option", { name: "Order desk" });
  await expect(contosos).toHaveCount(1);
  await page.getByRole("combobox", { name: "Tenant" }).selectOption({ index: 1 });
  if (!hasScripts()) await press(page, "Show this tenant's agents");
  await expect(contosos).toHaveCount(0);

  await page.getByRole("checkbox", { name: /Contoso/ }).check();
  await page.getByRole("combobox", { name: "AI agent" }).selectOption({ label: "Sales" });
  await press(page, "Authorize");
  await expect(page.getByText("A client that is locked to an agent stays in its tenant.")).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("Lock to this agent").uncheck();
  const token = await client.redeem(await authorize(page, "Sales"));
  expect(await currentAgent(server, "bc", token)).toMatch(/fabrikam/i);
});

test("cancelling, or a faulty request, tells the client @wasm", async ({ signIn, server, callback }) => {
  const [page, client] = [await signIn("member"), await PlainClient.register(server, callback)];
  await page.goto(client.link("crm"));
  await press(page, "Cancel");
  expect(Object.fromEntries(await answerIn(page))).toMatchObject({ error: "access_denied", iss: server.url });

  await page.goto(client.link("crm", { code_challenge: "" }), { waitUntil: "commit" });
  await expect(page).toHaveURL(/\/callback\?error=invalid_request/);
});

test("nobody is sent to an unregistered address, or to a website unasked @wasm", async ({ signIn, server }) => {
  const [page, client] = [await signIn("member"), await PlainClient.register(server, "https://app.example/callback")];
  await page.goto(client.link("bc", { redirect_uri: "https://other.example/callback" }));
  await expect(page.getByText("an address that Sample editor has not registered")).toBeVisible();

  const faulty = await page.goto(client.link("bc", { response_type: "token" }));
  expect(faulty?.headers()).not.toHaveProperty("refresh");
  await expect(page.getByRole("link", { name: "Return to app.example" })).toHaveAttribute("href", /error=unsupported/);

  await page.goto(client.link("bc"));
  await expect(page.getByRole("definition").last()).toHaveText("app.example");
  await expect(page.getByText("a program on this device")).toHaveCount(0);
});

test("an editor's own scheme gets its code @wasm", async ({ signIn, server }) => {
  const redirect = "sample-editor://mcp/oauth/callback";
  const [page, client] = [await signIn("member"), await PlainClient.register(server, redirect)];
  const session = await page.context().newCDPSession(page);
  await session.send("Page.enable");
  const handedOver = new Promise<string>((resolve) =>
    session.on("Page.frameRequestedNavigation", ({ url }) => url.startsWith(redirect) && resolve(url)),
  );
  await page.goto(client.link("bc"));
  await press(page, "Authorize");
  const url = await handedOver;
  await expect(page.getByRole("link", { name: "Return to sample-editor://mcp" })).toHaveAttribute("href", url);
  expect(await currentAgent(server, "bc", await client.redeem(new URL(url).searchParams))).not.toBe(401);
});

test("/super is for staff, who can revoke its clients @wasm", async ({ signIn, server, callback }) => {
  const [page, client] = [await signIn("admin"), await PlainClient.register(server, callback)];
  await page.goto(client.link("super"));
  await expect(page.getByRole("alert")).toHaveText("This endpoint is for Plur-e staff only.");
  await expectAccessible(page);
  await press(page, "Use another account");
  await sendSignIn(page, server.demo.accounts.staff.email, server.demo.accounts.staff.password);
  const token = await client.redeem(await authorize(page));
  expect(await currentAgent(server, "super", token)).not.toBe(401);

  await page.goto("/platform/clients");
  await press(page, "Revoke");
  await press(page.getByRole("dialog"), "Revoke");
  await expect(page.getByRole("heading", { name: "No connected clients" })).toBeVisible();
  expect(await currentAgent(server, "super", token)).toBe(401);
});

test("a metadata document is kept while fresh, and counts only at its own address @wasm", async ({
  signIn,
  server,
  callback,
  publisher,
}) => {
  const page = await signIn("member");
  const open = (path: string) => page.goto(new PlainClient(server, publisher.url + path, callback).link("bc"));
  const describe = (path: string) => ({
    client_id: publisher.url + path,
    client_name: "Sample app",
    redirect_uris: ["http://127.0.0.1/callback"],
  });
  publisher.pages = { "/app": describe("/app"), "/moved": "/upload", "/upload": describe("/moved") };

  await open("/app");
  await open("/app");
  await expect(page.getByText(`Its name comes from ${new URL(publisher.url).host}.`)).toBeVisible();
  expect(publisher.fetches).toBe(1);
  for (const path of ["/moved", "/upload", "/missing"]) {
    await open(path);
    await expect(page.getByText("There is no valid, current description of this client")).toBeVisible();
  }
});
