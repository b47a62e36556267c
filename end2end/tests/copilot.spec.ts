// An agent's package for Microsoft 365 Copilot. The tests play Microsoft's part, and nothing is sent there.

import type { Page } from "@playwright/test";
import { expectToast, field, follow, openAgent, press, publishAfterDiff } from "../support/agents.ts";
import { faults, hasSchemas, Package, SCHEMA_OF, SCHEMAS } from "../support/copilot.ts";
import { expect, expectAccessible, ready, test } from "../support/fixtures.ts";
import { currentAgent, PlainClient } from "../support/oauth.ts";

const REDIRECT = "https://teams.microsoft.com/api/platform/v1.0/oAuthRedirect";

async function makeClient(page: Page): Promise<void> {
  await press(page, "More actions");
  await follow(page, "Copilot package");
  await expectAccessible(page);
  await press(page, "Create the client");
  await ready(page);
}

test("an administrator packages an agent, and whoever signs in is locked to it", async ({
  signIn,
  server,
  scratch,
}) => {
  const [page, member] = [await signIn("admin"), await signIn("member")];
  await openAgent(page, "WMS");
  await makeClient(page);
  await expectAccessible(page);
  const client = new PlainClient(server, await field(page, "Client ID").inputValue(), REDIRECT);
  const secret = await field(page, "Client secret").inputValue();
  const pinned = await Package.download(page, "Pinned", scratch);
  expect(pinned.json("plugin.json").runtimes[0].spec.url).toBe(`${server.url}/bc`);

  await member.goto(client.link("bc"));
  await expect(member.getByRole("definition")).toContainText([/Business Central/, /Contoso/, /WMS Locked/]);
  await expect(member.getByRole("combobox", { name: "AI agent" })).toHaveCount(0);
  // Posted by hand, with no agent and no lock. The browser would go on to Microsoft.
  const tenant = await member.locator("input[name=tenant]").inputValue();
  const form = { do: "decide", intent: "authorize", tenant, agent: "" };
  const agreed = await member.request.post(member.url(), { form, headers: { Origin: server.url }, maxRedirects: 0 });
  const answer = new URL(agreed.headers().refresh?.replace("0; url=", "") ?? "").searchParams;
  const token = await client.redeem(answer, secret);
  expect(await currentAgent(server, "bc", token)).toContain('"locked_to":"WMS"');

  // The package describes, as the endpoint does, every tool that this person can use there.
  const listed = await member.request.post("/bc", {
    headers: { Authorization: `Bearer ${token}`, Accept: "application/json, text/event-stream" },
    data: { jsonrpc: "2.0", id: 1, method: "tools/list" },
  });
  const usable = (await listed.json()).result.tools.filter((tool: { name: string }) => tool.name !== "select_tenant");
  expect(pinned.json("tools.json").tools).toEqual(expect.arrayContaining(usable));
  expect(pinned.json("plugin.json").runtimes[0].run_for_functions).toContain("plure_recall");

  await page.goto(page.url());
  await expect(page.getByText("1 person connected")).toBeVisible();
  await expect(field(page, "Client secret")).toHaveCount(0);
  await press(page, "Remove the client");
  await press(page, "Remove");
  await expectToast(page, "Client removed.");
  expect(await currentAgent(server, "bc", token)).toBe(401);
});

test("both kinds of package fit Microsoft's schemas, whatever the agent's text @wasm", async ({ signIn, scratch }) => {
  test.skip(!hasSchemas, `Microsoft's schemas are not in ${SCHEMAS}; PLURE_COPILOT_SCHEMAS names their folder.`);
  const page = await signIn("admin");
  await page.goto("/t/contoso/agents/new");
  await field(page, "Name").fill(`[[Añejo]] "😀" ${"long ".repeat(16)}]]`);
  await field(page, "Description").fill(`[[key]]\n${"Two lines. ".repeat(40)}`);
  await field(page, "Instructions").fill("[[first]]\n\nKeep [[1, 2]]");
  await field(page, "Quick prompts").fill("[[prompt]]\nWhat is late?");
  await publishAfterDiff(page, 1, { gains: true });

  for (const agent of [undefined, "Sales"]) {
    if (agent) await openAgent(page, agent);
    await makeClient(page);
    for (const tools of ["Pinned", "Dynamic"] as const) {
      const made = await Package.download(page, tools, scratch);
      for (const [name, schema] of Object.entries(SCHEMA_OF)) expect(faults(schema, made.json(name)), name).toEqual([]);
      const { icons } = made.json("manifest.json");
      expect([...made.size(icons.color), ...made.size(icons.outline)]).toEqual([192, 192, 32, 32]);

      const plugin = made.json("plugin.json");
      const [{ spec, run_for_functions: names }] = plugin.runtimes;
      const named = (list: { name: string }[]) => list.map((each) => each.name);
      if (tools === "Dynamic")
        expect([plugin.functions, names, spec.mcp_tool_description]).toEqual([[], ["*"], undefined]);
      else
        expect([named(plugin.functions), named(made.json(spec.mcp_tool_description.file).tools)]).toEqual([
          names,
          names,
        ]);

      // Each of these is caught only by a keyword that draft 4 lacks.
      const withoutId = [{ ...plugin.runtimes[0], auth: { type: "OAuthPluginVault" } }];
      for (const wrong of [{ schema_version: "v2.3" }, { extra: 1 }, { runtimes: withoutId }]) {
        expect(faults(SCHEMA_OF["plugin.json"], { ...plugin, ...wrong })).not.toEqual([]);
      }
    }
  }
});
