// What must hold on every page, whatever the test is about.

import { AxeBuilder } from "@axe-core/playwright";
import { type BrowserContext, expect, type Page, test } from "@playwright/test";

export function hasScripts(): boolean {
  return test.info().project.use.javaScriptEnabled !== false;
}

/** Waits for the islands to start. With scripts off there is nothing to wait for. */
export async function ready(page: Page): Promise<void> {
  if (hasScripts()) await expect(page.locator("html")).toHaveAttribute("data-ready");
}

/** Adds the context's console errors and uncaught exceptions to `errors`. */
export function collectErrors(context: BrowserContext, errors: string[]): void {
  context.on("weberror", (error) => errors.push(String(error.error())));
  context.on("console", (message) => {
    // Chromium logs a page that is answered with a refusal. A missing script, style or image is still an error.
    const isRefusal = /^Failed to load resource: the server responded with a status of 4\d\d/.test(message.text());
    const isPage = message.location().url.split("#")[0] === message.page()?.url().split("#")[0];
    // Our pages name their icon, so this is asked of a client's callback, which may have stopped listening.
    const isOthersIcon = message.location().url.endsWith("/favicon.ico");
    if (message.type() === "error" && !(isRefusal && isPage) && !isOthersIcon) {
      errors.push(`${message.text()} (${message.location().url})`);
    }
  });
}

export async function expectAccessible(page: Page): Promise<void> {
  await ready(page);
  const scan = () =>
    new AxeBuilder({ page })
      .setLegacyMode()
      .options({ resultTypes: ["violations"] })
      .analyze();
  const { violations } = await (hasScripts() ? scan() : withScriptsAllowed(page, scan));
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  expect(found, `axe-core violations on ${page.url()}`).toEqual([]);
}

/** axe needs timers. The page's own scripts were skipped when it was parsed, so they stay off. */
async function withScriptsAllowed<T>(page: Page, work: () => Promise<T>): Promise<T> {
  const session = await page.context().newCDPSession(page);
  const disable = (value: boolean) => session.send("Emulation.setScriptExecutionDisabled", { value });
  // A session ignores the value that it believes to be in force already.
  await disable(true);
  await disable(false);
  try {
    return await work();
  } finally {
    await disable(true);
  }
}
