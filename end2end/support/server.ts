// The real binary, on a port and a data folder of its own.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { freeAddress, Program } from "./process.ts";

const target = resolve(import.meta.dirname, "../..", process.env.CARGO_TARGET_DIR ?? "target");
export const binary = process.env.PLURE_BIN ?? join(target, "debug/plure");
const TRUSTED_CERTIFICATES = "trusted.pem";

export type Command = "demo" | "serve";
export type Who = "admin" | "second_admin" | "reviewer" | "member" | "staff" | "other_admin";
export type Login = { email: string; password: string };
export type Token = "bc" | "crm" | "mcp" | "bc_pinned_wms" | "other_bc";
export type Demo = {
  tenant: string;
  other_tenant: string;
  accounts: Record<Who, Login>;
  tokens: Record<Token, string>;
  api_key: string;
};

export class Server {
  private constructor(
    readonly url: string,
    readonly folder: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly program: Program,
  ) {}

  static async start(command: Command, folder: string, smtpUrl?: string): Promise<Server> {
    const address = await freeAddress();
    const url = `http://${address}`;
    // Nothing is inherited, so that a developer's own settings cannot point a test at real data.
    const settings = { PLURE_ADDR: address, PLURE_DATA_DIR: folder, PLURE_SMTP_URL: smtpUrl };
    const env = { ...settings, SSL_CERT_FILE: join(folder, TRUSTED_CERTIFICATES), NO_COLOR: "1" };
    return new Server(url, folder, env, await Program.start(binary, [command], env, `${url}/readyz`));
  }

  /** The file of the only certificates that it trusts. It is read at the first outbound request. */
  get trustedCertificates(): string {
    return join(this.folder, TRUSTED_CERTIFICATES);
  }

  get output(): string {
    return this.program.output;
  }

  get demo(): Demo {
    return JSON.parse(readFileSync(join(this.folder, "demo.json"), "utf8"));
  }

  /** Runs an operator's command, such as `audit verify`, on this server's data. Returns what it prints. */
  run(...args: string[]): string {
    return execFileSync(binary, args, { env: this.env, encoding: "utf8" });
  }

  stop(signal?: NodeJS.Signals): Promise<void> {
    return this.program.stop(signal);
  }
}
