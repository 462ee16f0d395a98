import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { hashOf } from "../../db/people/people.ts";
import { newVisitor, tokenOf } from "./visitor.ts";

export function retryTests(factory) {
  const twenty = (name, input) => Promise.all(Array.from({ length: 20 }, () => factory.act(name, input)));
  const named = async (name) => (await factory.act("token.list")).filter((it) => it.name === name);

  test("of credentials that are added under one name at once, one is stored and the others are refused", async () => {
    const add = (name, value) => factory.act("credential.set", { name, value, replace: false });
    const values = ["MY_SECRET", "my-secret", "My_Secret"];
    const results = await Promise.allSettled(values.map((name) => add(name, `value of ${name}`)));
    expect(results.map((it) => it.reason?.code ?? "ok").sort()).toEqual(["conflict", "conflict", "ok"]);
    const winner = values[results.findIndex(({ status }) => status === "fulfilled")];
    await add("my-secret", `value of ${winner}`);

    const [{ updatedAt: version }] = await factory.act("credential.list");
    const rotate = (...flags) =>
      factory.cli(["credential", "set", "my-secret", ...flags], { input: "rotated" });
    expect((await rotate("--no-replace")).stderr).toContain("already a credential MY_SECRET");
    expect((await rotate()).code).toBe(0);
    const stale = { name: "MY_SECRET", version };
    await expect(factory.act("credential.set", { ...stale, value: "late" })).rejects.toThrow("meanwhile");
    await expect(factory.act("credential.remove", stale)).rejects.toThrow("meanwhile");
    await add("MY_SECRET", "rotated");
  });

  test("a role change is refused if the person has another role by now, or is gone", async () => {
    const set = (role, from) => factory.act("person.set", { login: "contested", role, from });
    await set("viewer");
    const both = await Promise.allSettled([set("operator", "viewer"), set("approver", "viewer")]);
    expect(both.map((it) => it.reason?.code ?? "ok").sort()).toEqual(["conflict", "ok"]);
    await set(both.find((it) => it.value).value.role, "viewer");
    await factory.act("person.remove", { login: "contested" });
    await expect(set("admin", "viewer")).rejects.toThrow("removed meanwhile");
  });

  test.each([
    ["token.create", { name: "twenty", days: 3 }, "tokens"],
    ["sign-in-link", {}, "tokens"],
    ["chat.code", {}, "tokens"],
    ["invitation.create", { login: "twenty", role: "viewer", replace: false }, "invitations"],
    ["password-link", { login: "admin" }, "invitations"],
  ])("twenty calls of %s with one key make one secret, which every call gets", async (name, input, table) => {
    const hashes = async () =>
      (await factory.sql`select hash from ${factory.sql(table)}`).map((it) => it.hash);
    const before = await hashes();
    const replies = await twenty(name, { ...input, key: "one-key" });
    expect(replies).toEqual(Array(20).fill(replies[0]));
    const [secret] = /bf_[\w-]+/.exec(JSON.stringify(replies[0]));
    expect((await hashes()).filter((hash) => !before.includes(hash))).toEqual([hashOf(secret)]);
    expect(JSON.stringify(await factory.sql`select * from audit`)).not.toContain("one-key");
  });

  test("a key gives its token to nobody else, for nothing else, not after a day, and not once it is revoked", async () => {
    const input = { name: "keyed", key: "guessable" };
    const first = await factory.act("token.create", input);
    const sibling = (await factory.act("token.create")).token;
    for (const other of [sibling, await tokenOf(factory, "guesser", "admin", "write")])
      expect((await factory.act("token.create", input, other)).token).not.toBe(first.token);
    await expect(factory.act("token.create", { ...input, days: 1 })).rejects.toThrow("another request");

    expect(await factory.act("token.revoke", { key: input.key })).toEqual({ revoked: first.id });
    const second = await factory.act("token.create", input);
    expect(second.token).not.toBe(first.token);
    await factory.sql`update tokens set created_at = now() - interval '25 hours' where name = 'keyed'`;
    await expect(factory.act("token.create", input)).rejects.toThrow("a day ago");
    await expect(factory.act("token.revoke", {})).rejects.toThrow("Give a token's id");
  });

  test("an open invitation is replaced or revoked only by somebody who knows of it", async () => {
    const invite = (more) => factory.act("invitation.create", { login: "wanted", role: "viewer", ...more });
    const first = await invite();
    await expect(invite({ replace: false })).rejects.toThrow("admin has already invited wanted, as viewer");
    const second = await invite();
    const stale = { login: "wanted", expiresAt: first.expiresAt };
    await expect(factory.act("invitation.revoke", stale)).rejects.toThrow("replaced meanwhile");
    expect((await newVisitor(factory).accept(second.url)).code).toBe("ok");
  });

  test("the CLI gets its token after a lost reply, and says how to if all are lost", async () => {
    let losses = 0;
    const lossy = createServer(async (request, response) => {
      const reply = await factory.act(request.url.split("/").at(-1), JSON.parse(await text(request)));
      if (losses-- > 0) response.destroy();
      else response.end(JSON.stringify(reply));
    });
    await once(lossy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => lossy.close());
    const env = { BEEVERFORGE_URL: `http://127.0.0.1:${lossy.address().port}`, BEEVERFORGE_TOKEN: "unused" };
    const create = (...more) =>
      factory.cli(["token", "create", "--name", "lossy", "--json", ...more], { env });
    losses = 3;
    const [, key] = /--key (\S+)/.exec((await create()).stderr);
    const { id } = (await create("--key", key)).json();
    expect(await named("lossy")).toMatchObject([{ id }]);
  });
}
