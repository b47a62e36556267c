// A real Mailpit for one test. Every demo has the same addresses, so tests could not share one.

import { join } from "node:path";
import { expect } from "@playwright/test";
import { freeAddress, Program } from "./process.ts";

export type Mail = { subject: string; text: string; html: string; links: string[] };
type Listed = { ID: string; Subject: string; To: { Address: string }[] };

export class Mailbox {
  private constructor(
    readonly smtpUrl: string,
    private readonly api: string,
    private readonly program: Program,
  ) {}

  static async start(folder: string): Promise<Mailbox> {
    const [smtp, web] = await Promise.all([freeAddress(), freeAddress()]);
    const args = ["--smtp", smtp, "--listen", web, "--database", join(folder, "mailpit.db"), "--enable-chaos"];
    const offline = ["--disable-version-check", "--smtp-disable-rdns"];
    const env = { PATH: process.env.PATH };
    const program = await Program.start("mailpit", [...args, ...offline], env, `http://${web}/readyz`);
    return new Mailbox(`smtp://${smtp}`, `http://${web}/api/v1`, program);
  }

  /** Waits for a message to `address` whose subject matches, and returns the newest. */
  async waitFor(address: string, subject = /./): Promise<Mail> {
    const find = async () => {
      const { messages } = await this.get<{ messages: Listed[] }>("messages");
      return messages.find((each) => each.To.some((to) => to.Address === address) && subject.test(each.Subject));
    };
    await expect.poll(find, { message: `mail to ${address} about ${subject}`, timeout: 20_000 }).toBeTruthy();
    const mail = await this.get<{ Subject: string; Text: string; HTML: string }>(`message/${(await find())?.ID}`);
    return { subject: mail.Subject, text: mail.Text, html: mail.HTML, links: mail.Text.match(/https?:\/\/\S+/g) ?? [] };
  }

  /** Has every recipient answered with this SMTP code, or taken again if there is none. */
  async refuseWith(code?: number): Promise<void> {
    const body = JSON.stringify(code ? { Recipient: { ErrorCode: code, Probability: 100 } } : {});
    await expect(fetch(`${this.api}/chaos`, { method: "PUT", body })).resolves.toHaveProperty("ok", true);
  }

  private async get<T>(path: string): Promise<T> {
    return (await fetch(`${this.api}/${path}`)).json() as Promise<T>;
  }

  stop(): Promise<void> {
    return this.program.stop("SIGKILL");
  }
}
