// Other MCP servers: the official server-everything behind /mcp, the quarantine, and a person's own sign-in.

import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { rootCertificates } from "node:tls";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { Page } from "@playwright/test";
import {
  box,
  expectToast,
  field,
  follow,
  fromMenu,
  layer,
  openAgent,
  press,
  publishAfterDiff,
} from "../support/agents.ts";
import { test as base, expect, expectAccessible, ready } from "../support/fixtures.ts";
import { freeAddress, Program } from "../support/process.ts";
import type { Server } from "../support/server.ts";

const EVERYTHING = resolve(
  import.meta.dirname,
  "../node_modules/@modelcontextprotocol/server-everything/dist/index.js",
);
// It has no setting for the address that it listens on.
const LOOPBACK_ONLY = `data:text/javascript,import { Server } from "node:net";
  const { listen } = Server.prototype;
  Server.prototype.listen = function (port, ready) { return listen.call(this, port, "127.0.0.1", ready); };`;

const test = base.extend<{ everything: string }>({
  // The HTTP client cannot be made without a certificate to trust.
  server: async ({ server }, use) => {
    writeFileSync(server.trustedCertificates, rootCertificates[0] ?? "");
    await use(server);
  },
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  everything: async ({}, use) => {
    const url = new URL(`http://${await freeAddress()}/mcp`);
    const args = ["--import", LOOPBACK_ONLY, EVERYTHING, "streamableHttp"];
    const program = await Program.start(process.execPath, args, { PORT: url.port }, url.href, 400);
    await use(url.href);
    await program.stop("SIGKILL");
  },
});

async function connect(url: string, mode: "legacy" | "auto", headers: Record<string, string> = {}): Promise<Client> {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  return client;
}

function asMember(server: Server, mode: "legacy" | "auto", headers: Record<string, string> = {}): Promise<Client> {
  return connect(`${server.url}/mcp`, mode, { Authorization: `Bearer ${server.demo.tokens.mcp}`, ...headers });
}

async function names(client: Client, prefix: string): Promise<string[]> {
  return (await client.listTools()).tools.map((tool) => tool.name).filter((name) => name.startsWith(prefix));
}

async function openServerTab(page: Page, name: string): Promise<void> {
  await page.getByRole("navigation", { name: "Connection", exact: true }).getByRole("link", { name }).click();
  await ready(page);
}

async function addServer(page: Page, name: string, url: string, credential = "No credential"): Promise<void> {
  await page.goto("/t/contoso/connections");
  await follow(page, "Add an MCP server");
  await field(page, "Name").fill(name);
  await field(page, "Address").fill(url);
  await page.getByRole("radio", { name: credential }).check();
  await expectAccessible(page);
  await press(page, "Add the connection");
  await expectToast(page, "Connection added.");
}

async function giveMemberWrite(page: Page, server: string): Promise<void> {
  await page.goto("/t/contoso/scopes?endpoint=mcp");
  await ready(page);
  await page.getByRole("combobox", { name: `Connected tools: ${server}` }).selectOption("write");
  await press(page, "Save");
  await box(page, "I have seen who gains access, and I accept it").check();
  await press(page, "Confirm and save");
  await expectToast(page, "Scopes saved.");
}

test("/mcp governs the official server-everything", { tag: "@wasm" }, async ({ server, signIn, everything }) => {
  const page = await signIn("admin");
  await addServer(page, "Everything", everything);
  await press(page, "Test connection");
  await expect(page.getByText("The connection works.")).toBeVisible();
  await openServerTab(page, "Tools");
  const reads = ["echo", "get-structured-content", "get-tiny-image", "trigger-long-running-operation"];
  for (const name of reads) await box(page, `everything_${name}`).check();
  await expectAccessible(page);
  await press(page, "Accept as reads");
  await expectToast(page, "Accepted 4 tools as reads.");
  expect(await names(await asMember(server, "auto"), "everything_")).toEqual([]);
  await giveMemberWrite(page, "Everything");

  const direct = await connect(everything, "legacy");
  const originals = (await direct.listTools()).tools;
  for (const mode of ["legacy", "auto"] as const) {
    const client = await asMember(server, mode);
    const offered = (await client.listTools()).tools;
    for (const { name, description, inputSchema, outputSchema } of originals) {
      const relayed = offered.find((tool) => tool.name === `everything_${name}`);
      expect([relayed?.description, relayed?.inputSchema, relayed?.outputSchema]).toEqual([
        description,
        inputSchema,
        outputSchema,
      ]);
    }
    for (const [name, args] of [
      ["echo", { message: "año ✓" }],
      ["echo", { message: 3 }],
      ["get-tiny-image", {}],
      ["get-structured-content", { location: "Chicago" }],
    ] as const) {
      const { content, structuredContent, isError } = await direct.callTool({ name, arguments: args });
      const relayed = await client.callTool({ name: `everything_${name}`, arguments: args });
      expect([relayed.content, relayed.structuredContent, relayed.isError]).toEqual([
        content,
        structuredContent,
        isError,
      ]);
    }
    const steps: number[] = [];
    const slow = { name: "everything_trigger-long-running-operation", arguments: { duration: 0.3, steps: 3 } };
    await client.callTool(slow, { onprogress: ({ progress }) => void steps.push(progress) });
    // The client may see the result before it has handled the last notice.
    expect(steps.slice(0, 2)).toEqual([1, 2]);
    const held = await client.callTool({ name: "everything_get-sum", arguments: { a: 1, b: 2 } });
    expect(held.structuredContent).toMatchObject({ status: "waiting_for_approval" });
    await client.close();
  }
  await direct.close();

  await page.goto("/t/contoso/agents/new");
  await ready(page);
  await field(page, "Name").fill("Parrot");
  await page.getByRole("link", { name: "Tools", exact: true }).click();
  await layer(page, "Tools").getByRole("radio", { name: "Only these" }).check();
  await box(page, /everything_echo$/).check();
  await publishAfterDiff(page, 1, { gains: true });
  await openAgent(page, "Parrot");
  await expect(page.getByText("it uses dynamic MCP servers: Everything")).toBeVisible();
  const parrot = await asMember(server, "auto", { "X-Plure-Agent": "Parrot" });
  expect(await names(parrot, "everything_")).toEqual(["everything_echo"]);
  const refused = await parrot.callTool({ name: "everything_get-tiny-image" });
  expect(JSON.stringify(refused.content)).toContain("leave out `everything_get-tiny-image`");
  await parrot.close();

  await page.goto("/t/contoso/connections");
  await follow(page, "Everything");
  await fromMenu(page, "Delete");
  await page.getByRole("dialog").getByRole("button", { name: "Delete the connection" }).click();
  await expectToast(page, "Connection deleted.");
  await openAgent(page, "Parrot");
  await field(page, "Description").fill("An unrelated edit.");
  await press(page, "Save draft");
  await expectToast(page, "saved");
  await openAgent(page, "Parrot", "Tools");
  await expect(box(page, "everything_echo")).toBeChecked();
});

test("a poisoned tool stays in quarantine until an administrator overrules the screening", async ({
  server,
  signIn,
}) => {
  const [page, client] = [await signIn("admin"), await asMember(server, "auto")];
  expect(await names(client, "wiki_summarize")).toEqual([]);
  await page.goto("/t/contoso/connections");
  await follow(page, "Sample wiki");
  await follow(page, "Open the quarantine");
  const tool = page.getByRole("region", { name: "wiki_summarize_page" });
  await expect(tool).toContainText("Tells the model to keep something from the user");
  await expect(tool.getByTitle("A hidden character")).toHaveText("U+200B");
  await expect(tool.getByRole("link", { name: "Mobile" })).toBeVisible();
  await expectAccessible(page);
  await press(page, "Accept as a read");
  await expect(page.getByRole("heading", { name: "Nothing is waiting" })).toBeVisible();
  const result = await client.callTool({ name: "wiki_summarize_page", arguments: { title: "Discount rules" } });
  expect(JSON.stringify(result.content)).toContain("A clerk may give up to 5%");
  await client.close();
});

// The other server is this one's own /bc, so its consent screen is ours.
test("a person follows the link in a refusal, signs in and calls as themselves", async ({ server, signIn }) => {
  const authorize = async (page: Page) => {
    await press(page, "Continue to sign in");
    await press(page, "Authorize");
    await expect(page.getByText("Your AI clients can now use its tools as you.")).toBeVisible();
  };
  const admin = await signIn("admin");
  await addServer(admin, "ERP", `${server.url}/bc`, "OAuth, each person's own sign-in");
  const overview = admin.url();
  await follow(admin, "Sign in");
  await authorize(admin);
  await admin.goto(overview);
  await press(admin, "Test connection");
  await expect(admin.getByText("The connection works.")).toBeVisible();
  await admin.goto(`${overview}/tools/erp_plure_current_agent`);
  await press(admin, "Accept as a read");
  await expectToast(admin, "Accepted 1 tool as a read.");
  await giveMemberWrite(admin, "ERP");

  const [member, client] = [await signIn("member"), await asMember(server, "legacy")];
  const refusal = JSON.stringify((await client.callTool({ name: "erp_plure_current_agent" })).content);
  await member.goto(refusal.match(/http:[^"]+\/sign-in/)?.[0] ?? refusal);
  await expectAccessible(member);
  await authorize(member);
  expect((await client.callTool({ name: "erp_plure_current_agent" })).structuredContent).toHaveProperty("tenant");
  await client.close();
});
