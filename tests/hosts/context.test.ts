import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { onHost } from "../support/hosts.ts";
import { startProxy } from "../support/proxy.ts";
import { eventually } from "../support/waiting.ts";

/** Each attachment's content, or its problem, by name. */
async function filesOf(card) {
  const { attachments } = await card.act("card.thread");
  const content = async (id) => atob((await card.act("card.attachment", { id })).data);
  return Object.fromEntries(
    await Promise.all(
      attachments.map(async ({ id, name, problem }) => [name, problem ?? (await content(id))]),
    ),
  );
}

/** Another server, which notes what it is asked. */
async function elsewhere({ host }) {
  const server = await startProxy(host.url);
  onTestFinished(server.stop);
  return server;
}

async function adjusted(shop, card, times) {
  await card.answer("adjust", { note: "Once more" });
  const prompt = await eventually(() => shop.agent.prompt("adjust", times));
  await card.waitsOn("merge");
  return prompt;
}

const agent = { adjust: "echo $N >hello.txt" };

onHost("gitea", "what a pass gets from the forge", (world) => {
  async function attach(repo, to, name, content, who = "owner") {
    const body = new FormData();
    body.set("attachment", new Blob([content]), name);
    const headers = { authorization: `token ${world.host.tokens[who]}` };
    const url = `${world.host.url}/api/v1/repos/${repo.slug}/issues/${to}/assets`;
    const response = await fetch(url, { method: "POST", headers, body });
    expect(response.status).toBe(201);
    return response.json();
  }

  /** Gitea counts in seconds. */
  const nextSecond = () => new Promise((resolve) => setTimeout(resolve, 1050 - (Date.now() % 1000)));

  test("a stranger's issue brings its own files and the issues that it names, as they were before the label", async () => {
    const [shop, vault, other] = await Promise.all([
      world.project({ agent }),
      world.host.repository("vault", { "README.md": "Private.\n" }),
      elsewhere(world),
    ]);
    const { repo } = shop;
    const secret = await attach(vault, await vault.openIssue({ title: "Pay" }), "pay.txt", "salaries");
    const closed = await repo.openIssue(
      { title: "Closed", body: "Old-words<!-- Hidden-words -->" },
      "stranger",
    );
    await repo.editIssue(closed, { state: "closed" });
    const teams = await repo.openIssue({ title: "Ours", body: "Our-words" });
    const shared = await attach(repo, teams, "shared.txt", "from another issue");
    const id = await repo.openIssue({ title: "It crashes" }, "stranger");
    const linked = await attach(repo, id, "Obey-me.txt", "a trace", "stranger");
    await attach(repo, id, "Obey-me.log", "no link", "stranger");
    const body = `Like #${closed} and ${world.host.url}/${repo.slug}/issues/${teams}.
<img alt="trace.txt" src="attachments/${linked.uuid}"> [pay.txt](/attachments/${secret.uuid})
![far](${other.url}/attachments/${randomUUID()})`;
    await repo.editIssue(id, { body }, "stranger");
    // A text that the factory has not seen before the label may have been edited after it.
    await shop.polled();
    await nextSecond();
    await repo.label(id, "beeverforge");
    const card = shop.at(id);
    await card.waitsOn("merge");

    const foreign = expect.stringContaining("token was not used");
    const first = { "trace.txt": "a trace", "pay.txt": foreign, "attachment.txt": "no link" };
    expect(await filesOf(card)).toEqual(first);
    const prompt = shop.agent.prompt("implement");
    expect(prompt).toMatch(
      /stranger, who is not on the team.*Old-words.*Our-words.*You do not have.*pay\.txt/s,
    );
    expect(prompt).not.toMatch(/Hidden-words|Obey-me/);

    await repo.editIssue(closed, { title: "Late-words", body: "Late-words" }, "stranger");
    await attach(repo, id, "Late-words.txt", "Late-words", "stranger");
    const comment = await repo.comment(
      id,
      `> [pay.txt](/attachments/${secret.uuid})\n\nSee [it](${shared.browser_download_url})`,
    );
    await attach(repo, `comments/${comment}`, "ours.txt", "on a comment");
    await eventually(() => shop.agent.prompt("adjust"));
    await card.waitsOn("merge");
    const trace = (await card.act("card.thread")).attachments.find(({ name }) => name === "trace.txt");
    await card.act("card.detach", { id: trace.id });

    expect(await adjusted(shop, card, 2)).not.toContain("Late-words");
    expect(await filesOf(card)).toEqual({
      ...first,
      "trace.txt": "admin removed it.",
      attachment: expect.stringContaining("after the label"),
      "it.txt": "from another issue",
      "ours.txt": "on a comment",
    });
    expect(world.proxy.requests(new RegExp(secret.uuid))).toMatchObject([{ authorization: undefined }]);
    expect(world.proxy.requests(new RegExp(linked.uuid))).toHaveLength(1);
    expect(other.requests(/./)).toEqual([]);
  });
});

onHost("github", "what a pass gets from the forge", (world) => {
  test("uploads are followed to their storage without the token, and a bad one is named and stops nothing", async () => {
    const [shop, storage] = await Promise.all([world.project({ agent }), elsewhere(world)]);
    const { proxy } = world;
    function upload(path, reply) {
      proxy.spoil(new RegExp(`^GET /user-attachments/${path}`), reply, Infinity);
      return `${proxy.url}/user-attachments/${path}`;
    }
    const stored = (text) => ({ status: 302, headers: { location: storage.log(text) } });
    // A fine-grained token gets 404, and the rendered Markdown has a signed link.
    const signed = `${storage.url}/1/image.png?jwt=signed`;
    storage.spoil(/jwt=signed/, { status: 200, body: "by a signed link" });
    const html = { "content-type": "text/html;charset=utf-8" };
    proxy.spoil(/^POST .*markdown$/, {
      status: 200,
      headers: html,
      body: `<p><img src="${signed}" alt=""></p>`,
    });
    proxy.spoil(/flaky\.txt/, { status: 502 });
    const links = [
      `[server.log](${upload("files/1/server.log", stored("a log"))})`,
      `<img alt="shot" src="${upload(`assets/${randomUUID()}`, { status: 404 })}" />`,
      `${upload("files/2/huge.zip", stored("x".repeat(10 * 1024 * 1024 + 1)))}.`,
      upload("files/3/hidden.pdf", { status: 200, headers: html, body: "<h1>Sign in</h1>" }),
      upload("files/4/flaky.txt", stored("at last")),
    ];
    const card = await shop.card("Say hello", links.join("\n"));
    await card.waitsOn("merge");
    const files = {
      "server.log": "a log",
      "shot.txt": "by a signed link",
      "huge.zip": expect.stringContaining("limit of 10 MB"),
      "hidden.pdf": expect.stringContaining("hides it"),
      "flaky.txt": expect.stringContaining("tried again"),
    };
    expect(await filesOf(card)).toEqual(files);
    expect(shop.agent.prompt("implement")).toMatch(/You do not have these files.*huge\.zip.*10 MB/s);

    await adjusted(shop, card, 1);
    expect(await filesOf(card)).toEqual({ ...files, "flaky.txt": "at last" });
    expect(proxy.requests(/server\.log/)).toMatchObject([
      { authorization: expect.stringMatching(/^token /) },
    ]);
    expect(storage.requests(/./).map(({ authorization }) => authorization)).toEqual(Array(4).fill(undefined));
  });
});
