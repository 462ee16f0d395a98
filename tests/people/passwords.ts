import { expect, test } from "vitest";
import { attemptLimiter, signedInBudgets, signInBudgets } from "../../actions/http/attempts.ts";
import { auditOf, joined, newVisitor, PASSWORD } from "./visitor.ts";

const ANOTHER = "copper meadow whistle";

export function passwordTests(factory) {
  const invite = async (login, role = "viewer", token = undefined) =>
    (await factory.act("invitation.create", { login, role }, token)).url;

  test("an invitation admits one person, and a weak password does not use it up", async () => {
    const url = await invite("Newcomer", "operator");
    for (const weak of ["short", "aaaaaaaaaaaaaaaa", "newcomernewcomer"])
      expect((await newVisitor(factory).accept(url, weak)).code).toBe("invalid");
    const both = await Promise.all([1, 2].map(() => newVisitor(factory).accept(url)));
    expect(both.map(({ code }) => code).sort()).toEqual(["not_found", "ok"]);

    const browser = newVisitor(factory);
    const { headers } = await browser.signIn(" NewComer ");
    expect(headers["set-cookie"].join()).toMatch(/HttpOnly; SameSite=Lax/);
    expect((await browser.act("status")).body).toMatchObject({ login: "newcomer", role: "operator" });
    await expect(invite("newcomer")).rejects.toThrow("is here already");
  });

  test("an invitation ends when it is revoked, replaced or old, or its admin is no longer one", async () => {
    await factory.act("person.set", { login: "former", role: "admin" });
    const { token } = await factory.act("token.create", { login: "former" });
    const urls = [await invite("orphaned", "viewer", token)];
    for (const login of ["revoked", "replaced", "expired"]) urls.push(await invite(login));
    await factory.act("person.set", { login: "former", role: "operator" });
    await factory.act("invitation.revoke", { login: "revoked" });
    await invite("replaced");
    await factory.sql`update invitations set expires_at = now() where login = 'expired'`;
    for (const url of urls) expect((await newVisitor(factory).accept(url)).code).toBe("not_found");
  });

  test("a change takes the present password, and signs the other browsers out", async () => {
    const first = await joined(factory, "changer", "viewer");
    const second = newVisitor(factory);
    await second.signIn("changer");
    expect((await first.post("/auth/password", { password: ANOTHER })).code).toBe("forbidden");
    expect((await first.post("/auth/password", { password: ANOTHER, current: PASSWORD })).code).toBe("ok");
    expect((await first.act("status")).code).toBe("ok");
    expect((await second.act("status")).code).toBe("unauthenticated");
    expect((await second.signIn("changer")).code).toBe("unauthenticated");
    expect((await second.signIn("changer", ANOTHER)).code).toBe("ok");
  });

  test("an admin's link replaces a lost password", async () => {
    const lost = await joined(factory, "forgetful", "viewer");
    const found = newVisitor(factory);
    await found.accept((await factory.act("password-link", { login: "forgetful" })).url, ANOTHER);
    expect((await found.act("status")).body).toMatchObject({ login: "forgetful", role: "viewer" });
    expect((await lost.act("status")).code).toBe("unauthenticated");
    expect((await lost.signIn("forgetful", ANOTHER)).code).toBe("ok");
  });

  test("after five wrong passwords an address has to wait, whatever it claims, and the person does not", async () => {
    await joined(factory, "guessed", "viewer");
    const guesser = newVisitor(factory);
    const guesses = [1, 2, 3, 4, 5, 6, 7].map((n) =>
      guesser.signIn("guessed", `guess ${n}`, { "x-forwarded-for": `198.51.100.${n}, ${guesser.address}` }),
    );
    const statuses = (await Promise.all(guesses)).map(({ status }) => status);
    expect(statuses.sort()).toEqual([401, 401, 401, 401, 401, 429, 429]);
    const { code, headers } = await guesser.signIn("guessed");
    expect(code).toBe("rate_limited");
    expect(Number(headers["retry-after"])).toBeGreaterThan(0);
    expect((await newVisitor(factory).signIn("guessed")).code).toBe("ok");

    const own = async (action) =>
      (await auditOf(factory, action)).filter(({ input }) => input.address === guesser.address);
    expect(await own("sign-in")).toHaveLength(5);
    expect(await own("request")).toMatchObject([{ refusal: expect.stringContaining("too many") }]);
  });

  test("a new password ends every lock-out of its login, and no other login's", () => {
    const limiter = attemptLimiter();
    function isRefused(budgets) {
      try {
        limiter.attempt({ header() {} }, budgets);
        return false;
      } catch {
        return true;
      }
    }
    const addresses = ["192.0.2.1", "192.0.2.2", "192.0.2.3", "2001:db8::4"];
    const own = [...addresses.map((address) => signInBudgets("locked", address)), signedInBudgets("locked")];
    // With these, the first address has spent its own budget too.
    const others = ["a", "b", "c", "d", "e"].map((login) => signInBudgets(login, addresses[0]));
    for (const budgets of [...own, ...others]) for (const _ of Array(5)) isRefused(budgets);
    own.push(signInBudgets("locked", "192.0.2.9"));
    expect(own.map(isRefused)).not.toContain(false);
    limiter.forgive("locked");
    expect(own.map(isRefused)).not.toContain(true);
    expect(others.map(isRefused)).not.toContain(false);
  });

  test("an unknown login is answered like a wrong password, and there is no sign-up", async () => {
    const stranger = newVisitor(factory);
    const unknown = await stranger.signIn("nobody");
    expect(unknown.status).toBe(401);
    expect((await stranger.signIn("admin")).body).toEqual(unknown.body);
    const form = { email: "nobody@example.test", name: "nobody", password: PASSWORD };
    for (const path of ["/api/auth/sign-up/email", "/auth/sign-up/email"])
      expect((await stranger.post(path, form)).status).toBe(404);
  });

  test("no password, link or token is stored or logged, even one typed as a login", async () => {
    const url = await invite("discreet");
    const browser = newVisitor(factory);
    await browser.accept(url);
    await browser.signIn("mistyped-secret-phrase");
    const { token } = (await browser.act("token.create")).body;
    const link = new URL((await browser.act("sign-in-link")).body.url);
    await browser.act("token.revoke", { id: token });
    const { sql } = factory;
    const tables = ["audit", "tokens", "passwords", "invitations", "browser_sessions"];
    const stored = JSON.stringify(await Promise.all(tables.map((name) => sql`select * from ${sql(name)}`)));
    expect(stored).toContain("discreet");
    const secrets = [PASSWORD, "mistyped-secret", token, url.split("#")[1], link.searchParams.get("token")];
    for (const secret of secrets) expect(stored + factory.output).not.toContain(secret);
  });
}
