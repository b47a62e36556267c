// A real OpenID Connect provider on loopback: npm's oidc-provider, with a sign-in page of our own.

import { generateKeyPairSync, type KeyObject, sign } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { rootCertificates } from "node:tls";
import { expect, type Page } from "@playwright/test";
import Provider from "oidc-provider";
import { test as base } from "./oauth.ts";

export const CLIENT = { client_id: "plure", client_secret: "sample~secret/with+signs" };
export const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
const KEY = newKey();

export type IdentityProvider = {
  issuer: string;
  /** Whoever signs in is this subject, at contoso.example. */
  subject: string;
  groups: string[];
  hasUserInfo: boolean;
  /** Changes each ID token on its way out. */
  alter?: (token: string) => string;
};

/** The token with other claims, and a signature that fits them. */
export function resigned(token: string, claims: object, key: KeyObject = KEY): string {
  const [head, body = ""] = token.split(".");
  const changed = { ...JSON.parse(Buffer.from(body, "base64url").toString()), ...claims };
  const signed = `${head}.${Buffer.from(JSON.stringify(changed)).toString("base64url")}`;
  return `${signed}.${sign("sha256", Buffer.from(signed), key).toString("base64url")}`;
}

export const test = base.extend<{ provider: IdentityProvider }>({
  provider: async ({ server }, use) => {
    // The server's HTTP client cannot be made without a certificate to trust.
    writeFileSync(server.trustedCertificates, rootCertificates[0] ?? "");
    const listener = createServer().listen(0, "127.0.0.1");
    await once(listener, "listening");
    const issuer = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
    const state: IdentityProvider = { issuer, subject: "nadia", groups: [], hasUserInfo: true };
    const provider = new Provider(issuer, {
      clients: [{ ...CLIENT, redirect_uris: [`${server.url}/sso/contoso/callback`] }],
      jwks: { keys: [KEY.export({ format: "jwk" })] },
      claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
      cookies: { keys: ["sample"] },
      pkce: { required: () => true },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      // Its own pages load a font from the internet.
      features: { devInteractions: { enabled: false } },
      renderError: (context, error) => {
        context.body = error;
      },
      findAccount: (_, sub) => ({
        accountId: sub,
        claims: () => ({ sub, email: `${sub}@contoso.example`, email_verified: true, name: sub, groups: state.groups }),
      }),
    });
    provider.use(async (context, next) => {
      if (context.path === "/me" && !state.hasUserInfo) {
        context.status = 503;
      } else if (!context.path.startsWith("/interaction/")) {
        await next();
        const body = context.body as { id_token?: string } | undefined;
        if (body?.id_token && state.alter) body.id_token = state.alter(body.id_token);
      } else if (context.method === "GET") {
        context.body = '<!DOCTYPE html><form method="post"><button>Sign in at the provider</button></form>';
      } else {
        const grant = new provider.Grant({ accountId: state.subject, clientId: CLIENT.client_id });
        grant.addOIDCScope("openid email profile groups");
        const result = { login: { accountId: state.subject }, consent: { grantId: await grant.save() } };
        context.status = 303;
        context.redirect(await provider.interactionResult(context.req, context.res, result));
      }
    });
    listener.on("request", provider.callback());
    await use(state);
    listener.closeAllConnections();
    listener.close();
  },
});

/** As the administrator whose page this is, without the form. Anyone whom the provider signs in may join. */
export async function setProvider(admin: Page, url: string, { issuer }: IdentityProvider): Promise<void> {
  const client = { client_id: CLIENT.client_id, client_password: CLIENT.client_secret };
  const form = { do: "provider", issuer, ...client, groups_claim: "groups", admits_anyone: "yes" };
  expect((await admin.request.post("/t/contoso/sign-on", { form, headers: { Origin: url } })).status()).toBe(200);
}
