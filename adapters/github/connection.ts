import { z } from "zod";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Place } from "../../core/ports/profile.ts";
import type { Api } from "../github-style/api.ts";
import { askingOnce, type Connection, hasWriteAccess, storedCredential } from "../github-style/connection.ts";
import { refusalFor } from "../github-style/refusals.ts";
import { Rest } from "../github-style/rest.ts";
import { commentShape } from "../github-style/shapes.ts";
import type { ProjectContext } from "../registry.ts";
import { forgetAppToken, installationToken } from "./app.ts";
import { githubAttachments } from "./attachments.ts";
import { appOf } from "./settings.ts";

const needs =
  "A classic token needs the scopes repo and workflow. A fine-grained token or an App needs to read and write Contents, Issues, Pull requests and Workflows, and to read Actions, Commit statuses and Deployments. An App also needs to read Checks.";

const otherToken = "Use a classic token or an App";

export const noCheckRuns = ({ place }: Api): string =>
  `${place.credential} may not read check runs, as no fine-grained token may. Those of other Apps than Actions count only through GitHub's state of all checks, with no name and no log, and a required one is never seen. ${otherToken} if you have such checks`;

export const noRollup = ({ place }: Api): string =>
  `${place.credential} may not read check runs, and GitHub does not give it the state of all checks either. ${otherToken}, or look at the checks on GitHub and answer merge`;

function apiOf(server: string): string {
  const { hostname } = new URL(server);
  return hostname === "github.com" || hostname.endsWith(".ghe.com")
    ? `https://api.${hostname}`
    : `${server}/api/v3`;
}

const isKey = (credential: string): boolean => credential.startsWith("-----BEGIN");

export function connectGithub(context: ProjectContext, place: Place): Connection {
  const appId = appOf(context.project);
  const api: Api = {
    name: "GitHub",
    place,
    url: apiOf(place.server),
    // Later versions of the API leave the merge commit out of a pull request.
    headers: { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" },
    fullPage: { per_page: 100 },
    needs,
    patienceMs: context.patienceMs,
    async token() {
      const value = await storedCredential(context, api);
      if (!isKey(value)) return { value, identity: value };
      if (appId) return installationToken(api, appId, value);
      const remedy = `Name its App with: beeverforge project set ${context.project.name} --github-app ID`;
      throw new Refusal("forbidden", `${place.credential} is a private key, not a token.`, remedy, {
        credential: true,
      });
    },
    async renew() {
      const value = await storedCredential(context, api);
      if (appId === null || !isKey(value)) return false;
      forgetAppToken(api, appId, value);
      return true;
    },
  };
  const rest = new Rest(api);
  return {
    rest,
    attachments: async (_, postings) => githubAttachments(rest, postings),
    mayWrite: askingOnce((login) => hasWriteAccess(rest, login)),
    tryMayWrite: () => hasWriteAccess(rest, place.slug.split("/")[0] ?? ""),
    comments: (number) => rest.list(`/issues/${number}/comments`, commentShape),
  };
}

const errorsShape = z.object({
  errors: z.array(z.object({ type: z.string().optional(), message: z.string() })).optional(),
});
/** GraphQL answers 200 to nearly anything. */
const graphqlStatuses: Record<string, number> = {
  RATE_LIMITED: 429,
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  NOT_FOUND: 404,
  UNPROCESSABLE: 422,
};

/** For the little that REST does not have. The query also gets `$owner` and `$name` where it declares them. */
export async function graphql<T>(rest: Rest, query: string, given: object, data: z.ZodType<T>): Promise<T> {
  const { api } = rest;
  const [owner, name] = api.place.slug.split("/");
  const variables = query.includes("$owner") ? { owner, name, ...given } : given;
  const reply = await rest.exchange("POST", `${api.url.replace(/\/v3$/, "")}/graphql`, { query, variables });
  const [error] = rest.parse(errorsShape, reply, "/graphql").errors ?? [];
  if (error)
    throw refusalFor(
      api,
      "POST /graphql",
      graphqlStatuses[error.type ?? ""] ?? 502,
      error.message,
      reply.headers,
    );
  return rest.parse(z.object({ data }), reply, "/graphql").data as T;
}
