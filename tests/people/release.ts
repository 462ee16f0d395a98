import { expect, test } from "vitest";
import { startDeployer } from "../support/deployer.ts";
import { bearer, joined, newVisitor, PASSWORD, tokenOf } from "./visitor.ts";

export function releaseTests(factory) {
  test("of two people's answers one counts, and an approval takes the password or the release scope", async () => {
    const deployer = await startDeployer();
    const shop = await factory.project({ manifest: { environments: deployer.environments() } });
    deployer.follow(shop.repo);
    const card = await shop.card();
    const browser = await joined(factory, "in-browser", "approver");
    const token = await tokenOf(factory, "by-token", "approver", "write");
    const answer = (option, headers) =>
      browser.act("answer", { project: shop.name, card: card.id, option }, headers);

    await card.waitsOn("merge");
    const both = await Promise.all([answer("merge"), answer("merge", bearer(token))]);
    expect(both.map(({ code }) => code).sort()).toEqual(["conflict", "ok"]);
    const [winner, { body }] = both[0].code === "ok" ? ["in-browser", both[1]] : ["by-token", both[0]];
    expect(body.error.message).toContain(`${winner} has already answered that wait with merge`);
    await card.waitsOn("promote");
    expect((await answer("merge")).body.error.message).toContain(`${winner} has already answered`);
    expect(shop.repo.merges()).toHaveLength(1);

    expect((await answer("approve", bearer(token))).body.error.message).toContain("release scope");
    expect((await answer("approve")).code).toBe("sign_in_again");
    expect((await browser.signInAgain("not the password")).code).toBe("forbidden");
    expect((await answer("approve")).code).toBe("sign_in_again");
    await browser.signInAgain();
    await factory.sql`update browser_sessions set confirmed_at = confirmed_at - interval '5 minutes'`;
    expect((await answer("approve")).code).toBe("sign_in_again");
    expect(shop.repo.tags()).toEqual([]);

    await browser.signInAgain();
    expect((await answer("approve")).code).toBe("ok");
    await card.ends("done");
    expect(shop.repo.git("tag", "--list", "-n9")).toContain("Approved by in-browser");
  });

  test("whatever hands out the power to release takes it too", async () => {
    const browser = await joined(factory, "second-admin", "admin");
    const elsewhere = newVisitor(factory);
    await elsewhere.signIn("second-admin");
    const { token } = (await browser.act("token.create")).body;
    const grants = [
      ["token.create", { scopes: ["release"] }],
      ["token.create", { login: "admin", scopes: ["read", "release"] }],
      ["password-link", { login: "admin" }],
      ["invitation.create", { login: "accomplice", role: "approver" }],
      ["person.set", { login: "promoted", role: "admin" }],
    ];
    const outcomes = async (visitor, headers) => {
      const codes = new Set();
      for (const [name, input] of grants) codes.add((await visitor.act(name, input, headers)).code);
      return [...codes];
    };
    expect(await outcomes(browser)).toEqual(["sign_in_again"]);
    await browser.signInAgain();
    expect(await outcomes(browser, bearer(token))).toEqual(["forbidden"]);
    expect(await outcomes(elsewhere)).toEqual(["sign_in_again"]);
    expect(await outcomes(browser)).toEqual(["ok"]);
  });

  test("an approver's first password takes a fresh link from somebody who may release", async () => {
    const token = await tokenOf(factory, "linked", "approver", "write");
    async function cameBy(...maker) {
      const browser = newVisitor(factory);
      await browser.get((await factory.act("sign-in-link", { login: "linked" }, ...maker)).url);
      return browser;
    }
    const choose = async (browser) => (await browser.post("/auth/password", { password: PASSWORD })).code;
    const weak = await cameBy(token);
    expect(await choose(weak)).toBe("forbidden");
    expect((await weak.signInAgain("")).code).toBe("forbidden");

    const stale = await cameBy();
    await factory.sql`update browser_sessions set created_at = now() - interval '1 day' where user_id = 'linked'`;
    expect(await choose(stale)).toBe("forbidden");
    expect(await choose(await cameBy())).toBe("ok");
    expect(await choose(await cameBy())).toBe("forbidden");
  });
}
