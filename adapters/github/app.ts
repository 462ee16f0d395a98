import { createHash } from "node:crypto";
import { request } from "@octokit/request";
import { LRUCache } from "lru-cache";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import type { Api } from "../github-style/api.ts";
import { rateLimited, refusalFor } from "../github-style/refusals.ts";
import { deadlineFor, quietly, replyIn } from "../github-style/rest.ts";

/** A token lasts an hour, and must outlast the git command that it is taken for. */
const KEEP_MS = 25 * 60_000;

type Token = Awaited<ReturnType<Api["token"]>>;
type Kept = { token: Token } | { retryAt: number };

const kept = new LRUCache<string, Kept>({ max: 1000, ttl: KEEP_MS });

const keyOf = ({ url, place }: Api, appId: string, privateKey: string): string =>
  createHash("sha256").update([url, place.slug, appId, privateKey].join("\n")).digest("hex");

async function createToken(api: Api, appId: string, privateKey: string): Promise<Token> {
  const { createAppAuth } = await import("@octokit/auth-app");
  const [owner = "", repo = ""] = api.place.slug.split("/");
  const options = { signal: deadlineFor(api), log: quietly };
  const base = request.defaults({ baseUrl: api.url, headers: api.headers, request: options });
  const auth = createAppAuth({ appId, privateKey, request: base, log: quietly });
  const asApp = base.defaults({ request: { hook: auth.hook } });
  const { data } = await asApp("GET /repos/{owner}/{repo}/installation", { owner, repo });
  const { token } = await auth({ type: "installation", installationId: data.id, repositoryNames: [repo] });
  return { value: token, identity: `app ${appId} ${data.id}` };
}

function refusalOf(api: Api, appId: string, error: unknown): Refusal {
  const { credential, slug } = api.place;
  const fault = (message: string, remedy: string): Refusal =>
    new Refusal("forbidden", message, remedy, { credential: true });
  if (!(error instanceof Error && "status" in error)) {
    return fault(
      `${credential} is no usable private key: ${explain(error)}`,
      `Store the App's .pem file with: beeverforge credential set ${credential} < FILE`,
    );
  }
  const { status, headers, data } = replyIn(error);
  if (status === 404)
    return fault(
      `The GitHub App ${appId} is not installed on ${slug}.`,
      `Install it there, and check both names. ${api.needs}`,
    );
  return refusalFor(api, `Signing in as App ${appId}`, status, String(data), headers);
}

/** A token of the App's installation, good for this one repository. */
export async function installationToken(api: Api, appId: string, privateKey: string): Promise<Token> {
  const key = keyOf(api, appId, privateKey);
  const known = kept.get(key);
  if (known && "token" in known) return known.token;
  if (known && known.retryAt > Date.now()) throw rateLimited(api, known.retryAt);
  try {
    const token = await createToken(api, appId, privateKey);
    kept.set(key, { token });
    return token;
  } catch (error) {
    const refusal = refusalOf(api, appId, error);
    if (refusal.hints.retryAt) kept.set(key, { retryAt: refusal.hints.retryAt });
    throw refusal;
  }
}

/** Drops the App's token. A rate limit that another request has stored in its place is kept. */
export function forgetAppToken(api: Api, appId: string, privateKey: string): void {
  const key = keyOf(api, appId, privateKey);
  const known = kept.get(key);
  if (known && "token" in known) kept.delete(key);
}
