import { defineConfig } from "@playwright/test";
import tests from "./playwright.config.ts";

export default defineConfig({
  ...tests,
  testDir: ".",
  testMatch: "screenshots.ts",
  use: { ...tests.use, viewport: { width: 1360, height: 820 } },
  projects: [{ name: "wasm" }],
});
