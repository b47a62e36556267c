// For programs that cannot send a token: a proxy on loopback that adds one, and passes all else on as it came.

import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";

export async function withBearerProxy<T>(url: string, token: string, use: (url: string) => Promise<T>): Promise<T> {
  const proxy = createServer((incoming, outgoing) => {
    const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${token}`];
    const upstream = request(url, { method: incoming.method, headers, agent: false }, (answer) => {
      outgoing.writeHead(answer.statusCode ?? 502, answer.rawHeaders).flushHeaders();
      pipeline(answer, outgoing, () => upstream.destroy());
    });
    incoming.pipe(upstream).on("error", () => outgoing.destroy());
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  try {
    return await use(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}${new URL(url).pathname}`);
  } finally {
    proxy.close().closeAllConnections();
  }
}
