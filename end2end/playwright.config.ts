import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";
import type { Options } from "./support/fixtures.ts";

const chromium = process.env.PLURE_CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

export default defineConfig<Options>({
  testDir: "tests",
  // Every test has a server and a database of its own.
  fullyParallel: true,
  workers: "100%",
  forbidOnly: true,
  timeout: 90_000,
  expect: { timeout: 10_000 },
  reporter: "list",
  use: {
    launchOptions: { executablePath: chromium, args: ["--disable-gpu", "--disable-quic"] },
    locale: "en-GB",
    timezoneId: "Europe/Madrid",
    viewport: { width: 1360, height: 900 },
    contextOptions: { reducedMotion: "reduce" },
    actionTimeout: 15_000,
    screenshot: "only-on-failure",
  },
  // A test runs in both projects unless its title or tags hold @wasm or @scripts-off.
  projects: [
    { name: "wasm", grepInvert: /@scripts-off/ },
    { name: "scripts-off", grepInvert: /@wasm/, use: { javaScriptEnabled: false } },
  ],
});
