import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { postgresImage } from "../compose/stand-ins/images.ts";
import { cardPath, press, region, soon, textOf } from "../panel/panel.ts";
import { holdings, removeHoldings } from "../sandbox/docker.ts";
import { openBrowser } from "../support/browser.ts";
import { describeWith } from "../support/components.ts";
import { BY_A_STARTING_CONTAINER, dockerEnv } from "../support/containers.ts";
import { sharedFactory } from "../support/factory.ts";
import { getScript, startOutside } from "./outside.ts";

describeWith(["docker", "namespace", "chromium"], "projects in container boxes", () => {
  const factory = sharedFactory({ env: dockerEnv() });
  const stateDir = () => join(factory.home, "sandbox");
  let outside = null;
  beforeAll(async () => {
    outside = await startOutside(78);
  });
  afterAll(() => {
    outside.stop();
    removeHoldings(stateDir());
  });

  async function cli(...args) {
    const { code, stdout, stderr } = await factory.cli(args);
    expect(code, stderr).toBe(0);
    return stdout;
  }

  test("a project with Postgres, a Dockerfile and private credentials reaches a merge, with no network", async () => {
    const image = postgresImage(factory.dir);
    const shop = await factory.project({
      files: { Dockerfile: `FROM ${image}\nRUN echo built >/built\n` },
      manifest: {
        setup: ['test -z "$GATE_TOKEN"; echo "token=$REGISTRY_TOKEN" | tee ~/.npmrc'],
        // It fails on a database that another box has used.
        after_checkout: ['psql "$DATABASE_URL" -c "create table orders (id int)"'],
        validate: {
          test: 'test -z "$REGISTRY_TOKEN"; printenv GATE_TOKEN; psql "$DATABASE_URL" -c "table orders"',
        },
      },
      settings: { box: "container", command: "{ env; cat /built ~/.npmrc; } >seen.txt" },
    });
    const service = [
      `db:image=${image},port=5432,ready=pg_isready -h 127.0.0.1`,
      "env.POSTGRES_USER=shop,env.POSTGRES_PASSWORD_FILE=/etc/hostname",
      "var.DATABASE_URL=postgres://shop@db:{port}/shop",
    ].join();
    const options = ["--dockerfile", "./Dockerfile", "--network", "none", "--service", service];
    const credentials = ["--setup-credentials", "registry_token", "--gate-credentials", "GATE_TOKEN"];
    const { stdout } = await factory.cli(["project", "set", shop.name, ...options, ...credentials]);
    expect(stdout).toMatch(
      /built from Dockerfile.*service db.*failed.*REGISTRY_TOKEN, a credential for setup/s,
    );

    const card = await shop.card();
    expect((await card.waitsOn("credentials")).wait.message).toContain("credential set REGISTRY_TOKEN");
    for (const name of ["REGISTRY_TOKEN", "GATE_TOKEN"])
      await factory.act("credential.set", { name, value: `marker-of-${name}` });
    await card.answer("resume");
    await card.waitsOn("merge");
    await card.answer("merge");
    await card.ends("done");

    expect(shop.repo.show("seen.txt")).toMatch(/DB_HOST=127\.0\.0\.1.*built\ntoken=removed$/s);
    const journal = JSON.stringify(await factory.sql`select * from facts`);
    const log = await card.log();
    expect(log).toContain("(0 rows)");
    expect(shop.repo.show("seen.txt") + log + journal + factory.output).not.toContain("marker-of-");
    expect(spawnSync("grep", ["-r", "marker-of-", stateDir()]).status).toBe(1);
    expect(holdings(stateDir()).containers()).toEqual([]);
  });

  test("a gate that runs out of memory is named as that, and no repair is paid for", async () => {
    const hog = "node -e 'for (const all = []; ; ) all.push(Buffer.alloc(1e7, 1))'";
    const shop = await factory.project({
      manifest: { validate: { test: `test ! -e hello.txt || ${hog}` } },
      settings: { box: "container", command: "echo hello >hello.txt", memoryMb: 128 },
    });
    const card = await shop.card();
    expect((await card.waitsOn("memory")).wait.message).toContain("--memory-mb");
    expect((await card.steps()).at(-1)).toBe("gate: test");
  });

  test("a project is restricted in one step, and an operator allows what a pass and a gate were kept from", async () => {
    const { registry, api, stranger } = outside;
    const shop = await factory.project({
      files: { "get.cjs": getScript },
      manifest: {
        setup: [`node get.cjs ${registry}`],
        validate: { test: `test ! -e needs-api || node get.cjs ${api}` },
      },
      settings: { box: "container", command: "echo hello >hello.txt" },
    });
    expect((await factory.cli(["project", "restrict", shop.name])).stderr).toContain("not known yet");
    await (await shop.card()).waitsOn("merge");
    expect(await cli("doctor", shop.name)).toContain(`project restrict ${shop.name}`);

    const browser = await openBrowser();
    onTestFinished(() => browser.close());
    const page = await browser.visit((await factory.act("sign-in-link")).url);
    await page.goto(`/board?project=${shop.name}`);
    await textOf(region(page, "Network")).toContain(`only ${registry}.`);
    await press(page, "Restrict the network");
    await soon(() => region(page, "Network").count()).toBe(0);
    expect(await cli("project", "restrict", shop.name)).toContain(`the gateway and ${registry}.`);

    const command = `node get.cjs ${stranger} /stolen; date +%N >needs-api`;
    await factory.act("project.set", { name: shop.name, command });
    const card = await shop.card();
    expect((await card.waitsOn("network")).blockedHosts).toEqual([stranger, api]);
    expect(await cli("card", "wait", shop.name, card.id)).toContain(`allow-host ${shop.name} ${api}`);
    await factory.act("person.set", { login: "only-viewer", role: "viewer" });
    const { token } = await factory.act("token.create", { login: "only-viewer" });
    await expect(factory.act("project.allow-host", { name: shop.name, host: api }, token)).rejects.toThrow(
      "takes the operator role",
    );

    await page.goto(cardPath(shop, card));
    await press(region(page, "Blocked hosts"), `Allow ${api}`);
    await textOf(region(page, "Blocked hosts")).not.toContain(api);
    await card.answer("resume");
    expect((await card.waitsOn("merge")).blockedHosts).toEqual([stranger]);
    expect(outside.heard().filter((it) => it.endsWith("/stolen"))).toEqual([]);
    expect(browser.problems.filter((text) => !BY_A_STARTING_CONTAINER.test(text))).toEqual([]);
    await card.answer("discard");
    await card.ends("discarded");
  });
});
