// Programs that a test starts on loopback, and stops when it ends.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const START_TIMEOUT_MS = 60_000;

export async function freeAddress(): Promise<string> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return `127.0.0.1:${port}`;
}

export class Program {
  /** All that it has printed, on both streams. */
  output = "";
  private readonly child: ChildProcess;
  private readonly ended: Promise<unknown>;
  private running = true;

  private constructor(file: string, args: string[], env: NodeJS.ProcessEnv) {
    this.child = spawn(file, args, { env, stdio: ["ignore", "pipe", "pipe"] });
    const keep = (text: unknown) => {
      this.output += String(text);
    };
    this.child.stdout?.on("data", keep);
    this.child.stderr?.on("data", keep);
    this.ended = once(this.child, "close")
      .catch(keep)
      .finally(() => {
        this.running = false;
      });
  }

  /** Resolves once `readyUrl` answers with success, or with `status`. */
  static async start(
    file: string,
    args: string[],
    env: NodeJS.ProcessEnv,
    readyUrl: string,
    status = 200,
  ): Promise<Program> {
    const program = new Program(file, args, env);
    for (const deadline = Date.now() + START_TIMEOUT_MS; program.running && Date.now() < deadline; await sleep(20)) {
      const response = await fetch(readyUrl).catch(() => undefined);
      if (response?.ok || response?.status === status) return program;
    }
    await program.stop("SIGKILL");
    throw new Error(`${file} did not start:\n${program.output}`);
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    this.child.kill(signal);
    await this.ended;
  }
}
