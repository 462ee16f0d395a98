import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { git } from "../package/checkout.ts";
import { server, visit } from "../previews/shop.ts";
import { component, describeWith } from "../support/components.ts";
import { createInstallation } from "./installation.ts";
import { LOST_PASSWORD } from "./lost-password.ts";
import { createShop, notOwnedBy, ticket } from "./shop.ts";

describeWith(["docker", "inngest"], "docker compose", () => {
  let factory: Awaited<ReturnType<typeof createInstallation>>;

  beforeAll(async () => {
    if (process.getuid() !== 0)
      throw new Error("Run this suite as root: it gives repositories to other users.");
    factory = await createInstallation();
    await factory.up();
  });
  afterAll(() => factory?.remove());

  const settled = (project, id) => factory.cli(["card", "wait", project, String(id), "--timeout", "180"]);

  async function untilMergeWait(project, note) {
    const create = ["card", "create", project, "--title", `Write ${note}`, "--body-file", "-", "--todo"];
    const card = await settled(project, (await factory.cli(create, ticket)).id);
    expect(card.job.wait).toMatchObject({ cause: "merge" });
    return card;
  }

  async function merge(project, { id }) {
    await factory.cli(["answer", project, String(id), "merge"]);
    expect(await settled(project, id)).toMatchObject({ column: "done", job: { outcome: "done" } });
  }

  async function addShop(name, uid, address = `/repos/${name}`, more = {}) {
    const dir = join(factory.repos, name);
    createShop(dir, uid, more);
    const harness = ["--harness", "command", "--command", "node agent.cjs"];
    const { project } = await factory.cli(["project", "add", name, address, ...harness]);
    expect(project).toMatchObject({ repo: `/repos/${name}`, box: "container" });
    return dir;
  }

  const secrets = () => factory.compose("run", "--rm", "-T", "secrets", "sh", "-c", "tail -v /secrets/*/*");
  const containers = async () => (await factory.compose("ps", "--all", "--quiet")).split("\n");

  test("the link in the panel's log signs a person in", async () => {
    const [, link] = /Sign in: (\S+)/.exec(await factory.compose("logs", "panel"));
    expect(new URL(link).origin).toBe(factory.panelUrl);
    const [cookie] = (await fetch(link, { redirect: "manual" })).headers.getSetCookie();
    const response = await fetch(`${factory.panelUrl}/api/v1/actions/project.list`, {
      method: "POST",
      headers: { cookie: cookie.split(";")[0], "content-type": "application/json" },
      body: "{}",
    });
    expect(await response.json()).toEqual([]);
  });

  test("the command that the sign-in page gives for a lost password lets the admin choose one", async () => {
    const link = new URL(await factory.compose(...LOST_PASSWORD.split(" ")));
    expect(link.origin).toBe(factory.panelUrl);
    const form = { login: "admin", token: link.hash.slice(1), password: "lantern orchard gravel" };
    for (const path of ["/auth/invitation/accept", "/auth/sign-in"])
      expect((await fetch(link.origin + path, { method: "POST", body: JSON.stringify(form) })).status).toBe(
        200,
      );
  });

  test("the dashboard's API lists the worker's functions", async () => {
    const response = await fetch(`${factory.dashboardUrl}/v0/gql`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ query: "{ apps { name functionCount } }" }),
    });
    const { apps } = (await response.json()).data;
    expect(apps).toMatchObject([{ name: "beeverforge" }]);
    expect(apps[0].functionCount).toBeGreaterThan(0);
  });

  test("a card goes through a container box and Inngest to a merge that the repository's owner owns", async () => {
    expect(statSync(factory.repos).uid).toBe(0);
    const shop = await addShop("shop", 4321);
    await merge("shop", await untilMergeWait("shop", "note-one"));

    expect(readFileSync(join(shop, "notes/note-one"), "utf8")).toBe("written by user 1000");
    expect(git(shop, "status", "--porcelain")).toBe("");
    expect(notOwnedBy(shop, 4321)).toBe("");
    const runs = "psql --username beeverforge --dbname inngest -tAc 'select count(*) from function_runs'";
    expect(Number(await factory.inside("postgres", runs))).toBeGreaterThan(0);
  });

  test("another person's repository, named by a relative path and on another branch, stays theirs", async () => {
    const stall = await addShop("stall", 4322, "stall");
    await factory.compose("exec", "-T", "worker", "git", "-C", "stall", "switch", "--create", "other");
    await merge("stall", await untilMergeWait("stall", "note-two"));

    expect(git(stall, "show", "main:notes/note-two")).toBe("written by user 1000");
    expect(notOwnedBy(stall, 4322)).toBe("");
  });

  test("a waiting card and the secrets outlast down and up, and the card then merges once", async () => {
    const kiosk = await addShop("kiosk", 4321);
    const card = await untilMergeWait("kiosk", "note-three");
    const before = await secrets();

    await factory.compose("down");
    await factory.up();

    expect(await secrets()).toBe(before);
    expect((await settled("kiosk", card.id)).job).toMatchObject({ head: card.job.head, wait: card.job.wait });
    await merge("kiosk", card);
    expect(git(kiosk, "log", "--merges", "--format=%P").split(" ").slice(1)).toEqual([card.job.head]);
  });

  test("a preview is reached on the panel's port, with WebSockets, and its card's receipt verifies", async () => {
    const files = { "server.cjs": server, "index.html": "<h1>Open</h1>" };
    await addShop("stand", 4321, "stand", { manifest: "preview:\n  command: node server.cjs\n", files });
    const card = await untilMergeWait("stand", "note-four");
    const preview = await visit({ act: () => factory.cli(["preview", "stand", String(card.id)]) });
    expect((await preview.get()).text).toBe("<h1>Open</h1>");
    const socket = await preview.upgrade();
    socket.write("ping");
    expect(String((await once(socket, "data"))[0])).toBe("ping");
    const closed = once(socket, "close");
    await merge("stand", card);
    await closed;

    const verify =
      "beeverforge receipt stand 1 >/tmp/r && beeverforge receipt-key >/tmp/k && beeverforge verify /tmp/r --key /tmp/k --repo stand";
    expect(await factory.inside("worker", verify)).toContain(card.job.head.slice(0, 7));
  });

  test("a process box is refused", async () => {
    const set = factory.cli(["project", "set", "shop", "--box", "process"]);
    await expect(set).rejects.toThrow("--box container");
  });

  test("each service can read only its own secrets", async () => {
    const folders = async (service) => (await factory.inside(service, "ls /secrets")).split("\n");
    expect(await folders("sandbox")).toEqual(["sandbox"]);
    expect(await folders("inngest")).toEqual(["inngest"]);
    expect(await folders("panel")).toEqual(["database", "factory", "seal"]);
    expect(await folders("worker")).toEqual(["database", "factory", "inngest", "sandbox"]);
  });

  test("no secret shows in docker inspect, a command line or a log", async () => {
    const values = (await secrets()).split("\n").filter((line) => /^[\w+/=]{40,}$/.test(line));
    expect(values).toHaveLength(9);
    const shown = [
      await factory.docker(["inspect", ...(await containers())]),
      await factory.compose("top"),
      await factory.compose("logs"),
    ].join("\n");
    expect(shown).toContain("inngest start");
    expect(values.filter((value) => shown.includes(value))).toEqual([]);
  });

  test("Inngest's role cannot open the factory's database", async () => {
    const open = (name) =>
      factory.inside("postgres", `psql --username inngest --dbname ${name} -tAc 'select 1'`);
    expect(await open("inngest")).toBe("1");
    await expect(open("beeverforge")).rejects.toThrow("permission denied for database");
  });

  test("neither the sandbox nor a box reaches Postgres, Redis or Inngest", async () => {
    const addresses = async (service, port) => {
      const [container] = JSON.parse(
        await factory.docker(["inspect", await factory.compose("ps", "-q", service)]),
      );
      return Object.values(container.NetworkSettings.Networks).map(({ IPAddress }) => `${IPAddress}:${port}`);
    };
    const postgres = await addresses("postgres", 5432);
    const targets = [...postgres, ...(await addresses("redis", 6379)), ...(await addresses("inngest", 8288))];
    const probe = `for (const target of process.argv.slice(1)) {
      const [host, port] = target.split(":");
      const socket = net.connect({ host, port, timeout: 2000 }, () => (console.log(target), socket.destroy()));
      socket.on("error", () => {}).on("timeout", () => socket.destroy());
    }`;
    const reached = (...from) => factory.docker([...from, "node", "-e", probe, ...targets]);

    expect(await reached("compose", "exec", "-T", "worker")).toContain(postgres[0]);
    expect(await reached("compose", "exec", "-T", "sandbox")).toBe("");
    expect(await reached("run", "--rm", component("docker"))).toBe("");
  });

  test("a restricted box is kept from the worker, even if that is listed and the sandbox reaches it", async () => {
    const health = 'fetch("http://worker:8787/healthz").then((it) => console.log(it.status))';
    expect(await factory.inside("sandbox", `node -e '${health}'`)).toBe("200");
    await addShop("booth", 4321);
    const ask = `http.get({ host: "127.0.0.1", port: new URL(process.env.HTTP_PROXY).port, path: "http://worker:8787/healthz" }, (it) => it.pipe(process.stderr))`;
    const command = ["--command", `node -e '${ask}' </dev/null; node agent.cjs`];
    await factory.cli([
      "project",
      "set",
      "booth",
      "--network",
      "restricted",
      "--hosts",
      "worker:8787",
      ...command,
    ]);
    const card = await untilMergeWait("booth", "note-four");
    const log = await factory.inside("worker", `beeverforge logs booth ${card.id}`);
    expect(log).toContain("worker:8787 is the factory's own");
    await merge("booth", card);
  });

  test("the worker and the panel load an add-on, with the settings in addons.env", async () => {
    expect((await factory.cli(["adapters"])).channel).toEqual(["panel", "slack", "telegram"]);
    const report = await factory.inside("worker", "beeverforge doctor || true");
    expect(report).toMatch(
      /add-on chat: It provides.*telegram: Telegram cannot be reached.*It takes no answers/s,
    );
    expect(report).toMatch(/add-on notify: It provides.*email: 127\.0\.0\.1:1 cannot be reached/s);
  });

  test("a waiting card outlasts a backup, the loss of every volume and a restore", async () => {
    const cart = await addShop("cart", 4321);
    const card = await untilMergeWait("cart", "note-five");
    const backup = await factory.inside("panel", "beeverforge backup - | base64");
    await factory.compose("down", "--volumes");
    await factory.compose("up", "--wait", "postgres");
    await factory.docker(
      ["compose", "run", "--rm", "-T", "--no-deps", "panel", "beeverforge", "restore", "-"],
      Buffer.from(backup, "base64"),
    );
    await factory.up();
    await merge("cart", card);
    expect(git(cart, "log", "--merges", "--format=%P").split(" ").slice(1)).toEqual([card.job.head]);
  });

  test("the toolbox folder reaches the sandbox", async () => {
    expect(await factory.inside("sandbox", 'ls "$BEEVERFORGE_TOOLBOX_DIR"')).toBe("claude");
  });
});
