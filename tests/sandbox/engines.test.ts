import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { resourceLimits } from "../../sandbox/container/containers.ts";
import { checkDaemon, DaemonLink } from "../../sandbox/container/daemon.ts";
import { Images } from "../../sandbox/container/images/images.ts";
import { removeFolder } from "../../sandbox/files.ts";
import { scratchFolder } from "../support/boxes.ts";

/** Stands in for an engine that cannot run here. It answers /info and a pull. */
async function engine(info, pulled = []) {
  const server = createServer(({ url }, response) => {
    const known = { NCPU: 4, Architecture: "x86_64", OperatingSystem: "Linux" };
    if (url.includes("/info")) response.end(JSON.stringify({ ...known, ...info }));
    else if (url.includes("/create")) response.end(pulled.map((it) => `${JSON.stringify(it)}\r\n`).join(""));
    else response.writeHead(404).end("{}");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const folder = scratchFolder();
  vi.stubEnv("DOCKER_HOST", `tcp://127.0.0.1:${server.address().port}`);
  for (const name of ["DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"]) vi.stubEnv(name, undefined);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    server.close().closeAllConnections();
    await removeFolder(folder);
  });
  return new DaemonLink(folder, new AbortController().signal, async () => {}).get();
}

test("a Docker without the CPU controller is asked for no CPU limit, and doctor says so", async () => {
  const limits = { cpus: 2, memoryMb: 1, processes: 9 };
  const [whole, rootless] = [await engine({ CpuCfsQuota: true }), await engine({ CpuCfsQuota: false })];
  expect([resourceLimits(whole, limits).NanoCpus, checkDaemon(whole).status]).toEqual([2e9, "ok"]);
  expect(resourceLimits(rootless, limits)).toMatchObject({ NanoCpus: 0, Memory: 2 ** 20, PidsLimit: 9 });
  expect(checkDaemon(rootless)).toMatchObject({ status: "warning", message: expect.stringContaining("CPU") });
});

test("a pull on version 29 logs each layer's stages once, and fails on errorDetail alone", async () => {
  const downloads = Array.from({ length: 500 }, (_, current) => ({
    status: "Downloading",
    id: current % 2 ? "b" : "a",
    progressDetail: { current, total: 500 },
  }));
  const end = [
    { status: "Pull complete", id: "a", progressDetail: {} },
    { errorDetail: { message: "no space" } },
  ];
  const daemon = await engine({}, [...downloads, ...end]);
  let log = "";
  const progress = { log: (text) => (log += text), signal: new AbortController().signal };
  await expect(new Images(null, "").pullIfMissing(daemon, "shop:1", progress)).rejects.toThrow(/no space/);
  expect(log).toBe("Pulling shop:1\na: Downloading\nb: Downloading\na: Pull complete\n");
});
