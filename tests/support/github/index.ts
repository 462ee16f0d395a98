import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { answerApi } from "./api.ts";
import { repositoryDocument } from "./emulator.ts";
import { answerGit } from "./git-http.ts";
import { ROLES } from "./people.ts";
import { createRateLimit } from "./rate-limit.ts";
import { hostRepository } from "./repository.ts";
import { installApp, mintToken } from "./tokens.ts";

async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };
}

function tokenOf(authorization = "") {
  const [, scheme, value] = /^(basic|bearer|token) (.+)$/i.exec(authorization) ?? [];
  return /basic/i.test(scheme) ? Buffer.from(value, "base64").toString().split(":")[1] : value;
}

/**
 * A GitHub Enterprise on loopback: REST under /api/v3, GraphQL at /api/graphql, and git. `violations` gets a
 * line for each request or reply that GitHub's OpenAPI description does not allow, or that the fake cannot serve.
 */
export async function startGithub() {
  const [violations, requests, logRequests] = [[], [], []];
  const folder = mkdtempSync(join(tmpdir(), "github-"));
  const site = {
    folder,
    repositories: [],
    callers: new Map(),
    logs: new Map(),
    rateLimit: createRateLimit(),
  };

  const web = await listen(async (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const [at, token] = [Date.now(), tokenOf(headers.authorization)];
    const report = (problems) =>
      violations.push(...problems.map((problem) => `${method} ${path}: ${problem}`));
    const bytes = await buffer(incoming).catch(() => null);
    if (!bytes) return;
    let reply = { status: 500 };
    try {
      const request = { method, url: new URL(site.url + path), headers, token, bytes };
      reply = path.startsWith("/api/") ? answerApi(site, request, report) : await answerGit(site, request);
    } catch (error) {
      report([error.message]);
    }
    requests.push({ method, path, status: reply.status, counted: reply.counted ?? false, token, at });
    response.writeHead(reply.status, reply.headers).end(reply.body);
  });

  // Logs come from another origin, as on GitHub, where a token must not follow the redirect.
  const storage = await listen(({ url: path, headers: { authorization } }, response) => {
    logRequests.push({ path, authorized: authorization !== undefined });
    if (authorization) violations.push(`GET ${path}: a token reached the log storage`);
    response
      .writeHead(site.logs.has(path) ? 200 : 404, { "content-type": "text/plain" })
      .end(site.logs.get(path));
  });
  Object.assign(site, { url: web.url, logsUrl: storage.url });

  return {
    kind: "github",
    url: web.url,
    tokens: Object.fromEntries(Object.keys(ROLES).map((as) => [as, mintToken(site, { as })])),
    violations,
    requests,
    logRequests,
    repository: async (name, files = {}) =>
      hostRepository(site, await repositoryDocument(web.url, name), files),
    token: (grant) => mintToken(site, grant),
    app: (options) => installApp(site, options),
    rateLimit: site.rateLimit.impose,
    async stop() {
      await Promise.all([web.close(), storage.close()]);
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
