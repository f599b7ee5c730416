import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { commandProbe, cursorProbe, httpProbe } from "../../../src/health/probes.ts";
import { sense } from "../../../src/health/sense.mjs";
import type { Argv } from "../../../src/spec/types.ts";
import { readIfPresent } from "../../../src/system/files.ts";
import { identify } from "../../../src/system/process-identity.ts";
import { createSite, never, probedBy, replica } from "../launch/site.ts";

async function serve(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const { port } = server.address() as AddressInfo;
  return { port, url: `http://127.0.0.1:${port}/`, close };
}

test.each([
  [204, "idle"],
  [302, "idle"],
  [404, "failing"],
  [503, "failing"],
])("http status %i is %s, without waiting for the body", async (status, state) => {
  const { url } = await serve((_request, response) => response.writeHead(status).flushHeaders());
  expect(await createSite().probe(replica(probedBy({ kind: "http", url })))).toMatchObject({ state });
});

test("a server that stops listening is failing, and the detail does not quote the URL", async () => {
  const { port, close } = await serve(() => undefined);
  close();
  const url = `http://me:hunter2@127.0.0.1:${port}/?token=hunter2`;
  expect(await createSite().probe(replica(probedBy({ kind: "http", url })))).toEqual({
    state: "failing",
    detail: "health.http: connection refused",
  });
});

test("silence is failing for http, but unknown for Cursor, as is a scrape without end", async () => {
  const silent = await serve(() => undefined);
  const endless = await serve((_request, response) => response.write("#".repeat(1_000_000)));
  for (const [probe, state] of [
    [httpProbe(silent.url), "failing"],
    [cursorProbe(silent.port), "unknown"],
  ] as const) {
    expect(probe.judge(await sense({ ...probe.request, timeoutMs: 50 }, never))).toMatchObject({ state });
  }
  expect(await sense(cursorProbe(endless.port).request, never)).toEqual({ kind: "error", code: "EMSGSIZE" });
});

test.each<[Argv, string]>([
  [["./probe.sh"], "idle"],
  [["sh", "-c", 'echo "$TOKEN"; exit 3'], "failing"],
  [["sh", "-c", "kill -9 $$"], "failing"],
  [["./missing.sh"], "unknown"],
  [["sh", "-c", "missing"], "unknown"],
])("the command %j is %s", async (command, state) => {
  const site = createSite();
  site.write("dir/here", "");
  site.write("spec/probe.sh", '#!/bin/sh\n[ -e here ] && [ "$TOKEN $RECONCILE_WORKER" = "hunter2 w" ]');
  const health = await site.probe(
    replica({ dir: site.path("dir"), env: { TOKEN: "hunter2" }, ...probedBy({ kind: "command", command }) }),
  );
  expect(health.state).toBe(state);
  expect(JSON.stringify(health)).not.toContain("hunter2");
});

test("a command that is called off is unknown, and is killed with its children", async () => {
  const site = createSite();
  const probe = commandProbe(["/bin/sh", "-c", "sleep 100 & echo $! >pid; wait"], site.home, site.env);
  const callOff = new AbortController();
  const reading = sense(probe.request, callOff.signal);
  await expect.poll(() => readIfPresent(site.path("pid"))).toMatch(/\n/);
  callOff.abort();
  expect(probe.judge(await reading).state).toBe("unknown");
  await expect.poll(() => identify(Number(readIfPresent(site.path("pid"))))).toBeUndefined();
});
