import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { actionsLog } from "../../adapters/gitea/actions.ts";
import { Rest } from "../../adapters/github-style/rest.ts";

/** The routes of Forgejo's source for run 7, whose id is 70. Its second job has failed on its third attempt. */
async function forgejo(version, isPrivate) {
  const [api, web] = ["/api/v1/repos/team/shop/actions", "/team/shop/actions/runs/7"];
  const log = "2026-01-01T10:00:00.0000000Z 1 test failed\n";
  const server = createServer((request, response) => {
    const url = new URL(request.url, address);
    const run = { id: 70, index_in_repo: 7, html_url: address + web };
    // Later runs have pushed it off the first page.
    const workflow_runs = url.searchParams.get("run_number") === "7" ? [run] : [];
    const routes = {
      ...(version >= 12 && { [`${api}/runs`]: { workflow_runs } }),
      ...(version >= 16 && {
        [`${api}/runs/70/jobs`]: [
          { id: 1, name: "lint" },
          { id: 2, name: "test" },
        ],
        [`${api}/jobs/1`]: { id: 1, name: "lint" },
        [`${api}/jobs/1/logs`]: "lint passed",
        [`${api}/jobs/2/logs`]: log,
      }),
      ...(!isPrivate && version < 13 && { [`${web}/jobs/1/logs`]: log }),
      ...(!isPrivate &&
        version >= 13 && {
          [`${web}/jobs/1`]: new URL(`${web}/jobs/1/attempt/3`, address),
          [`${web}/jobs/1/attempt/1/logs`]: "an earlier attempt",
          [`${web}/jobs/1/attempt/3/logs`]: log,
        }),
    };
    const found = routes[url.pathname];
    if (!found) response.writeHead(404).end();
    else if (found instanceof URL) response.writeHead(307, { location: found.href }).end();
    else if (typeof found === "string") response.writeHead(200, { "content-type": "text/plain" }).end(found);
    else response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(found));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const address = `http://127.0.0.1:${server.address().port}`;
  return new Rest({
    name: "Gitea",
    place: { server: address, slug: "team/shop", credential: "GITEA_TOKEN" },
    url: `${address}/api/v1`,
    fullPage: { limit: 50 },
    token: async () => ({ value: "dummy", identity: "dummy" }),
  });
}

test.each([
  [16, "private", "1 test failed"],
  [15, "public", "1 test failed"],
  [11, "public", "1 test failed"],
  [15, "private", null],
])("on Forgejo %i, a red job of a %s repository has the log %j", async (version, visibility, log) => {
  const rest = await forgejo(version, visibility === "private");
  for (const end of ["", "/attempt/3"])
    expect(await actionsLog(rest, `/team/shop/actions/runs/7/jobs/1${end}`)).toBe(log);
});
