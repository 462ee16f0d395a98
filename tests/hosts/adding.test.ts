import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { onBothHosts, onHost, tokenNames } from "../support/hosts.ts";

const agent = { box: "process", command: "true" };
const storedNames = async ({ act }) => (await act("credential.list")).map(({ name }) => name);

onBothHosts("a token that comes with a project", (world) => {
  test("is stored only if it works, and replaces another only when that is asked for", async () => {
    const { factory, host, kind, proxy } = world;
    const repo = await host.repository("typed", { "README.md": "A shop.\n" });
    const usual = tokenNames[kind];
    const add = (more) =>
      factory.act("project.add", {
        name: "typed",
        repo: repo.slug,
        forge: kind,
        forgeUrl: proxy.url,
        ...agent,
        ...more,
      });
    const own = (value) => ({
      forgeCredential: "OWN",
      secrets: { OWN: value, MODEL_KEY: "a-key-of-a-model" },
    });
    const blaming = (code, path) => ({ code, hints: { fields: [{ path }] } });

    await expect(add(own("a-wrong-token"))).rejects.toMatchObject(blaming("forbidden", "secrets.OWN"));
    await expect(add({ ...own(host.tokens.factory), repo: `${repo.slug}-typo` })).rejects.toMatchObject(
      blaming("not_found", "repo"),
    );
    const secrets = { [usual]: "a-wrong-token" };
    await expect(add({ secrets })).rejects.toMatchObject(blaming("conflict", `secrets.${usual}`));
    await expect(add({ secrets, replaceSecrets: true })).rejects.toMatchObject(
      blaming("forbidden", `secrets.${usual}`),
    );
    expect([await storedNames(factory), await factory.act("project.list")]).toEqual([[usual], []]);
    // It is refused if the stored value is another.
    await factory.act("credential.set", { name: usual, value: host.tokens.factory, replace: false });

    await add(own(host.tokens.factory));
    expect(await storedNames(factory)).toEqual([usual, "MODEL_KEY", "OWN"]);
    const { checks } = await factory.act("doctor", { project: "typed" });
    expect(checks).toContainEqual(expect.objectContaining({ name: "typed: forge", status: "ok" }));
    const rows =
      await factory.sql`select input::text from audit union all select input::text from work union all select settings::text from projects`;
    for (const secret of [host.tokens.factory, "a-wrong-token", "trialSecrets"])
      expect(JSON.stringify(rows)).not.toContain(secret);
    await factory.act("project.remove", { name: "typed" });
  });
});

/** Accepts connections, answers each request with what `reply` gives for it, and then says no more. */
async function stallingServer(reply) {
  const sockets = [];
  const server = createServer((socket) => {
    sockets.push(socket.on("error", () => {}).on("data", (request) => socket.write(reply(String(request)))));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${server.address().port}`;
}

const http = (type, body, length = body.length) =>
  `HTTP/1.1 200 OK\r\ncontent-type: ${type}\r\ncontent-length: ${length}\r\n\r\n${body}`;
const packet = (text) => (text.length + 4).toString(16).padStart(4, "0") + text;

/** Lists a branch, and stops in the middle of its commits. */
function halfAPack(request) {
  const [, service] = /service=(\S+)/.exec(request) ?? [];
  if (!service) return http("application/x-git-upload-pack-result", `${packet("NAK\n")}PACK`, 9999);
  const refs = `${packet(`# service=${service}\n`)}0000${packet(`${"1".repeat(40)} refs/heads/main\0multi_ack_detailed delete-refs\n`)}0000`;
  return http(`application/x-${service}-advertisement`, refs);
}

onHost("github", "a host that hangs", (world) => {
  test("gets Add a project an answer that says so, and nothing is stored", async () => {
    const { factory } = world;
    const silent = await stallingServer(() => "");
    const halting = await stallingServer(() => http("application/json", '{"id":', 999));
    const cases = [
      ["gitea", `http://${silent}/team/shop`, /did not answer/],
      ["github", `http://${silent}/team/shop`, /did not answer/],
      ["gitea", `http://${halting}/team/shop`, /broke off|did not answer/],
      ["local", `http://${silent}/shop.git`, /Nothing came for 15 seconds/],
      ["local", `git://${silent}/shop.git`, /Nothing came for 15 seconds/],
      ["local", `http://${await stallingServer(halfAPack)}/shop.git`, /Nothing came for 15 seconds/],
    ];
    await Promise.all(
      cases.map(([forge, repo, said], n) => {
        const token = { forgeCredential: `HUNG_${n}`, secrets: { [`HUNG_${n}`]: "a-token-on-trial" } };
        const adding = factory.act("project.add", { name: `hung${n}`, repo, forge, ...agent, ...token });
        return expect(adding).rejects.toMatchObject({
          code: "unavailable",
          message: expect.stringMatching(said),
        });
      }),
    );
    expect([await storedNames(factory), await factory.act("project.list")]).toEqual([["GITHUB_TOKEN"], []]);
  });
});

onHost("github", "a manifest's pull request", (world) => {
  test("is not overwritten by an edit of what it held earlier", async () => {
    const shop = await world.project();
    const { act } = world.factory;
    const { committed } = await act("project.init", { name: shop.name });
    const propose = (gate, replacesProposal) =>
      act("project.propose", {
        name: shop.name,
        manifest: `validate:\n  test: ${gate}\n`,
        replaces: committed.id,
        replacesProposal,
      });
    const { proposal } = await propose("make one", null);
    await expect(propose("make two", null)).rejects.toMatchObject({ code: "conflict" });
    expect((await propose("make one", null)).proposal).toEqual(proposal);
    await propose("make three", proposal.id);
    await expect(propose("make four", proposal.id)).rejects.toMatchObject({ code: "conflict" });
    expect((await act("project.init", { name: shop.name })).proposal.text).toContain("make three");
  });
});
