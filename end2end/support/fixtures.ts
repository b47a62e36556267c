// Specs import `test` and `expect` from here.
//
// Each test gets its own server with a fresh copy of the demo. It fails on any console error, on any error in the
// server's log, and on any axe-core violation in the pages that it leaves open. Call `expectAccessible` for others.

import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type BrowserContext, type BrowserContextOptions, test as base, expect, type Page } from "@playwright/test";
import { collectErrors, expectAccessible } from "./checks.ts";
import { Mailbox } from "./mailbox.ts";
import { type Command, type Login, Server, type Who } from "./server.ts";

export { expectAccessible, hasScripts, ready } from "./checks.ts";
export { expect };

/** Set these with `test.use`. */
export type Options = {
  /** `serve` starts from an empty folder. */
  command: Command;
  /** Whether the server has somewhere to send mail. */
  mailServer: boolean;
};

type Fixtures = {
  server: Server;
  /** Needs `mailServer: true`. */
  mailbox: Mailbox;
  /** A page in a browser of its own, with nobody signed in. */
  openBrowser: (options?: BrowserContextOptions) => Promise<Page>;
  /** A blank page in a browser of its own, signed in as a demo account or with the given login. */
  signIn: (who: Who | Login, options?: BrowserContextOptions) => Promise<Page>;
  scratch: string;
  optionalMailbox: Mailbox | undefined;
};

async function withFolder(use: (folder: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "plure-end2end-"));
  try {
    await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export const test = base.extend<Options & Fixtures, { demoFolder: string }>({
  command: ["demo", { option: true }],
  mailServer: [false, { option: true }],

  // Copying a filled folder is much quicker than filling one.
  demoFolder: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      await withFolder(async (folder) => {
        await (await Server.start("demo", folder)).stop();
        await use(folder);
      });
    },
    { scope: "worker" },
  ],

  // biome-ignore lint/correctness/noEmptyPattern: as above.
  scratch: ({}, use) => withFolder(use),

  optionalMailbox: async ({ mailServer, scratch }, use) => {
    const mailbox = mailServer ? await Mailbox.start(scratch) : undefined;
    await use(mailbox);
    await mailbox?.stop();
  },

  mailbox: async ({ optionalMailbox }, use) => {
    if (!optionalMailbox) throw new Error("This test needs test.use({ mailServer: true }).");
    await use(optionalMailbox);
  },

  server: async ({ command, demoFolder, scratch, optionalMailbox }, use) => {
    const folder = join(scratch, "data");
    if (command === "demo") cpSync(demoFolder, folder, { recursive: true });
    const server = await Server.start(command, folder, optionalMailbox?.smtpUrl);
    await use(server);
    await server.stop("SIGKILL");
    expect(server.output.split("\n").filter((line) => /\bERROR\b|panicked/.test(line))).toEqual([]);
  },

  openBrowser: async ({ browser, server }, use, testInfo) => {
    const [contexts, errors]: [BrowserContext[], string[]] = [[], []];
    await use(async (options) => {
      const context = await browser.newContext({ baseURL: server.url, ...options });
      contexts.push(context);
      collectErrors(context, errors);
      return context.newPage();
    });
    try {
      if (testInfo.status !== "passed") return;
      const pages = contexts.flatMap((context) => context.pages());
      for (const page of pages.filter((page) => page.url().startsWith(server.url))) await expectAccessible(page);
      expect(errors, "console errors").toEqual([]);
    } finally {
      await Promise.all(contexts.map((context) => context.close()));
    }
  },

  page: async ({ openBrowser }, use) => use(await openBrowser()),

  signIn: async ({ openBrowser, server }, use) => {
    await use(async (who, options) => {
      const page = await openBrowser(options);
      const form = { do: "sign_in", ...(typeof who === "string" ? server.demo.accounts[who] : who) };
      const answer = await page.request.post("/login", { form, headers: { Origin: server.url }, maxRedirects: 0 });
      expect(answer.status(), `signing in as ${form.email}`).toBe(303);
      return page;
    });
  },
});
