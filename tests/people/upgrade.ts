import { createHash } from "node:crypto";
import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { earlierDatabase } from "../support/earlier-database.ts";
import { newVisitor, PASSWORD } from "./visitor.ts";

/** With the tables and rows that the versions up to migration 0003 wrote. */
export const databaseBeforePasswords = () =>
  earlierDatabase(4, async (db) => {
    await db.execute(sql`insert into beeverforge.people (login, role) values ('earlier', 'approver')`);
    for (const kind of ["api", "session", "link"]) {
      const hash = createHash("sha256").update(`bf_earlier_${kind}`).digest("hex");
      const expiry = kind === "api" ? sql`null` : sql`now() + interval '1 day'`;
      await db.execute(
        sql`insert into beeverforge.tokens (hash, login, kind, expires_at) values (${hash}, 'earlier', ${kind}, ${expiry})`,
      );
    }
  });

export function upgradeTests(factory) {
  test("a token keeps all that it could do, and is listed", async () => {
    const scopes = ["read", "write", "release"];
    expect(await factory.act("status", {}, "bf_earlier_api")).toMatchObject({ login: "earlier", scopes });
    expect(await factory.act("token.list", {}, "bf_earlier_api")).toMatchObject([
      { scopes, expiresAt: null },
    ]);
  });

  test("an unused link signs in", async () => {
    const browser = newVisitor(factory);
    expect((await browser.get("/auth/link?token=bf_earlier_link")).headers.location).toBe("/");
    expect((await browser.act("status")).body).toMatchObject({ login: "earlier", mayChoosePassword: true });
  });

  test("a session is deleted, and its person comes back in through a password link", async () => {
    expect([...(await factory.sql`select 1 from beeverforge.tokens where kind = 'session'`)]).toEqual([]);
    const browser = newVisitor(factory);
    browser.cookies.set(`beeverforge_${new URL(factory.url).port}`, "bf_earlier_session");
    expect((await browser.act("status")).status).toBe(401);

    await browser.accept((await factory.act("password-link", { login: "earlier" })).url, PASSWORD);
    await browser.signInAgain();
    expect((await browser.act("status")).body).toMatchObject({
      login: "earlier",
      scopes: ["read", "write", "release"],
    });
  });
}
