import type { Page } from "@playwright/test";
import { expect, expectAccessible } from "../support/fixtures.ts";
import { CLIENT, newKey, resigned, setProvider, test } from "../support/identity-provider.ts";
import { authorize, currentAgent, PlainClient } from "../support/oauth.ts";
import { expectToast, press, sendSignIn } from "../support/people.ts";
import { sendCode, setUpSecondFactor } from "../support/second-factor.ts";

/** Goes to the provider and back, as far as the callback's address. */
async function trip(page: Page): Promise<string> {
  const web = page.request;
  await page.context().clearCookies();
  const onward = (await web.get("/sso/contoso")).headers().refresh?.replace("0; url=", "") ?? "";
  const signedIn = await web.post((await web.get(onward)).url(), { maxRedirects: 0 });
  return (await web.get(signedIn.headers().location ?? "", { maxRedirects: 0 })).headers().location ?? "";
}

async function expectRefused(page: Page, url: string, words: string): Promise<void> {
  const answer = await page.request.get(url);
  expect([answer.status(), await answer.text()]).toEqual([403, expect.stringContaining(words)]);
}

test("a provider is set up, tried and required, and a newcomer reaches consent through it", async ({
  signIn,
  page,
  server,
  provider,
  callback,
}) => {
  const admin = await signIn("admin");
  await admin.goto("/t/contoso/sign-on/groups");
  await admin.getByRole("combobox", { name: "Group" }).fill("sales-team");
  await admin.getByRole("combobox", { name: "Role" }).selectOption("Sales clerk");
  await press(admin, "Map the group");
  await expectAccessible(admin);
  await admin.getByRole("link", { name: "Signing in" }).click();
  await admin.getByLabel("Issuer").fill(provider.issuer);
  await admin.getByLabel("Client ID").fill(CLIENT.client_id);
  await admin.getByLabel("Client secret").fill(CLIENT.client_secret);
  await admin.getByLabel("Let anyone whom the provider signs in").check();
  await press(admin, "Save the provider");
  await expect(admin.getByLabel("Require single sign-on")).toBeDisabled();

  provider.subject = "alex";
  await admin.getByRole("link", { name: "Try it" }).click();
  await admin.getByRole("link", { name: /^Continue to 127/ }).click();
  await press(admin, "Sign in at the provider");
  await admin.getByLabel("Require single sign-on").check();
  await press(admin, "Save the rules");
  await expectToast(admin, "Rules saved.");

  Object.assign(provider, { subject: "nadia", groups: ["sales-team"] });
  const client = await PlainClient.register(server, callback);
  await page.goto(client.link("bc"));
  await page.getByRole("link", { name: "Use single sign-on" }).click();
  await page.getByLabel("Your company's short name").fill("Contoso");
  await press(page, "Continue");
  await press(page, "Sign in at the provider");
  const token = await client.redeem(await authorize(page, "Order desk"));
  expect(await currentAgent(server, "bc", token)).toContain("Order desk");
  await page.goto("/account");
  await expect(page.getByText("identity provider manages this account")).toBeVisible();
  await admin.goto("/t/contoso/people?q=nadia");
  await expect(admin.getByRole("row", { name: /nadia/ })).toContainText("Sales clerk");

  const member = await signIn("member");
  await member.goto(client.link("bc"));
  await expect(member.getByRole("heading", { name: "Sign in to Contoso" })).toBeVisible();
});

test("a token of another issuer, audience or key, an old one and a replay are refused @wasm", async ({
  signIn,
  page,
  server,
  provider,
}) => {
  await setProvider(await signIn("admin"), server.url, provider);
  const web = page.request;
  let earlier = "";
  provider.alter = (token) => (earlier = resigned(token, {}));
  const used = await trip(page);
  expect((await web.get(used)).url()).toBe(`${server.url}/t/contoso`);
  await expectRefused(page, used, "was used already");
  await expectRefused(page, (await trip(page)).replace(/iss=[^&]+/, "iss=other"), "another issuer");

  const faults: [(token: string) => string, string][] = [
    [(token) => resigned(token, { iss: "https://other.example" }), "Invalid issuer"],
    [(token) => resigned(token, { aud: "another-client" }), "Invalid audiences"],
    [(token) => resigned(token, { exp: 1_000_000_000 }), "Expired"],
    [(token) => resigned(token, {}, newKey()), "Signature verification failed"],
    [() => earlier, "nonce"],
  ];
  for (const [alter, words] of faults) {
    provider.alter = alter;
    await expectRefused(page, await trip(page), words);
    expect((await web.get("/t/contoso")).url()).toContain("/login");
  }
});

test("groups that cannot be read do not count as none @wasm", async ({ signIn, page, server, provider }) => {
  const admin = await signIn("admin");
  await setProvider(admin, server.url, provider);
  await admin.goto("/t/contoso/sign-on/groups");
  await admin.getByRole("combobox", { name: "Group" }).fill("sales-team");
  await press(admin, "Map the group");
  const email = "nadia@contoso.example";
  Object.assign(provider, { hasUserInfo: false, alter: (token: string) => resigned(token, { email }) });
  await expectRefused(page, await trip(page), "Your groups could not be read");
  provider.alter = (token) => resigned(token, { email, _claim_names: { groups: "src1" } });
  await expectRefused(page, await trip(page), "too many for the token");
});

test("a tenant requires a second factor, and a recovery code stands in for the app @wasm", async ({
  signIn,
  page,
  server,
}) => {
  const [admin, login] = [await signIn("admin"), server.demo.accounts.admin];
  await admin.goto("/t/contoso/sign-on");
  await admin.getByLabel("Require a second factor").check();
  await press(admin, "Save the rules");
  await expect(admin.getByText("Contoso requires a second factor.")).toBeVisible();
  const { recovery } = await setUpSecondFactor(admin, login.password);
  await admin.getByRole("link", { name: "Provisioning" }).click();
  await press(admin, "Create the token");
  const headers = { Authorization: `Bearer ${await admin.getByLabel("Secret token").inputValue()}` };
  const users = `${await admin.getByLabel("Tenant URL").inputValue()}/Users`;
  expect((await fetch(users, { method: "POST", headers, body: '{"userName": "a@contoso.example"}' })).status).toBe(201);

  await page.goto("/account/second-factor");
  await sendSignIn(page, login.email, login.password);
  await sendCode(page, "000000");
  await expect(page.getByLabel("Code", { exact: true })).toHaveAccessibleDescription(/This code is wrong/);
  await expectAccessible(page);
  await sendCode(page, recovery[0] ?? "");
  await expect(page.getByText("You have 9 recovery codes left.")).toBeVisible();

  server.run("reset-second-factor", login.email);
  await page.reload();
  await expect(page).toHaveURL(/\/login/);
});
