import { createHash } from "node:crypto";
import { ciRoutes } from "./ci-routes.ts";
import { Failure, found } from "./common.ts";
import { issueRoutes } from "./issue-routes.ts";
import { issueOf } from "./issues.ts";
import { canWrite } from "./people.ts";
import { pullRoutes } from "./pull-routes.ts";
import { noticePushes, pullOf } from "./pulls.ts";
import { releaseRoutes } from "./release-routes.ts";
import { repositoryRoutes } from "./repository-routes.ts";
import { appRoutes, demand, visibleRepository } from "./tokens.ts";

/** By the description's operation ids. */
export const ROUTES = {
  ...repositoryRoutes,
  ...issueRoutes,
  ...pullRoutes,
  ...ciRoutes,
  ...releaseRoutes,
  ...appRoutes,
};

function paginate(items, url, query, headers) {
  const [size, page] = [Math.min(query.per_page ?? 30, 100), Number(query.page ?? 1)];
  const last = Math.ceil(items.length / size);
  const pages = {
    ...(page < last && { next: page + 1, last }),
    ...(page > 1 && { prev: page - 1, first: 1 }),
  };
  const links = Object.entries(pages).map(([relation, number]) => {
    const link = new URL(url);
    link.searchParams.set("page", number);
    return `<${link}>; rel="${relation}"`;
  });
  if (links.length) headers.link = links.join(", ");
  return items.slice((page - 1) * size, page * size);
}

/** The tag covers one page's body and the token, so a new token starts without any 304s. */
function conditional(reply, { token, headers }) {
  const tag = `"${createHash("sha256")
    .update(token + JSON.stringify(reply.body))
    .digest("hex")}"`;
  if (headers["if-none-match"]?.includes(tag)) return { status: 304, headers: { etag: tag } };
  return { ...reply, headers: { ...reply.headers, etag: `W/${tag}` } };
}

function subjectOf(site, caller, route, { method, params }) {
  if (!params.repo) return {};
  const repo = found(visibleRepository(site, caller, `${params.owner}/${params.repo}`));
  demand(caller, route.needs);
  found(!route.forWriters || canWrite(caller.login));
  if (repo.settings.archived && method !== "GET")
    throw new Failure(403, "Repository was archived so is read-only.");
  noticePushes(repo);
  if (params.pull_number) return { repo, issue: pullOf(repo, params.pull_number) };
  return { repo, issue: params.issue_number && issueOf(repo, params.issue_number) };
}

export function answerRest(site, caller, route, request) {
  const { method, url, params, body } = request;
  const unread = new Set(Object.keys(request.query));
  const query = new Proxy(request.query, {
    get(values, name) {
      unread.delete(name);
      return values[name];
    },
  });
  const headers = {};
  const answer = route.answer({
    ...subjectOf(site, caller, route, request),
    ...{ site, caller, login: caller.login, params, query, body: body ?? {}, headers },
    page: (items) => paginate(items, url, query, headers),
  });
  // A filter that was silently left out would make a test pass for the wrong reason.
  if (unread.size) throw new Error(`the fake does not implement the parameter ${[...unread].join(", ")}`);
  const reply = { status: route.status ?? 200, headers, body: answer };
  return method === "GET" && reply.status === 200 ? conditional(reply, request) : reply;
}
