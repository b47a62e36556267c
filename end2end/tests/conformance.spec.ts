// The official conformance suite, against the expected failures in ../conformance.

import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { withBearerProxy } from "../support/bearer-proxy.ts";
import { expect, test } from "../support/fixtures.ts";

const suite = resolve(import.meta.dirname, "../node_modules/.bin/conformance");

for (const revision of ["2025-11-25", "2026-07-28"]) {
  test(`/bc meets the requirements of ${revision}`, { tag: "@wasm" }, async ({ server, scratch }) => {
    const expected = resolve(import.meta.dirname, `../conformance/${revision}.yml`);
    const outcome = await withBearerProxy(`${server.url}/bc`, server.demo.tokens.bc_pinned_wms, (url) => {
      const args = ["server", "--url", url, "--requirements", revision, "--expected-failures", expected];
      return promisify(execFile)(suite, args, { cwd: scratch }).catch((failure) => failure);
    });
    expect(outcome.code, `${outcome.stdout}${outcome.stderr}`).toBeUndefined();
  });
}
