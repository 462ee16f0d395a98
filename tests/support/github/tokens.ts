import { generateKeyPairSync, randomBytes, verify } from "node:crypto";
import { Failure, found, sameName, timestamp } from "./common.ts";
import { shaped } from "./description.ts";
import { BOT, ROLES } from "./people.ts";

const APP_ID = 4100;
const INSTALLATION_ID = 7300;
const HOUR_MS = 3_600_000;
const APP_PERMISSIONS = {
  contents: "write",
  issues: "write",
  pull_requests: "write",
  workflows: "write",
  actions: "read",
  checks: "read",
  deployments: "read",
  metadata: "read",
  statuses: "read",
};

/** A classic token has `scopes`. Fine-grained and installation tokens have `permissions`. */
export function mintToken(site, { as = "factory", permissions, scopes = ["repo", "workflow"] } = {}) {
  const [prefix, bytes] =
    as === BOT ? [`ghs_${APP_ID}`, 120] : permissions ? ["github_pat", 41] : ["ghp", 18];
  const token = `${prefix}_${randomBytes(bytes).toString("hex")}`;
  const grant = permissions ? { permissions: { metadata: "read", ...permissions } } : { scopes };
  site.callers.set(token, { login: as, expires: as === BOT ? Date.now() + HOUR_MS : Infinity, ...grant });
  return token;
}

export function callerOf(site, token) {
  const caller = site.callers.get(token);
  if (!caller || caller.expires <= Date.now()) throw new Failure(401, "Bad credentials");
  return caller;
}

export function visibleRepository(site, { login, scopes }, slug) {
  const sees = (ROLES[login] || login === BOT) && (!scopes || scopes.includes("repo"));
  return sees ? site.repositories.find((repo) => sameName(repo.slug, slug)) : undefined;
}

/** `needs` is written as in X-Accepted-GitHub-Permissions, where a semicolon separates alternatives. */
export const permits = ({ permissions }, needs) =>
  !permissions ||
  needs.split("; ").some((need) => {
    const [name, level] = need.split("=");
    return [level, "write"].includes(permissions[name]);
  });

export function demand(caller, needs) {
  if (permits(caller, needs)) return;
  const kind = caller.login === BOT ? "integration" : "personal access token";
  const headers = { "x-accepted-github-permissions": needs };
  throw new Failure(403, `Resource not accessible by ${kind}`, { headers });
}

/** The one App, installed on every repository. Its key is PKCS#1, as GitHub hands them out. */
export function installApp(site, { permissions = APP_PERMISSIONS } = {}) {
  const privateKeyEncoding = { type: "pkcs1", format: "pem" };
  site.appKeys ??= generateKeyPairSync("rsa", { modulusLength: 2048, privateKeyEncoding });
  site.appPermissions = permissions;
  return {
    id: APP_ID,
    privateKey: site.appKeys.privateKey,
    expireTokens() {
      for (const caller of site.callers.values()) if (caller.login === BOT) caller.expires = 0;
    },
  };
}

function verifiedClaims(publicKey, authorization) {
  try {
    const [header, claims, signature] = /^bearer (.+)$/i.exec(authorization)[1].split(".");
    const decode = (part) => JSON.parse(Buffer.from(part, "base64url"));
    const signed = Buffer.from(`${header}.${claims}`);
    const isGenuine = verify("sha256", signed, publicKey, Buffer.from(signature, "base64url"));
    return isGenuine && decode(header).alg === "RS256" ? decode(claims) : null;
  } catch {
    return null;
  }
}

export function appOf(site, authorization) {
  const claims = verifiedClaims(site.appKeys?.publicKey, authorization);
  if (`${claims?.iss}` !== `${APP_ID}`) throw new Failure(401, "A JSON web token could not be decoded");
  const now = Date.now() / 1000;
  if (!(claims.iat <= now && now < claims.exp && claims.exp <= now + 600)) {
    throw new Failure(401, "The token's iat must be past, and its exp within the next 10 minutes");
  }
  return { login: BOT };
}

export const appRoutes = {
  "apps/get-repo-installation": {
    asApp: true,
    answer: ({ site }) =>
      shaped("installation", {
        id: INSTALLATION_ID,
        app_id: APP_ID,
        app_slug: BOT.replace("[bot]", ""),
        permissions: site.appPermissions,
      }),
  },
  "apps/create-installation-access-token": {
    asApp: true,
    status: 201,
    answer({ site, params, body: { permissions = site.appPermissions } }) {
      found(Number(params.installation_id) === INSTALLATION_ID);
      const granted = { permissions: { metadata: "read", ...site.appPermissions } };
      if (!Object.entries(permissions).every((pair) => permits(granted, pair.join("=")))) {
        throw new Failure(422, "The permissions requested are not granted to this installation.");
      }
      const token = mintToken(site, { as: BOT, permissions });
      const expires_at = timestamp(Date.now() + HOUR_MS);
      return { token, expires_at, permissions: site.callers.get(token).permissions };
    },
  },
};
