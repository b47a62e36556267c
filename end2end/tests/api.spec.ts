// The management API: its pages, its commands, the examples in its manual, and its OpenAPI document.

import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { follow, press } from "../support/agents.ts";
import { expect, expectAccessible, ready, test } from "../support/fixtures.ts";
import { binary, type Server } from "../support/server.ts";

type Ran = { code?: number; stdout: string; stderr: string };

/** In `folder`, with `plure` on its PATH, and the demo's address and key. */
function run(server: Server, folder: string, program: string, args: string[]): Promise<Ran> {
  const bin = join(folder, "bin");
  if (!existsSync(bin)) {
    mkdirSync(bin);
    symlinkSync(binary, join(bin, "plure"));
  }
  const env = { PATH: `${bin}:${process.env.PATH}`, PLURE_URL: server.url, PLURE_API_KEY: server.demo.api_key };
  return promisify(execFile)(program, args, { cwd: folder, env, maxBuffer: 1 << 26 }).catch((failure) => failure);
}

for (const manual of ["api.md", "api/agents-as-code.md"]) {
  test(`the examples in ${manual} give what it shows`, { tag: "@wasm" }, async ({ server, scratch }) => {
    const text = readFileSync(resolve(import.meta.dirname, "../../docs", manual), "utf8");
    const examples = [...text.matchAll(/^```sh\n(.*?)^```\n(?:\n```(json|text)\n(.*?)^```)?/gms)];
    expect(examples.length).toBeGreaterThan(2);
    const script = examples.map(([, commands]) => commands).join("printf '\\0'\n");
    const ran = await run(server, scratch, "bash", ["-euo", "pipefail", "-c", script]);
    expect(ran.code, `${ran.stdout}${ran.stderr}`).toBeUndefined();
    const outputs = ran.stdout.split("\0");
    for (const [index, [, commands, kind, shown = ""]] of examples.entries()) {
      const output = outputs[index] ?? "";
      if (kind === "json") expect(JSON.parse(output), commands).toMatchObject(JSON.parse(shown));
      // An ellipsis stands for anything.
      const pattern = shown.replace(/[.*+?()[\]]/g, "\\$&").replace(/\n?…\n?/g, ".*");
      if (kind === "text") expect(output, commands).toMatch(new RegExp(pattern, "s"));
    }
  });
}

test("the commands' exit statuses tell the outcomes apart", { tag: "@wasm" }, async ({ server, scratch }) => {
  const plure = (...args: string[]) => run(server, scratch, "plure", args);
  const says = expect.stringMatching;
  const write = (path: string, text: string) => writeFileSync(join(scratch, "files", path), text);
  expect((await plure("export", "files", "--agent", "order desk")).code).toBeUndefined();
  expect((await plure("plan", "files")).code).toBeUndefined();

  const desk = readFileSync(join(scratch, "files/agents/order-desk.yaml"), "utf8");
  write("agents/order-desk.yaml", `${desk.replace(/^display_name:.*\n/m, "")}display_name: Orders here\n`);
  expect(await plure("plan", "files")).toMatchObject({ code: 3, stdout: says(/~ agent Order desk: display_name/) });
  write("agents/new.yaml", "name: Wide\n");
  expect(await plure("apply", "files")).toMatchObject({ code: 4, stderr: says(/nothing was applied/) });
  write("agents/new.yaml", "name: Wide\nparent: Nowhere\n");
  expect(await plure("plan", "files")).toMatchObject({ code: 2, stdout: says(/parent “Nowhere” is missing/) });
  write("agents/new.yaml", "name: Wide\nicon: duck\n");
  expect(await plure("plan", "files")).toMatchObject({ code: 2, stderr: says(/agents\/new.yaml:2: /) });
  expect(await plure("plan", "files", "--key", "wrong")).toMatchObject({ code: 2, stderr: says(/key is unknown/) });

  write("agents/README.md", "Kept.");
  expect((await plure("export", "files", "--agent", "Order desk", "--prune")).stdout).toContain("Removed agents/new");
  expect((await plure("plan", "files")).stdout).toMatch(/ignored agents\/README.md\nNo changes/);
});

test("schemathesis finds no server error and no mismatch", { tag: "@wasm" }, async ({ server, scratch }) => {
  const args = [
    ...["-m", "schemathesis.cli", "--no-color", "run", `${server.url}/v1/openapi.json`, "--seed", "1"],
    ...["--header", `Authorization: Bearer ${server.demo.api_key}`, "--max-examples", "20"],
    // A schema cannot say that a name is free, an id exists or a confirm token is good.
    ...["--checks", "all", "--exclude-checks", "positive_data_acceptance", "--suppress-health-check", "all"],
  ];
  const ran = await run(server, scratch, process.env.PLURE_PYTHON ?? "python3", args);
  expect(ran.code, `${ran.stdout}${ran.stderr}`).toBeUndefined();
  expect(ran.stdout).toMatch(/Tested: 9\b/);
});

test("a member makes a key, and an administrator widens and revokes it", async ({ signIn, server }) => {
  const [member, admin] = [await signIn("member"), await signIn("admin")];
  await member.goto("/t/contoso/clients");
  await follow(member, "API keys");
  await member.getByRole("button", { name: "New API key" }).first().click();
  await member.getByLabel("Name").fill("Nightly report");
  await press(member, "Create the key");
  const headers = { Authorization: `Bearer ${await member.getByLabel("API key", { exact: true }).inputValue()}` };
  const status = async (path: string) => (await fetch(`${server.url}/v1/ai/${path}`, { headers })).status;
  expect([await status("agents"), await status("export")]).toEqual([200, 404]);

  await admin.goto("/t/contoso/settings");
  await follow(admin, "Manage API keys");
  const row = admin.getByRole("row", { name: /Nightly report/ });
  await row.getByRole("button", { name: "Permissions" }).click();
  const dialog = admin.getByRole("dialog", { name: "Permissions of Nightly report" });
  await dialog.getByLabel("Read instructions").check();
  await expectAccessible(admin);
  await press(admin, "Save");
  await expect(row).toContainText("live_ai_agents");
  expect(await status("export"), "a key never exceeds its person").toBe(403);

  await row.getByRole("button", { name: "Revoke" }).click();
  await press(admin, "Revoke the key");
  await expect(admin.getByText("Key revoked.")).toBeVisible();
  expect(await status("agents")).toBe(401);
  await follow(admin, "API reference");
  await expect(admin.getByRole("heading", { name: "Import definitions" })).toBeVisible();
});

test("an export of one tenant is mapped, reviewed and published in another", async ({ signIn }) => {
  const [source, page] = [await signIn("admin"), await signIn("other_admin")];
  await source.goto("/t/contoso/agents");
  await follow(source, "Export and import");
  const downloading = source.waitForEvent("download");
  await source.getByRole("link", { name: "Export everything" }).click();
  const upload = async (name: string, buffer: Buffer) => {
    await page.goto("/t/fabrikam/agents/transfer");
    await page.getByLabel("File").setInputFiles({ name, mimeType: "application/octet-stream", buffer });
    await press(page, "Plan the import");
  };

  await upload("kiosk.yaml", Buffer.from("name: Kiosk\nicon: duck\n"));
  await expect(page.getByRole("alert")).toContainText("agents/kiosk.yaml:2: ");
  await upload("kiosk.yaml", Buffer.from("name: Kiosk\nparent: Shop\naccess: {tools: [wiki_search]}\n"));
  await expect(page.getByRole("button", { name: "Publish" })).toBeDisabled();
  await page.getByLabel("What stands in for Shop").fill("Sales");
  await expectAccessible(page);
  await press(page, "Use these answers");
  await expect(page.getByRole("button", { name: "Publish" })).toBeEnabled();

  await upload("contoso.zip", readFileSync(await (await downloading).path()));
  await ready(page);
  const answer = page.getByRole("button", { name: "Use these answers" });
  if (await answer.count()) await answer.click();
  await page.getByLabel("I have seen who gains access").check();
  await expectAccessible(page);
  await press(page, "Publish");
  await expect(page.getByText("The import is published.")).toBeVisible();
  await expect(page.getByRole("link", { name: "Order desk", exact: true })).toBeVisible();
});
