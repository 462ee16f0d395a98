import { expect, test } from "vitest";
import { bearer, joined, newVisitor } from "./visitor.ts";

export function auditTests(factory) {
  const find = (search) => factory.act("audit.list", { search });
  const lines = ({ details }) => details.map(({ label, value }) => `${label}: ${value}`);
  const make = (name, more) => factory.act("token.create", { name, ...more });

  test("it names the token that was made, that acted, that was revoked and that was refused", async () => {
    const { id, token } = await make("Nightly build");
    await factory.act("spending.cap", { usd: null }, token);
    await expect(factory.act("token.create", { scopes: ["release"] }, token)).rejects.toThrow("scope");
    await factory.act("token.revoke", { id });
    for (const _ of [1, 2])
      await expect(factory.act("card.list", {}, token)).rejects.toThrow("does not know");

    const own = { id, name: "Nightly build" };
    const named = expect.arrayContaining([`Token: “Nightly build” (${id})`, "Person: admin"]);
    const entries = (await find("nightly build")).reverse();
    expect(entries.map((it) => ({ ...it, details: lines(it) }))).toMatchObject([
      { title: "Make a token", token: { name: "Local CLI" }, details: named },
      { title: "Set the daily cap", token: own, details: ["US dollars: none"], refusal: null },
      { title: "Make a token", token: own, refusal: expect.stringContaining("release scope") },
      { title: "Revoke a token", token: { name: "Local CLI" }, details: named },
      { person: "admin", token: own, input: { action: "card.list" }, refusal: "The token has been revoked." },
    ]);
    const { stdout } = await factory.cli(["audit", id, "refused"]);
    expect(stdout).toContain(`Send a request, by admin with the token “Nightly build” (${id})`);
    expect(stdout).toContain("Refused: The token has been revoked.");
    expect(stdout).not.toContain("daily cap");
  });

  test("it names a token that has expired, has lost its person, may not read or sent nonsense", async () => {
    await factory.act("person.set", { login: "leaver", role: "viewer" });
    const refusalOf = async ({ id, token }, name = "status", input = {}) => {
      await newVisitor(factory).act(name, input, bearer(token));
      const [entry] = await find(id);
      return `${entry.person} ${entry.token.name}: ${entry.refusal}`;
    };
    const [old, orphan] = [await make("Old"), await make("Orphan", { login: "leaver" })];
    expect(await refusalOf(orphan, "person.list")).toMatch(/^leaver Orphan: .* takes the admin role/);
    expect(await refusalOf(old, "spending.cap", { "typed-secret": 1 })).toBe(
      "admin Old: The input was not valid.",
    );
    await factory.sql`update tokens set expires_at = now() where name = 'Old'`;
    expect(await refusalOf(old)).toBe("admin Old: The token has expired.");
    // Making a token clears the expired ones away.
    await make("Newer");
    expect(await refusalOf(old)).toBe("admin Old: The token has expired.");
    await factory.act("person.remove", { login: "leaver" });
    expect(await refusalOf(orphan)).toBe("leaver Orphan: The token ended when its person was removed.");
    expect(await find("typed-secret")).toEqual([]);
  });

  test("a token that is pasted as a name is not kept in it, and a browser has no token", async () => {
    const { token } = await make("Pasted");
    await (await joined(factory, "paster", "viewer")).act("token.create", { name: token });
    expect(await find("paster token.create")).toMatchObject([{ token: null, input: { name: "bf_***" } }]);
    expect(JSON.stringify(await factory.sql`select * from audit`)).not.toContain(token);
  });

  test("cards, wishes and proposals keep the names that they had, also once their project is gone", async () => {
    const { name: project } = await factory.project();
    const { sql } = factory;
    for (const title of ['Sell "caps"', "Sell mugs"]) await factory.act("card.create", { project, title });
    await factory.act("card.edit", { project, card: 1, title: "Sell hats" });
    const [wish] = await sql`insert into wishes (project, requester, requirement)
      values (${project}, 'admin', ${sql.json({ title: "Gift wrap", text: "" })}) returning id`;
    await factory.act("product.drop", { wish: Number(wish.id) });
    const input = { project, card: 2, column: "backlog", before: 1 };
    const proposal = { action: "card.move", input, label: "Do mugs first", detail: null, anchor: null };
    await sql`insert into exchanges (id, project, purpose, card, state, reply)
      values ('role1', ${project}, 'question', 2, 'answered', ${sql.json({ text: "", proposal })})`;
    await factory.act("lead.confirm", { id: "role1" });
    await factory.act("project.remove", { name: project });

    const shown = async (search) => (await find(search)).map((it) => [it.title, ...lines(it)].join("; "));
    expect(await shown(`${project} #1 "caps"`)).toEqual([
      expect.stringContaining(`Edit a ticket; Card: ${project} #1 “Sell "caps"”; Title: Sell hats`),
      expect.stringContaining(`Create a card; Card: ${project} #1 “Sell "caps"”`),
    ]);
    expect(await shown("gift wrap")).toEqual([
      `Give up a wish; Project: ${project}; Wish: ${wish.id} “Gift wrap”`,
    ]);
    expect(await shown("confirm a proposal mugs")).toEqual([
      `Confirm a proposal; Card: ${project} #2 “Sell mugs”; Proposal: Do mugs first`,
    ]);
    expect(await shown("move hats")).toEqual([expect.stringContaining(`Before: ${project} #1 “Sell hats”`)]);
  });

  test("cards that are imported or archived together are each named", async () => {
    const { name: project } = await factory.project();
    const files = ["Socks", "Shoes"].map((title, index) => ({ name: `${index}.md`, text: `# ${title}\n` }));
    await factory.act("card.import", { project, files });
    await factory.act("cards.archive", { project, cards: [1, 2] });
    const cards = `Cards: ${project} #1 “Socks”, ${project} #2 “Shoes”`;
    expect((await find("shoes")).map((it) => [it.title, lines(it)[0]])).toEqual([
      ["Archive cards", cards],
      ["Import tickets", cards],
    ]);
  });

  test("marking the digest as seen leaves no entry", async () => {
    const [latest] = await find("");
    await factory.act("digest.seen", { until: new Date().toISOString() });
    expect((await find(""))[0]).toEqual(latest);
  });

  test("an entry of an earlier version shows as labelled values", async () => {
    const input = {
      name: "elder",
      hosts: ["a", "b"],
      roles: { review: { modelUrl: "http://a.test" } },
      productRole: true,
    };
    await factory.sql`insert into audit (person, action, input) values ('admin', 'project.set', ${factory.sql.json(input)})`;
    const [entry] = await find("elder");
    expect(entry).toMatchObject({ token: null, channel: null, input });
    expect(lines(entry)).toEqual([
      "Name: elder",
      "Hosts: a, b",
      "Roles, review, model url: http://a.test",
      "Product role: yes",
    ]);
  });
}
