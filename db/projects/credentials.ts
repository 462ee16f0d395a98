import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { asc, eq, inArray, sql } from "drizzle-orm";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Db } from "../connect.ts";
import { lockUntilCommit } from "../locks.ts";
import { addKept, readCurrentAndKept, readKept } from "./kept-secrets.ts";
import { credentials } from "./tables.ts";

export interface Credential {
  name: string;
  value: string;
  pausedUntil: Date | null;
}

/** Sees when the value that would be lost was set, and throws to keep it. No other change comes in between. */
export type LossCheck = (updatedAt: Date) => void;

export interface Vault {
  /** For a value that has to reach the worker before it is stored. */
  cipher: ReturnType<typeof cipherOf>;
  set(name: string, value: string, check?: LossCheck): Promise<void>;
  remove(name: string, check?: LossCheck): Promise<boolean>;
  list(): Promise<{ name: string; updatedAt: Date; pausedUntil: Date | null }[]>;
  /** Read afresh for each use, so that a replaced credential takes effect in running jobs. */
  all(): Promise<Credential[]>;
  pause(name: string, until: Date): Promise<void>;
  /** Every value, and those that were replaced or removed during work that is still under way, or during this job. */
  secrets(jobId?: string): Promise<string[]>;
  /** Makes a value that is stored elsewhere one of the `secrets` of all work that is under way. */
  keepSecret(name: string, value: string): Promise<void>;
}

/** Credentials under AES-256-GCM. Each is bound to its name, so one vendor's can never pass for another's. */
export function cipherOf(
  secret: string,
): Record<"encrypt" | "decrypt", (name: string, text: string) => string> {
  const key = createHash("sha256").update(secret).digest();

  function encrypt(name: string, value: string): string {
    const iv = randomBytes(12);
    const cipher = createCipheriv("aes-256-gcm", key, iv).setAAD(Buffer.from(name));
    const body = Buffer.concat([cipher.update(value), cipher.final()]);
    return Buffer.concat([iv, cipher.getAuthTag(), body]).toString("base64");
  }

  function decrypt(name: string, encrypted: string): string {
    const data = Buffer.from(encrypted, "base64");
    try {
      const cipher = createDecipheriv("aes-256-gcm", key, data.subarray(0, 12)).setAAD(Buffer.from(name));
      cipher.setAuthTag(data.subarray(12, 28));
      return Buffer.concat([cipher.update(data.subarray(28)), cipher.final()]).toString();
    } catch {
      throw new Refusal(
        "conflict",
        `The credential ${name} was stored under another encryption key.`,
        `Restore the installation's secrets folder, or run: beeverforge credential set ${name}`,
      );
    }
  }

  return { encrypt, decrypt };
}

export function openVault(db: Db, secret: string): Vault {
  const { encrypt, decrypt } = cipherOf(secret);

  /** One that was stored under another key cannot have been given to a box. */
  function readable({ name, encrypted }: { name: string; encrypted: string }): string[] {
    try {
      return [decrypt(name, encrypted)];
    } catch {
      return [];
    }
  }

  /** Changes a credential, and keeps its old value, which boxes may still have. False if it had none. */
  const retire = (
    name: string,
    change: (tx: Db, old?: typeof credentials.$inferSelect) => PromiseLike<unknown>,
  ): Promise<boolean> =>
    db.transaction(async (tx) => {
      await lockUntilCommit(tx, `credential ${name}`);
      const [old] = await tx.select().from(credentials).where(eq(credentials.name, name));
      await change(tx, old);
      if (old) await addKept(tx, { name, encrypted: old.encrypted });
      return old !== undefined;
    });

  const vault: Vault = {
    cipher: { encrypt, decrypt },
    async set(name, value, check) {
      const set = { encrypted: encrypt(name, value), pausedUntil: null, updatedAt: sql`now()` };
      await retire(name, (tx, old) => {
        if (old && !readable(old).includes(value)) check?.(old.updatedAt);
        return tx
          .insert(credentials)
          .values({ name, ...set })
          .onConflictDoUpdate({ target: credentials.name, set });
      });
    },
    remove: (name, check) =>
      retire(name, (tx, old) => {
        if (old) check?.(old.updatedAt);
        return tx.delete(credentials).where(eq(credentials.name, name));
      }),
    list() {
      const { name, updatedAt, pausedUntil } = credentials;
      return db.select({ name, updatedAt, pausedUntil }).from(credentials).orderBy(asc(name));
    },
    async all() {
      const rows = await db.select().from(credentials);
      return rows.map(({ name, encrypted, pausedUntil }) => ({
        name,
        value: decrypt(name, encrypted),
        pausedUntil,
      }));
    },
    async pause(name, until) {
      const pausedUntil = sql`greatest(${credentials.pausedUntil}, ${until.toISOString()}::timestamptz)`;
      await db.update(credentials).set({ pausedUntil }).where(eq(credentials.name, name));
    },
    async secrets(jobId) {
      const rows = await readCurrentAndKept(db, jobId);
      return [...new Set(rows.flatMap((it) => (it.isKept ? readable(it) : decrypt(it.name, it.encrypted))))];
    },
    async keepSecret(name, value) {
      if ((await vault.all()).some((it) => it.value === value)) return;
      const earlier = (await readKept(db)).filter((it) => readable(it).includes(value));
      await addKept(db, { name, encrypted: encrypt(name, value) }, earlier);
    },
  };
  return vault;
}

/** Of these credentials, marks the one that has gone longest without a pass as taken, and gives its name. */
export function takeLongestRested(db: Db, names: string[]): Promise<string | undefined> {
  return db.transaction(async (tx) => {
    await lockUntilCommit(tx, "token pool");
    const [rested] = await tx
      .select({ name: credentials.name })
      .from(credentials)
      .where(inArray(credentials.name, names))
      .orderBy(sql`${credentials.takenAt} nulls first`, asc(credentials.name))
      .limit(1);
    if (rested)
      await tx
        .update(credentials)
        .set({ takenAt: sql`clock_timestamp()` })
        .where(eq(credentials.name, rested.name));
    return rested?.name;
  });
}
