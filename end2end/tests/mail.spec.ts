import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import { expectSpent, expectToast, PASSWORD, press, resetPassword } from "../support/people.ts";

test.use({ mailServer: true });

async function expectStatus(list: Page, address: string, status: string): Promise<void> {
  await expect(async () => {
    await list.reload();
    await expect(list.getByRole("row", { name: address })).toContainText(status, { timeout: 500 });
  }).toPass();
}

test("an invitation is mailed in the chosen language, and sent again", { tag: "@wasm" }, async ({
  signIn,
  mailbox,
  page,
}) => {
  const [admin, address] = [await signIn("admin"), "ana@contoso.example"];
  await admin.goto("/t/contoso/people/invite");
  await admin.getByLabel("Email", { exact: true }).fill(address);
  await admin.getByLabel("Name", { exact: true }).fill("Ana Peña");
  await admin.getByLabel("Español").check();
  await press(admin, "Send the invitation");
  await expectToast(admin, `The invitation to ${address} is on its way.`);
  const first = await mailbox.waitFor(address);
  expect(first.text).toContain("Alex Morgan te ha invitado a Contoso");
  await expectStatus(admin, address, "Sent");

  await press(admin.getByRole("row", { name: address }), "Send again");
  await expect.poll(async () => (await mailbox.waitFor(address)).links).not.toEqual(first.links);
  await expectSpent(page, first.links[0] ?? "");
  await page.goto((await mailbox.waitFor(address)).links[0] ?? "");
  await page.getByLabel("Choose a password").fill(PASSWORD);
  await press(page, "Create the account and join");
  await expectToast(page, "Welcome to Contoso.");
});

test("a refused mail shows as failed, and one that is put off is tried again", { tag: "@wasm" }, async ({
  signIn,
  mailbox,
  server,
}) => {
  const [admin, address] = [await signIn("admin"), "ana@contoso.example"];
  await mailbox.refuseWith(550);
  await admin.goto("/t/contoso/people/invite");
  await admin.getByLabel("Email", { exact: true }).fill(address);
  await press(admin, "Send the invitation");
  await expectToast(admin, `The invitation to ${address} is on its way.`);
  await expectStatus(admin, address, "Could not be sent");

  await mailbox.refuseWith(451);
  await press(admin.getByRole("row", { name: address }), "Send again");
  await expect.poll(() => server.output).toContain("the mail server is unavailable");
  await mailbox.refuseWith();
  expect((await mailbox.waitFor(address)).subject).toBe("Join Contoso on Plur-e Admin Center");
});

test("a forgotten password is reset through a mailed link", async ({ page, signIn, mailbox, server }) => {
  const [elsewhere, { email }] = [await signIn("member"), server.demo.accounts.member];
  for (const address of ["nobody@contoso.example", email]) {
    await page.goto("/reset");
    await page.getByLabel("Email").fill(address);
    await press(page, "Mail me a link");
    await expect(page.getByRole("heading", { name: "Check your mail" })).toBeVisible();
  }
  await expectAccessible(page);
  await resetPassword(page, (await mailbox.waitFor(email, /Reset/)).links[0] ?? "");
  await elsewhere.goto("/account");
  await expect(elsewhere).toHaveURL(/\/login/);
});

test("reviewers are told of a submission, and the author of the decision", { tag: "@wasm" }, async ({
  signIn,
  mailbox,
  server,
}) => {
  const [author, reviewer, { accounts }] = [await signIn("second_admin"), await signIn("reviewer"), server.demo];
  await author.goto("/t/contoso/studio");
  await author.getByRole("link", { name: "Collections" }).click();
  await press(author, "Submit for review");

  await mailbox.waitFor(accounts.admin.email, /Collections is waiting for review/);
  const submitted = await mailbox.waitFor(accounts.reviewer.email, /Collections is waiting for review/);
  await reviewer.goto(submitted.links[0] ?? "");
  await reviewer.getByLabel("Reason").fill("Three days is still too soon.");
  await press(reviewer, "Reject");

  const decided = await mailbox.waitFor(accounts.second_admin.email);
  expect(decided.subject).toBe("Robin Okafor rejected your draft of Collections");
  expect(decided.text).toContain("Three days is still too soon.");
  expect(decided.links).toEqual(submitted.links);
});
