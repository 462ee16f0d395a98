import { and, eq, lte } from "drizzle-orm";
import { scopesUpTo } from "../../core/contracts/people.ts";
import type { Db } from "../connect.ts";
import { lockUntilCommit } from "../locks.ts";
import { DAY_MS, endTokens, hashOf } from "./people.ts";
import { tokens } from "./tables.ts";

export const tokenLifetimesMs = { api: null, link: DAY_MS, chat: 15 * 60_000 } as const;

/** What a request for a secret has in common with its retries. */
export interface Retryable {
  keyHash: string;
  secretAt(createdAt: Date): string;
}

export type NewToken = { login: string; kind: keyof typeof tokenLifetimesMs } & Partial<
  Pick<typeof tokens.$inferSelect, "name" | "scopes" | "expiresAt">
>;

export interface Issued {
  token: string;
  expiresAt: Date | null;
}

/** Makes a token, or gives the one that an earlier try made. Null if the key is another request's, or a day old. */
export function issueOnce(
  db: Db,
  wanted: NewToken,
  { keyHash, secretAt }: Retryable,
): Promise<Issued | null> {
  return db.transaction(async (tx) => {
    await lockUntilCommit(tx, "tokens");
    const createdAt = new Date();
    await endTokens(tx, lte(tokens.expiresAt, createdAt), "expired");
    const [earlier] = await tx
      .select()
      .from(tokens)
      .where(and(eq(tokens.key, keyHash), eq(tokens.kind, wanted.kind)));
    if (earlier) {
      const token = secretAt(earlier.createdAt);
      const isRetry = hashOf(token) === earlier.hash && +createdAt - +earlier.createdAt < DAY_MS;
      return isRetry ? { token, expiresAt: earlier.expiresAt } : null;
    }
    const token = secretAt(createdAt);
    const lifetime = tokenLifetimesMs[wanted.kind];
    const row = {
      scopes: scopesUpTo("write"),
      expiresAt: lifetime === null ? null : new Date(+createdAt + lifetime),
      ...wanted,
    };
    await tx.insert(tokens).values({ ...row, hash: hashOf(token), key: keyHash, createdAt });
    return { token, expiresAt: row.expiresAt };
  });
}
