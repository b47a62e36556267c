// An authenticator app (RFC 6238), and the steps that use one.

import { createHmac } from "node:crypto";
import { expect, type Page } from "@playwright/test";
import { press } from "./people.ts";

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/** No code works twice, so a second use within the half minute takes the one `ahead`. */
export function codeFor(key: string, ahead = 0): string {
  const number = [...key].reduce((sum, letter) => sum * 32n + BigInt(BASE32.indexOf(letter)), 0n);
  const step = Buffer.alloc(8);
  step.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000) + ahead));
  const mac = createHmac("sha1", Buffer.from(number.toString(16).padStart(40, "0"), "hex"))
    .update(step)
    .digest();
  return String((mac.readUInt32BE(mac.readUInt8(19) & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}

/** On the page that offers one. It ends where the person was going. */
export async function setUpSecondFactor(page: Page, password: string): Promise<{ key: string; recovery: string[] }> {
  const key = await page.getByLabel("Key", { exact: true }).inputValue();
  await page.getByLabel("Code from the app").fill(codeFor(key));
  await page.getByLabel("Current password").fill(password);
  await press(page, "Turn it on");
  const codes = page.getByRole("list", { name: "Recovery codes" }).getByRole("listitem");
  await expect(codes).toHaveCount(10);
  const recovery = await codes.allTextContents();
  await page.getByRole("link", { name: "I have saved them" }).click();
  return { key, recovery };
}

export async function sendCode(page: Page, code: string): Promise<void> {
  await page.getByLabel("Code", { exact: true }).fill(code);
  await press(page, "Sign in");
}
