// The official npm and PyPI clients against the real server, in both eras of the protocol.

import { execFile } from "node:child_process";
import { join, resolve } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expectToast, openAgent, press } from "../support/agents.ts";
import { expect, test } from "../support/fixtures.ts";
import { Server } from "../support/server.ts";

const HAND_OFF = "plure_handoff_to_agent";
const ERAS = [
  { version: "2025-11-25", mode: "legacy" },
  { version: "2026-07-28", mode: "auto" },
] as const;

/** On the member's token, which is locked to WMS. */
async function connect(server: Server, mode: "legacy" | "auto", sessionId?: string) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  const requestInit = { headers: { Authorization: `Bearer ${server.demo.tokens.bc_pinned_wms}` } };
  const transport = new StreamableHTTPClientTransport(new URL("/bc", server.url), { requestInit, sessionId });
  await client.connect(transport);
  return { client, transport };
}

async function call(client: Client, name: string, args: Record<string, unknown> = {}) {
  return (await client.callTool({ name, arguments: args })).structuredContent;
}

async function tools(client: Client): Promise<string[]> {
  return (await client.listTools()).tools.map((tool) => tool.name);
}

test.describe("official clients", { tag: "@wasm" }, () => {
  for (const { version, mode } of ERAS) {
    test(`npm, ${version}: selects within its lock, and hears when the agent is disabled`, async ({
      server,
      signIn,
    }) => {
      const { client } = await connect(server, mode);
      expect(client.getNegotiatedProtocolVersion()).toBe(version);
      expect(client.getInstructions()).toContain("# Active AI agent: WMS\n");
      expect((await tools(client)).includes(HAND_OFF)).toBe(mode === "legacy");

      let notices = 0;
      client.setNotificationHandler("notifications/tools/list_changed", () => void notices++);
      if (mode === "auto") await client.listen({ toolsListChanged: true });
      const page = await signIn("admin");
      await openAgent(page, "WMS");
      await press(page, "Disable");
      await press(page, "Disable the agent");
      await expect.poll(() => notices).toBeGreaterThan(0);
      expect(await tools(client)).toEqual([
        "select_agent",
        "plure_list_agents",
        "plure_current_agent",
        "select_tenant",
      ]);
      await press(page, "Enable");
      await expectToast(page, "Agent enabled.");

      expect(await client.callTool({ name: "select_agent", arguments: { name: "Sales" } })).toMatchObject({
        isError: true,
      });
      await call(client, "select_agent", { name: "WMS Basic" });
      expect(await call(client, "plure_current_agent")).toMatchObject({
        agent: { name: "WMS Basic" },
        locked_to: "WMS",
      });
      await client.close();
    });

    test(`PyPI, ${version}: lists, selects and reads the agent`, async ({ server }) => {
      const args = [resolve(import.meta.dirname, "../python/client.py"), `${server.url}/bc`, mode];
      const env = { PATH: process.env.PATH, PLURE_TOKEN: server.demo.tokens.bc_pinned_wms };
      const { stdout } = await promisify(execFile)(process.env.PLURE_PYTHON ?? "python3", args, { env });
      const seen = JSON.parse(stdout);
      expect(seen).toMatchObject({
        version,
        instructions: expect.stringContaining("# Active AI agent: WMS\n"),
        listed: { active: "WMS", sub_agents: expect.arrayContaining([expect.objectContaining({ name: "WMS Basic" })]) },
        refusals: [expect.stringContaining("locked to “WMS”")],
        current: { agent: { name: "WMS Basic" } },
        resource: [expect.stringContaining("# Active AI agent: WMS Basic\n")],
      });
      expect(seen.tools.includes(HAND_OFF)).toBe(mode === "legacy");
    });
  }

  test("a hand-off and its record outlive a killed server, and an open stream does not delay a stop", async ({
    server,
  }) => {
    const before = await connect(server, "legacy");
    await call(before.client, HAND_OFF, { agent: "WMS Basic", task: "Count bin 7." });
    await server.stop("SIGKILL");
    await before.client.close();

    const restarted = await Server.start("demo", server.folder);
    try {
      const { client } = await connect(restarted, "legacy", before.transport.sessionId);
      const returned = await call(client, "plure_return_to_parent_agent", { summary: "12 boxes." });
      expect(returned).toMatchObject({ agent: { name: "WMS" } });
      const listener = await connect(restarted, "auto");
      await listener.client.listen({ toolsListChanged: true });

      const stopping = Date.now();
      await restarted.stop();
      expect(Date.now() - stopping).toBeLessThan(5_000);
      await Promise.all([client.close(), listener.client.close()]);
    } finally {
      await restarted.stop("SIGKILL");
    }
    expect(restarted.run("audit", "verify")).toContain("contoso");
  });

  test("the server is not ready while it cannot write the audit log", async ({ server }) => {
    // Not the fixture's own, whose log may hold no error.
    await server.stop();
    const failing = await Server.start("demo", server.folder);
    const database = new DatabaseSync(join(server.folder, "plure.db"), { timeout: 5_000 });
    const readiness = async () => (await fetch(`${failing.url}/readyz`)).status;
    try {
      const { client } = await connect(failing, "auto");
      database.exec("ALTER TABLE audit_log RENAME TO out_of_reach");
      expect(await client.callTool({ name: "plure_current_agent" })).toMatchObject({ isError: true });
      expect(await readiness()).toBe(503);
      database.exec("ALTER TABLE out_of_reach RENAME TO audit_log");
      await expect.poll(readiness).toBe(200);
      expect(await call(client, "plure_current_agent")).toMatchObject({ agent: { name: "WMS" } });
      await client.close();
    } finally {
      database.close();
      await failing.stop("SIGKILL");
    }
  });
});
