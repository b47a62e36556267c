// The whole flow as the official clients and the conformance suite run it, with consent in Chromium.

import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import {
  Client,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { expect } from "../support/fixtures.ts";
import { authorize, PlainClient, test } from "../support/oauth.ts";
import { press, sendSignIn } from "../support/people.ts";
import { freeAddress } from "../support/process.ts";

const here = (path: string) => resolve(import.meta.dirname, "..", path);

/** What an app keeps between the steps of the flow. */
class App implements OAuthClientProvider {
  link?: URL;
  saved?: StoredOAuthTokens;
  private registration?: StoredOAuthClientInformation;
  private discovered?: OAuthDiscoveryState;
  private verifier = "";

  constructor(
    readonly redirectUrl: string,
    readonly clientMetadataUrl?: string,
  ) {}

  get clientMetadata() {
    return { client_name: "Sample app", redirect_uris: [this.redirectUrl] };
  }
  clientInformation = () => this.registration;
  saveClientInformation = (registration: StoredOAuthClientInformation) => void Object.assign(this, { registration });
  tokens = () => this.saved;
  saveTokens = (saved: StoredOAuthTokens) => void Object.assign(this, { saved });
  codeVerifier = () => this.verifier;
  saveCodeVerifier = (verifier: string) => void Object.assign(this, { verifier });
  discoveryState = () => this.discovered;
  saveDiscoveryState = (discovered: OAuthDiscoveryState) => void Object.assign(this, { discovered });
  redirectToAuthorization = (link: URL) => void Object.assign(this, { link });
  invalidateCredentials = () => void Object.assign(this, { saved: undefined });
}

for (const [version, registration] of [
  ["2025-11-25", "dynamic registration"],
  ["2026-07-28", "a metadata document"],
] as const) {
  test(`the npm client connects by ${registration} in ${version}, refreshes, and is cut off @wasm`, async ({
    page,
    server,
    callback,
    publisher,
  }) => {
    const document = registration === "a metadata document" ? `${publisher.url}/app.json` : undefined;
    const app = new App(callback, document);
    publisher.pages["/app.json"] = { ...app.clientMetadata, client_id: document };
    const options = version === "2026-07-28" ? { versionNegotiation: { mode: { pin: version } } } : {};
    const newClient = () => new Client({ name: "sample", version: "1" }, options);
    const newTransport = () => new StreamableHTTPClientTransport(new URL(`${server.url}/bc`), { authProvider: app });

    const first = newTransport();
    await expect(newClient().connect(first)).rejects.toThrow(UnauthorizedError);
    await page.goto(String(app.link));
    await sendSignIn(page, server.demo.accounts.member.email, server.demo.accounts.member.password);
    await first.finishAuth(await authorize(page, "WMS"));
    expect(publisher.fetches).toBe(document ? 1 : 0);

    const client = newClient();
    await client.connect(newTransport());
    expect(client.getNegotiatedProtocolVersion()).toBe(version);
    const current = async () => JSON.stringify(await client.callTool({ name: "plure_current_agent" }));
    expect(await current()).toContain("WMS");
    expect(await client.callTool({ name: "select_agent", arguments: { name: "Sales" } })).toHaveProperty(
      "isError",
      true,
    );

    const before = app.saved as StoredOAuthTokens;
    app.saved = { ...before, access_token: "expired" };
    for (const answer of await Promise.all([current(), current()])) expect(answer).toContain("WMS");
    expect(app.saved.refresh_token).not.toBe(before.refresh_token);

    await page.goto("/t/contoso/clients");
    await press(page.getByRole("row", { name: /Sample app/ }), "Revoke");
    await press(page.getByRole("dialog"), "Revoke");
    await expect(page.getByRole("row", { name: /Sample app/ })).toHaveCount(0);
    await expect(current()).rejects.toThrow(UnauthorizedError);
    await client.close();
  });
}

/** Starts a program that prints an address to open in a browser, and then waits for the callback. */
async function startAsking(file: string, args: string[], pattern: RegExp, cwd: string) {
  const ended = promisify(execFile)(file, args, { cwd, timeout: 60_000 });
  const link = await new Promise<string>((found, failed) => {
    ended.then(({ stdout }) => failed(new Error(`no address in:\n${stdout}`)), failed);
    ended.child.stdout?.on("data", (text) => String(text).match(pattern)?.slice(0, 1).forEach(found));
  });
  return { link, printed: async () => (await ended).stdout };
}

for (const [mode, version] of Object.entries({ legacy: "2025-11-25", auto: "2026-07-28" })) {
  test(`the PyPI client connects in ${version} @wasm`, async ({ signIn, server, scratch }) => {
    const args = [here("python/authorize.py"), `${server.url}/crm`, mode];
    const client = await startAsking(process.env.PLURE_PYTHON ?? "python3", args, /^http:\S+/m, scratch);
    const page = await signIn("member");
    await page.goto(client.link);
    await expect(page.getByRole("heading", { name: "Connect Sample Python client?" })).toBeVisible();
    await authorize(page, "Customer care");
    const report = (await client.printed()).trim().split("\n").at(-1);
    expect(report).toContain(version);
    expect(report).toContain("Customer care");
  });
}

test("the conformance suite passes the authorization server @wasm", async ({ signIn, server, scratch }) => {
  const { id } = await PlainClient.register(server, "http://127.0.0.1/callback");
  const port = new URL(`http://${await freeAddress()}`).port;
  const args = ["authorization", "--url", server.url, "--client-id", id, "--resource", `${server.url}/bc`, "-p", port];
  const suite = await startAsking(here("node_modules/.bin/conformance"), args, /^http:\S+authorize\S+/m, scratch);
  const page = await signIn("member");
  await page.goto(suite.link);
  await authorize(page);
  const printed = await suite.printed();
  expect(printed).toMatch(/authorization-server-metadata-endpoint: [1-9]\d* passed, 0 failed/);
  expect(printed).toMatch(/authorization-code-grant: 1 passed, 0 failed/);
});

test("a page on another origin can find the server and register with it @wasm", async ({ page, server, callback }) => {
  await page.goto(callback);
  const registered = await page.evaluate(async (url) => {
    const discovery = { headers: { "MCP-Protocol-Version": "2025-11-25" } };
    const metadata = await fetch(`${url}/.well-known/oauth-authorization-server`, discovery);
    const { registration_endpoint } = (await metadata.json()) as { registration_endpoint: string };
    const body = JSON.stringify({ redirect_uris: ["https://app.example/callback"] });
    const headers = { "Content-Type": "application/json" };
    return (await fetch(registration_endpoint, { method: "POST", headers, body })).json();
  }, server.url);
  expect(registered).toHaveProperty("client_id");

  const asked = { "Access-Control-Request-Headers": "authorization,x-plure-agent", Origin: new URL(callback).origin };
  const preflight = await fetch(`${server.url}/bc`, { method: "OPTIONS", headers: asked });
  expect(preflight.headers.get("access-control-allow-headers")).toBe("authorization,x-plure-agent");
  const challenge = await fetch(`${server.url}/bc`, { method: "POST", headers: { Origin: server.url } });
  expect(challenge.headers.get("access-control-expose-headers")).toContain("www-authenticate");
});
