// The client's side of OAuth: where the browser comes back to, and what an app publishes and remembers.

import { execFileSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type Server as Listener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { test as base, expect } from "./fixtures.ts";
import { press } from "./people.ts";
import type { Server } from "./server.ts";

async function listening(listener: Listener, use: (address: string) => Promise<void>): Promise<void> {
  await once(listener.listen(0, "127.0.0.1"), "listening");
  await use(`127.0.0.1:${(listener.address() as AddressInfo).port}`);
  listener.closeAllConnections();
  listener.close();
}

/** An https site of the client's maker. Set what it answers at each path: a document, or a path to redirect to. */
type Publisher = { url: string; pages: Record<string, object | string>; fetches: number };

export const test = base.extend<{ callback: string; publisher: Publisher }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  callback: ({}, use) =>
    listening(
      createServer((_, response) => response.end("Back in the client")),
      (address) => use(`http://${address}/callback`),
    ),

  publisher: async ({ server }, use) => {
    const key = join(server.folder, "publisher.key");
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=publisher";
    const extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    const files = ["-keyout", key, "-out", server.trustedCertificates];
    execFileSync("openssl", [...`${request} ${extensions}`.split(" "), ...files], { stdio: "pipe" });

    const publisher: Publisher = { url: "", pages: {}, fetches: 0 };
    const identity = { key: readFileSync(key), cert: readFileSync(server.trustedCertificates) };
    const site = createTlsServer(identity, (request, response) => {
      const page = publisher.pages[request.url ?? ""];
      publisher.fetches += 1;
      if (typeof page === "string") response.writeHead(302, { Location: page }).end();
      else response.writeHead(page ? 200 : 404, { "Cache-Control": "max-age=600" }).end(JSON.stringify(page));
    });
    await listening(site, (address) => use(Object.assign(publisher, { url: `https://${address}` })));
  },
});

/** A client that speaks OAuth by hand, so that a test can bend any part of it. */
export class PlainClient {
  private readonly verifier = randomBytes(32).toString("base64url");

  constructor(
    private readonly server: Server,
    readonly id: string,
    private readonly redirect: string,
  ) {}

  static async register(server: Server, redirect: string, name = "Sample editor"): Promise<PlainClient> {
    const body = JSON.stringify({ client_name: name, redirect_uris: [redirect], token_endpoint_auth_method: "none" });
    const answer = await fetch(`${server.url}/oauth/register`, { method: "POST", body });
    return new PlainClient(server, ((await answer.json()) as { client_id: string }).client_id, redirect);
  }

  link(endpoint: string, changes: Record<string, string> = {}): string {
    return `/oauth/authorize?${new URLSearchParams({
      response_type: "code",
      client_id: this.id,
      redirect_uri: this.redirect,
      code_challenge: createHash("sha256").update(this.verifier).digest("base64url"),
      code_challenge_method: "S256",
      resource: `${this.server.url}/${endpoint}`,
      state: "sample state",
      ...changes,
    })}`;
  }

  /** The access token. */
  async redeem(answer: URLSearchParams, secret = ""): Promise<string> {
    const form = { grant_type: "authorization_code", code: answer.get("code") ?? "", code_verifier: this.verifier };
    const body = new URLSearchParams({ ...form, client_id: this.id, client_secret: secret });
    const reply = await fetch(`${this.server.url}/oauth/token`, { method: "POST", body });
    expect(reply.status).toBe(200);
    return ((await reply.json()) as { access_token: string }).access_token;
  }
}

/** What the browser has brought back to the client. */
export async function answerIn(page: Page): Promise<URLSearchParams> {
  await page.waitForURL((url) => url.pathname.endsWith("/callback"));
  return new URL(page.url()).searchParams;
}

/** Agrees on the consent screen that `page` shows. */
export async function authorize(page: Page, agent = "None"): Promise<URLSearchParams> {
  await page.getByRole("combobox", { name: "AI agent" }).selectOption({ label: agent });
  await press(page, "Authorize");
  return answerIn(page);
}

/** What `plure_current_agent` answers to the token's bearer, or else the HTTP status. */
export async function currentAgent(server: Server, endpoint: string, token: string): Promise<string | number> {
  const answer = await fetch(`${server.url}/${endpoint}`, {
    method: "POST",
    headers: {
      Authorization: `Bearer ${token}`,
      Accept: "application/json, text/event-stream",
      "Content-Type": "application/json",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "plure_current_agent" } }),
  });
  return answer.ok ? answer.text() : answer.status;
}
