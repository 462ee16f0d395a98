import { z } from "zod";
import { hasRole, scopes, scopesUpTo, tokenLabel } from "../../core/contracts/people.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import {
  type ApiToken,
  announceAccess,
  DAY_MS,
  listApiTokens,
  revokeApiToken,
  tokenId,
} from "../../db/people/people.ts";
import { action, type Call, nothing } from "../action.ts";
import { requireScope } from "../rights.ts";
import { forWhom, owner } from "./people.ts";
import { issue, keyField, keyHashOf, withoutKey } from "./retries.ts";

const scopesField = z.array(z.enum(scopes));
const time = z.iso.datetime();
const tokenFields = {
  id: z.string(),
  login: z.string(),
  name: z.string().nullable(),
  scopes: scopesField,
  expiresAt: time.nullable(),
};

/** A token that ends cannot make one that outlives it. */
function expiry({ person }: Call, days: number | undefined): Date | null {
  const wanted = days === undefined ? null : new Date(Date.now() + days * DAY_MS);
  return person.expiresAt && (!wanted || person.expiresAt < wanted) ? person.expiresAt : wanted;
}

const visibleTokens = ({ db, person }: Call): Promise<ApiToken[]> =>
  listApiTokens(db, hasRole(person, "admin") ? undefined : person.login);

const isMeant =
  (call: Call, { id, key }: { id?: string; key?: string }) =>
  (token: ApiToken): boolean =>
    key ? token.key === keyHashOf(call, key) : token.id === id;

export const tokenActions = {
  "token.create": action({
    summary: "A token for the CLI or the HTTP API. It is shown only once",
    role: "viewer",
    input: forWhom.extend({
      name: z
        .string()
        .trim()
        .regex(/^\P{Cc}{1,100}$/u, "Give one line of at most 100 characters")
        .optional()
        .describe("What it is for"),
      scopes: scopesField
        .min(1)
        .default(["write"])
        .describe("Each includes the ones before it: read, write, release. The person's role applies too"),
      days: z.int().min(1).max(3650).optional().describe("How long it lasts. By default until it is revoked"),
    }),
    output: z.object({ token: z.string(), ...tokenFields }),
    audit: withoutKey,
    made: (token) => ({ token: tokenLabel(token), name: "", login: token.login }),
    async run(call, { key, ...input }) {
      const login = await owner(call, input.login);
      const widest = scopes.findLast((scope) => input.scopes.includes(scope)) ?? "read";
      if (widest === "release") requireScope(call.person, "release", "Making a token that can release");
      const grant = {
        name: input.name ?? null,
        scopes: scopesUpTo(widest),
        expiresAt: expiry(call, input.days),
      };
      const { token, expiresAt } = await issue(call, { kind: "api", login, ...grant }, input, key);
      await announceAccess(call.db);
      return {
        token,
        id: tokenId(token),
        login,
        ...grant,
        expiresAt: expiresAt?.toISOString() ?? null,
      };
    },
  }),

  "token.list": action({
    summary: "Your tokens. An admin sees everybody's",
    role: "viewer",
    input: nothing,
    output: z.array(
      z.object({
        ...tokenFields,
        local: z.boolean().describe("The installation's own CLI uses it, so it cannot be revoked"),
        createdAt: time,
        lastUsedAt: time.nullable().describe("To the minute"),
      }),
    ),
    run: async (call) =>
      (await visibleTokens(call)).map((token) => ({
        ...token,
        createdAt: token.createdAt.toISOString(),
        expiresAt: token.expiresAt?.toISOString() ?? null,
        lastUsedAt: token.lastUsedAt?.toISOString() ?? null,
      })),
  }),

  "token.revoke": action({
    summary: "End one of your tokens at once. An admin can end anybody's",
    role: "viewer",
    // A token pasted here by mistake must not reach the audit log.
    input: z
      .strictObject({
        id: z
          .string()
          .regex(/^[0-9a-f]{12}$/, "Give a token's id, as the list shows it")
          .optional(),
        key: keyField.describe("In place of the id: the key that it was made with, if that reply was lost"),
      })
      .refine(({ id, key }) => !id !== !key, { path: ["id"], error: "Give a token's id, or else its key" }),
    output: z.object({ revoked: z.string() }),
    audit: withoutKey,
    async names(call, input) {
      const token = (await listApiTokens(call.db)).find(isMeant(call, input));
      return token ? { token: tokenLabel(token), id: "", login: token.login } : {};
    },
    async run(call, input) {
      const token = (await visibleTokens(call)).find(isMeant(call, input));
      if (!token)
        throw new Refusal(
          "not_found",
          `You have no token ${input.id ?? "with that key"}.`,
          "It may have ended already. See: beeverforge token list",
        );
      if (token.local) {
        throw new Refusal(
          "conflict",
          "That token is the installation's own, and would come back at the next start.",
          "To replace it, delete factory/admin-token in the secrets folder and start the factory again.",
        );
      }
      await revokeApiToken(call.db, token.id);
      return { revoked: token.id };
    },
  }),
};
