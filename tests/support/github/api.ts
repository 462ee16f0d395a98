import { Failure } from "./common.ts";
import { findOperation, replyProblems, requestProblems } from "./description.ts";
import { answerGraphql } from "./graphql.ts";
import { answerRest, ROUTES } from "./rest.ts";
import { appOf, callerOf } from "./tokens.ts";

const VERSION = "2022-11-28";

function parseBody({ bytes }, report) {
  try {
    return bytes.length ? JSON.parse(bytes) : undefined;
  } catch {
    report(["the body is not JSON"]);
    throw new Failure(400, "Problems parsing JSON");
  }
}

/** Returns the route's arguments, once the description allows the request. */
function checkRequest(request, { operation, params }, report) {
  const refuse = (status, message, problems) => {
    report(problems);
    return new Failure(status, message);
  };
  if (!operation) throw refuse(404, "Not Found", ["the route is not described"]);
  if (!ROUTES[operation.operationId]) throw new Error(`the fake does not serve ${operation.operationId}`);
  const version = request.headers["x-github-api-version"] ?? VERSION;
  if (version !== VERSION) throw refuse(400, "Bad Request", [`the fake speaks ${VERSION}, not ${version}`]);
  const parts = {
    params,
    query: Object.fromEntries(request.url.searchParams),
    body: parseBody(request, report),
  };
  const problems = requestProblems(operation, parts);
  if (problems.length) throw refuse(422, "Invalid request.", problems);
  return { ...request, ...parts };
}

/** What every REST and GraphQL request goes through: checks, the token and the rate limit. */
export function answerApi(site, request, report) {
  const { method, url, token, headers } = request;
  const resource = method === "POST" && url.pathname === "/api/graphql" ? "graphql" : "core";
  const match = url.pathname.startsWith("/api/v3/") ? findOperation(method, url.pathname.slice(7)) : {};
  const route = ROUTES[match.operation?.operationId];
  let caller = null;
  let reply = null;
  try {
    const checked = resource === "core" && checkRequest(request, match, report);
    caller = route?.asApp ? appOf(site, headers.authorization) : callerOf(site, token);
    site.rateLimit.enforce(resource);
    reply = checked
      ? answerRest(site, caller, route, checked)
      : { status: 200, body: answerGraphql(site, caller, parseBody(request, report)) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    reply = error.reply;
  }
  const body = JSON.stringify(reply.body);
  if (route) report(replyProblems(match.operation, { status: reply.status, body: body && JSON.parse(body) }));
  const counted = reply.status !== 304;
  return {
    ...{ status: reply.status, body, counted },
    headers: {
      ...reply.headers,
      ...site.rateLimit.spend(caller?.login, resource, Number(counted)),
      ...(caller?.scopes && { "x-oauth-scopes": caller.scopes.join(", ") }),
      ...(body && { "content-type": "application/json; charset=utf-8" }),
    },
  };
}
