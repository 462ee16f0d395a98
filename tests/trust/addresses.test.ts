import { expect, onTestFinished, test } from "vitest";
import { says } from "../support/agent.ts";
import { describeWith } from "../support/components.ts";
import { sharedFactory } from "../support/factory.ts";
import { startGitea } from "../support/gitea/server.ts";
import { plainManifest } from "../support/project.ts";
import { MANIFEST, repositoryAt } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

const factory = sharedFactory();
const SECRET = "open-sesame";

/** Changes stored settings, as an earlier version would have taken them. */
const store = (name, settings) =>
  factory.sql`update projects set settings = (settings::jsonb || ${factory.sql.json(settings)})::json where name = ${name}`;
const stored = async (name) =>
  (await factory.sql`select settings from projects where name = ${name}`)[0].settings;
const listed = async (name) => (await factory.act("project.list")).find((it) => it.name === name);

async function everythingShown(name) {
  const commands = [
    ["project", "list"],
    ["project", "list", "--json"],
    ["doctor", name],
  ];
  const outputs = [];
  for (const command of commands) outputs.push(await factory.cli(command));
  return JSON.stringify([outputs, await factory.act("audit.list", { limit: 1000 }), factory.output]);
}

test("an address with a secret is refused in every setting, and nothing keeps the secret", async () => {
  const shop = await factory.project();
  const before = await stored(shop.name);
  for (const address of [`http://${SECRET}@127.0.0.1:1/a/b`, `http://127.0.0.1:1/a/b?token=${SECRET}`]) {
    const fields = ["repo", "forgeUrl", "trackerUrl", "trackerRepo", "modelUrl"];
    for (const given of [
      ...fields.map((it) => ({ [it]: address })),
      { roles: { review: { modelUrl: address } } },
    ]) {
      const add = { name: "other", repo: shop.repo.path, ...given };
      for (const [action, input] of [
        ["project.add", add],
        ["project.set", { name: shop.name, ...given }],
      ]) {
        const { code, message, remedy } = await factory.act(action, input).catch((error) => error);
        expect([code, remedy]).toEqual(["invalid", expect.stringContaining("credential set")]);
        expect(message + remedy).not.toContain(SECRET);
      }
    }
  }
  const rows = [await factory.sql`select * from audit`, await factory.sql`select * from work`];
  expect(JSON.stringify(rows)).toContain("http://***@127.0.0.1:1/a/b");
  expect(JSON.stringify(rows)).not.toContain(SECRET);
  expect(await stored(shop.name)).toEqual(before);
});

test("plain pushes to a remote address have to be chosen", async () => {
  const shop = await factory.project();
  const before = await stored(shop.name);
  const addresses = ["http", "https", "ssh", "git"].map((scheme) => `${scheme}://127.0.0.1:1/a/b.git`);
  for (const repo of [...addresses, "git@127.0.0.1:a/b.git", "127.0.0.1:a/b"]) {
    for (const [action, name] of [
      ["project.add", "remote"],
      ["project.set", shop.name],
    ])
      await expect(factory.act(action, { name, repo })).rejects.toMatchObject({
        code: "invalid",
        remedy: expect.stringContaining("--forge local"),
      });
  }
  expect([await stored(shop.name), await listed("remote")]).toEqual([before, undefined]);
  await expect(
    factory.act("project.add", { name: "remote", repo: addresses[0], forge: "local" }),
  ).rejects.toThrow("could not be reached");
});

test("a model's stored password goes on working through a save of what was shown, and is masked", async () => {
  const shop = await factory.project({
    agent: { implement: 'echo "$BEEVERFORGE_MODEL_URL" | tee "$DIR/address"; touch done' },
  });
  const modelUrl = `http://me:${SECRET}@127.0.0.1:1/v1`;
  const roles = { review: { modelUrl: `http://127.0.0.1:1/v1?key=${SECRET}` } };
  await store(shop.name, { modelUrl, roles });
  const { problem, ...form } = await listed(shop.name);
  expect([form.modelUrl, form.roles.review.modelUrl]).toEqual([
    "http://***@127.0.0.1:1/v1",
    "http://127.0.0.1:1/v1?key=***",
  ]);
  const replies = [
    await factory.act("project.set", { name: shop.name, cpus: 1 }),
    await factory.act("project.set", { ...form, roles: { review: { ...form.roles.review, model: "big" } } }),
  ];
  expect(await stored(shop.name)).toMatchObject({
    modelUrl,
    roles: { review: { ...roles.review, model: "big" } },
  });
  expect(replies[0].checks).toContainEqual(expect.objectContaining({ name: "address", status: "warning" }));
  const elsewhere = { name: shop.name, modelUrl: "http://***@127.0.0.1:2/v1" };
  await expect(factory.act("project.set", elsewhere)).rejects.toThrow("modelUrl");

  const card = await shop.card();
  await card.waitsOn("merge");
  expect(repositoryAt(shop.agent.dir).onDisk("address")).toBe(`${modelUrl}\n`);
  expect(await card.log()).toContain("127.0.0.1:1/v1");
  expect(JSON.stringify([replies, await card.log(), await everythingShown(shop.name)])).not.toContain(SECRET);
});

test("the audit log's old rows are masked, and cannot be searched for the secret", async () => {
  const input = {
    name: "ancient",
    modelUrl: `http://me:${SECRET}@127.0.0.1:1`,
    roles: { review: { modelUrl: `http://127.0.0.1:1?key=${SECRET}` } },
  };
  const refusal = `http://${SECRET}@127.0.0.1:1/a.git could not be reached.`;
  await factory.sql`insert into audit (person, action, input, refusal) values ('admin', 'project.add', ${factory.sql.json(input)}, ${refusal})`;
  const [row] = await factory.act("audit.list", { search: "ancient" });
  expect(row).toMatchObject({
    input: {
      modelUrl: "http://***@127.0.0.1:1",
      roles: { review: { modelUrl: "http://127.0.0.1:1?key=***" } },
    },
    refusal: "http://***@127.0.0.1:1/a.git could not be reached.",
  });
  expect(await factory.act("audit.list", { search: SECRET })).toEqual([]);
});

describeWith(["gitea"], "a repository's stored token", () => {
  test("still pushes, and is in no error, earlier error or role's prompt", async () => {
    const gitea = await startGitea();
    onTestFinished(gitea.stop);
    const { slug, clone } = await gitea.repository("shop", {
      [MANIFEST]: { ...plainManifest, merge_policy: "auto" },
    });
    const token = gitea.tokens.factory;
    const address = (path) => `${gitea.url.replace("//", `//${token}@`)}/${path}.git`;
    const shop = await factory.project({
      agent: { tech_lead: says({ answer: "It is gone.", proposal: null }) },
    });
    await store(shop.name, { repo: address(slug) });
    const { checks } = await factory.act("project.set", {
      name: shop.name,
      repo: (await listed(shop.name)).repo,
    });
    expect(checks.map(({ message }) => message).join()).toContain("cannot read a server's branch protection");
    await (await shop.card()).ends("done");
    clone.git("pull", "--quiet");
    expect(clone.show("hello.txt")).toBe("hello");

    await store(shop.name, { repo: address("owner/gone") });
    const card = await shop.card();
    const job = await card.waitsOn("error");
    expect(job.wait.message).toContain("/owner/gone.git could not be reached");
    const shown = [await everythingShown(shop.name), await card.act("card.journal")];

    await store(shop.name, { repo: address(slug) });
    const earlier = `${address(slug)} was down`;
    await factory.sql`update jobs set state = jsonb_set(state::jsonb, '{activity,wait,message}', to_jsonb(${earlier}::text))::json where id = ${job.id}`;
    const { id } = await factory.act("lead.ask", { project: shop.name, card: card.id, question: "Why?" });
    await eventually(async () => (await factory.act("lead.answer", { id })).state !== "open");
    expect(shop.agent.prompt("tech_lead")).toContain("shop.git was down");
    shown.push(shop.agent.prompt("tech_lead"), await card.show(), await factory.act("inbox"));
    expect(JSON.stringify(shown)).not.toContain(token);
  });
});
