// A downloaded Copilot package, and Microsoft's published schemas for its manifests.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Page } from "@playwright/test";
import { Ajv } from "ajv";
import formats from "ajv-formats";
import { press } from "./agents.ts";

/** They are in `microsoft/json-schemas`, and not in this repository. */
export const SCHEMAS = resolve(
  import.meta.dirname,
  "../..",
  process.env.PLURE_COPILOT_SCHEMAS ?? "../shared/data/copilot",
);
export const SCHEMA_OF = {
  "manifest.json": "app-manifest-v1.30.schema.json",
  "declarativeAgent.json": "declarative-agent-v1.8.schema.json",
  "plugin.json": "plugin-v2.4.schema.json",
};
export const hasSchemas = Object.values(SCHEMA_OF).every((name) => existsSync(join(SCHEMAS, name)));

/** The schemas declare draft 4 but use `const`, `propertyNames` and `if`, so they are read as draft 7. */
export function faults(schemaFile: string, document: unknown): string[] {
  const { $schema: _, id: __, ...schema } = JSON.parse(readFileSync(join(SCHEMAS, schemaFile), "utf8").trim());
  const ajv = new Ajv({ strict: false, allErrors: true, validateSchema: false, unicodeRegExp: false });
  formats.default(ajv);
  const validate = ajv.compile(schema);
  return validate(document) ? [] : (validate.errors ?? []).map((error) => `${error.instancePath} ${error.message}`);
}

export class Package {
  private constructor(readonly folder: string) {}

  /** From the package's page, once it has its client. */
  static async download(page: Page, tools: "Pinned" | "Dynamic", scratch: string): Promise<Package> {
    await page.getByLabel("OAuth client registration ID").fill("c2FtcGxlIHJlZ2lzdHJhdGlvbg==");
    await page.getByRole("radio", { name: `${tools} tools` }).check();
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
    const folder = mkdtempSync(join(scratch, "package-"));
    execFileSync("python3", ["-m", "zipfile", "--extract", await download.path(), folder]);
    await page.goto(page.url());
    return new Package(folder);
  }

  json(name: string) {
    return JSON.parse(readFileSync(join(this.folder, name), "utf8"));
  }

  /** A PNG's width and height. */
  size(name: string): number[] {
    const png = readFileSync(join(this.folder, name));
    return [png.readUInt32BE(16), png.readUInt32BE(20)];
  }
}
