import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { seal } from "../../adapters/seal.ts";
import { readSecret } from "../../main/secrets.ts";
import { deployedProject, SHORT_MINUTES, startDeployer } from "../support/deployer.ts";
import { onBothEngines } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

onBothEngines("releases", (factory) => {
  const deployed = (...args) => deployedProject(factory, ...args);

  const report = (shop, environment, commit, status) =>
    factory.act("event.send", {
      name: "deploy.reported",
      data: { project: shop.name, environment, commit, status },
    });

  test.concurrent("staging that is healthy but runs the old commit is not reached", async () => {
    const shop = await deployed(SHORT_MINUTES);
    const old = shop.repo.tip();
    shop.deployer.runs.staging = () => old;
    const card = await shop.card();
    const { wait } = await card.waitsOn("deploy");
    expect(wait.message).toContain(`says that it runs ${old.slice(0, 10)}`);
    expect(wait.options.map(({ key }) => key)).toEqual(["resume", "skip"]);

    const newer = shop.repo.commit({ later: "" });
    shop.deployer.runs.staging = () => newer.slice(0, 7);
    shop.deployer.health.staging = 302;
    await card.answer("resume");
    expect((await card.waitsOn("deploy")).wait.message).toContain("answers 302");
    shop.deployer.health.staging = 200;
    await card.answer("resume");
    await card.waitsOn("promote");
    await card.answer("reject");
    await card.ends("skipped");
    expect(shop.repo.tags()).toEqual(["v1.0.0"]);
  });

  test.concurrent("a late approval releases the approved commit, not the tip", async () => {
    const shop = await deployed();
    const card = await shop.card();
    const { head } = await card.waitsOn("promote");
    const later = shop.repo.commit({ later: "" }, "Pushed by hand");
    const survey = () => factory.act("environments", { project: shop.name });
    expect(await survey()).toMatchObject({
      environments: [
        {
          name: "staging",
          healthy: true,
          running: { commit: later, subject: "Pushed by hand", tag: null, behind: 0 },
        },
        {
          name: "prod",
          production: true,
          running: { commit: shop.repo.tip("v1.0.0"), tag: "v1.0.0", behind: 2 },
        },
      ],
      shipments: [{ card: card.id, total: 1, commits: [{ commit: shop.repo.tip(`${head}^2`) }] }],
    });
    await expect(card.answer("approve", { input: { version: "soon" } })).rejects.toThrow("not a version");
    await card.answer("approve", { input: { version: "0.9.0" } });
    expect((await card.waitsOn("promote")).wait.message).toContain("0.9.0 is not above v1.0.0");
    await card.answer("approve");
    await card.ends("done");
    expect(shop.repo.tags()).toEqual(["v1.0.0", "v1.0.1"]);
    expect(shop.repo.tip("v1.0.1")).toBe(head);
    expect((await factory.act("releases", { project: shop.name })).decisions).toMatchObject([
      { option: "approve", person: "admin", commit: head, tag: "v1.0.1", notReleased: null },
      {
        option: "approve",
        commit: head,
        tag: null,
        notReleased: expect.stringContaining("0.9.0 is not above"),
      },
    ]);
    shop.deployer.runs.staging = () => "unknown";
    shop.deployer.health.prod = 500;
    expect((await survey()).environments).toMatchObject([
      { running: null, unknown: expect.stringContaining("names no commit") },
      { healthy: false, running: { commit: head, tag: "v1.0.1", behind: 1 } },
    ]);
  });

  test.concurrent("an older commit approved after a newer release is already delivered", async () => {
    const shop = await deployed();
    const older = await shop.card();
    await older.waitsOn("promote");
    const newer = await shop.card();
    const { head } = await newer.waitsOn("promote");
    await newer.answer("approve");
    await newer.ends("done");
    await older.answer("approve");
    expect((await older.ends("done")).status).toBe("Already delivered to prod in v1.0.1.");
    expect(shop.repo.tags()).toEqual(["v1.0.0", "v1.0.1"]);
    expect(shop.repo.tip("v1.0.1")).toBe(head);
  });

  test.concurrent("one approval lists the earlier cards first, and releases them and no later one", async () => {
    const shop = await deployed();
    const cards = [];
    for (const title of ["Rejected", "Waiting", "Approved", "Later"]) {
      cards.push(await shop.card(title));
      await cards.at(-1).waitsOn("promote");
    }
    const [rejected, waiting, approved, later] = cards;
    const { wait } = await approved.waitsOn("promote");
    expect(wait.message).toContain(
      "also releases these earlier cards:\n- #1 Rejected\n- #2 Waiting\nIt has reached",
    );
    await rejected.answer("reject");
    await approved.answer("approve");
    await approved.ends("done");
    expect((await waiting.ends("done")).status).toBe("Already delivered to prod in v1.0.1.");
    await later.waitsOn("promote");
    expect(shop.repo.tags()).toEqual(["v1.0.0", "v1.0.1"]);
  });

  test.concurrent("a red production is reverted by a new card, which keeps later work and needs no agent", async () => {
    const shop = await deployed(SHORT_MINUTES);
    const card = await shop.card("Harmful");
    await card.waitsOn("promote");
    shop.deployer.health.prod = 503;
    await card.answer("approve");
    await card.waitsOn("deploy");
    shop.repo.commit({ later: "kept" });
    await card.answer("revert");
    expect((await card.ends("discarded")).status).toContain("which card 2 does");
    expect((await card.act("card.revert")).id).toBe(2);

    const revert = shop.at(2);
    await revert.waitsOn("promote");
    shop.deployer.health.prod = 200;
    await revert.answer("approve");
    await revert.ends("done");
    expect(["change-1", "later"].map((file) => shop.repo.show(file, "v1.0.2"))).toEqual([null, "kept"]);
    expect([(await revert.show()).title, shop.agent.launches()]).toEqual(["Revert: Harmful", ["implement"]]);
  });

  test.concurrent("a revert that conflicts with later work goes to the agent", async () => {
    const shop = await factory.project({
      manifest: { merge_policy: "auto" },
      agent: { implement: "echo $N >hello.txt" },
    });
    const card = await shop.card();
    const { head } = await card.ends("done");
    shop.repo.commit({ "hello.txt": "edited since\n" });
    await shop.at((await card.act("card.revert")).id).ends("done");
    expect(shop.agent.prompt("implement", 2)).toMatch(
      new RegExp(`later commits changed hello.txt. .*${head}`),
    );
  });

  test.concurrent("a card whose delivery was rolled back can be released by itself", async () => {
    const shop = await deployed(SHORT_MINUTES);
    const older = await shop.card();
    const { head } = await older.waitsOn("promote");
    const newer = await shop.card();
    await newer.waitsOn("promote");
    shop.deployer.health.prod = 503;
    for (const card of [newer, older]) {
      await card.answer("approve");
      await card.waitsOn("deploy");
    }
    shop.deployer.health.prod = 200;
    await newer.answer("rollback");
    await newer.ends("discarded");
    await older.answer("resume");
    expect((await older.waitsOn("promote")).wait).toMatchObject({ commit: head, proposedVersion: "1.0.3" });
  });

  test.concurrent("a commit that lacks the latest release is not tagged", async () => {
    const shop = await deployed();
    const card = await shop.card();
    await card.waitsOn("promote");
    shop.repo.git("switch", "--quiet", "--create", "hotfix", "v1.0.0");
    shop.repo.git("tag", "v1.0.5", shop.repo.commit({ hotfix: "" }));
    await card.answer("approve");
    expect((await card.waitsOn("release")).wait.message).toContain("does not contain v1.0.5");
    expect(shop.repo.tags()).toEqual(["v1.0.0", "v1.0.5"]);
  });

  test.concurrent("a replayed, expired, altered or misdirected approval is refused and recorded", async () => {
    const shop = await deployed(2, { merge_policy: "human" });
    const card = await shop.card();
    await card.waitsOn("merge");
    await card.answer("merge");
    const { id: jobId, wait } = await card.waitsOn("promote");
    const key = readSecret(join(factory.home, "secrets"), "seal/private-key");
    const otherKey = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    const [spent] = await factory.sql`select payload, signature from answers where job_id = ${jobId}`;
    const good = {
      jobId,
      waitId: wait.id,
      option: "approve",
      commit: wait.commit,
      person: "admin",
      input: {},
      expiresAt: Date.now() + 600_000,
      nonce: "n1",
    };
    const attempts = [
      ["another wait", spent],
      ["spent before", seal({ ...good, nonce: JSON.parse(spent.payload).nonce }, key)],
      ["expired", seal({ ...good, expiresAt: Date.now() - 1000 }, key)],
      ["does not match", { ...seal({ ...good, option: "reject" }, key), payload: JSON.stringify(good) }],
      ["does not match", seal(good, otherKey)],
      ["another job", seal({ ...good, jobId: "0123456789ab" }, key)],
      ["another commit", seal({ ...good, commit: shop.repo.tip("v1.0.0") }, key)],
    ];
    for (const [index, [reason, sealed]] of attempts.entries()) {
      await factory.sql`insert into answers ${factory.sql({ job_id: jobId, wait_id: wait.id, person: "admin", ...sealed })}`;
      await factory.sql`update jobs set due_at = now(), signals = signals + 1 where id = ${jobId}`;
      await factory.act("event.send", { name: "board.changed", data: { project: shop.name } });
      const refusals = async () =>
        (await card.act("card.journal")).filter(({ type }) => type === "answer_refused");
      expect((await eventually(async () => (await refusals())[index])).reason).toContain(reason);
    }
    expect((await card.waitsOn("promote")).wait.id).toBe(wait.id);
    expect(shop.repo.tags()).toEqual(["v1.0.0"]);
  });

  test.concurrent("only prod_approvers with the role approve, and two answers give one effect", async () => {
    const shop = await deployed(2, { prod_approvers: ["mistyped"] });
    expect(shop.checks).toContainEqual(
      expect.objectContaining({ name: "prod_approvers", status: "warning" }),
    );
    const tokens = {};
    for (const role of ["approver", "operator"]) {
      await factory.act("person.set", { login: `listed-${role}`, role });
      tokens[role] = (
        await factory.act("token.create", { login: `listed-${role}`, scopes: ["release"] })
      ).token;
    }
    const card = await shop.card();
    await card.waitsOn("promote");
    shop.setManifest({
      environments: shop.deployer.environments(),
      prod_approvers: ["@Listed-Approver", "listed-operator"],
    });
    await card.answer("resume");
    const { wait } = await card.waitsOn("promote");
    await expect(card.answer("approve")).rejects.toThrow("admin is not in prod_approvers");
    await expect(card.answer("approve", {}, tokens.operator)).rejects.toThrow("takes the approver role");
    const both = await Promise.allSettled(
      [1, 2].map(() => card.answer("approve", { wait: wait.id }, tokens.approver)),
    );
    expect(both.flatMap(({ reason }) => reason?.message ?? [])).toEqual([
      expect.stringContaining("listed-approver has already answered"),
    ]);
    await card.ends("done");
    expect(shop.repo.git("tag", "--list", "-n9", "v1.0.1")).toContain("Approved by listed-approver");
  });

  test.concurrent("a red production is rolled back under a new tag, which counts only on exactly that commit", async () => {
    const shop = await deployed(SHORT_MINUTES);
    const good = shop.repo.tip();
    const card = await shop.card();
    const { head } = await card.waitsOn("promote");
    shop.deployer.health.prod = 503;
    await card.answer("approve");
    const { wait } = await card.waitsOn("deploy");
    expect(wait.message).toContain("answers 503");
    expect(wait.options).toContainEqual(expect.objectContaining({ key: "rollback", commit: good }));

    shop.deployer.health.prod = 200;
    shop.deployer.runs.prod = () => head;
    await card.answer("rollback");
    await card.waitsOn("deploy");
    expect(shop.repo.tip("v1.0.2")).toBe(good);
    shop.deployer.follow(shop.repo);
    await card.answer("resume");
    expect((await card.ends("discarded")).status).toContain("Rolled back");
    expect(shop.repo.tags()).toEqual(["v1.0.0", "v1.0.1", "v1.0.2"]);
  });

  test.concurrent("the repository's own prefix and form are kept, by a release and by a rollback", async () => {
    const shop = await deployed();
    shop.repo.git("tag", "--delete", "v1.0.0");
    shop.repo.git("tag", "release-1.08");
    const card = await shop.card();
    expect((await card.waitsOn("promote")).wait.message).toContain("as release-1.09?");
    await expect(card.answer("approve", { input: { version: "2.0.0" } })).rejects.toMatchObject({
      remedy: expect.stringContaining("like 1.09"),
    });
    await card.answer("approve", { input: { version: "release-2.00" } });
    await card.ends("done");
    await factory.cli(["release", "rollback", shop.name, "--yes"]);
    expect(shop.repo.tags()).toEqual(["release-1.08", "release-2.00", "release-2.01"]);
    expect(shop.repo.tip("release-2.01")).toBe(shop.repo.tip("release-1.08"));
  });

  test.concurrent("reported deployments are evidence, and health alone leaves the version unconfirmed", async () => {
    const { health_url } = (await startDeployer()).environments().staging;
    const shop = await deployed(2, {
      post_merge_deploy: { workflow: "ship.yml" },
      environments: { qa: { health_url }, live: { deploy_ref: "production" } },
      promote: ["qa", "live"],
      prod_tag_prefix: "release-",
    });
    const card = await shop.card();
    await report(shop, "ship.yml", shop.repo.tip("v1.0.0"), "success");
    await eventually(async () =>
      (await card.show()).job?.status.includes("has not been reported as successful"),
    );
    await report(shop, "ship.yml", shop.repo.tip(), "success");
    const { wait, head } = await card.waitsOn("promote");
    expect(wait.message).toContain("qa is healthy, but its version is unconfirmed");

    await card.answer("approve");
    await report(shop, "production", head, "failed");
    expect((await card.waitsOn("deploy")).wait.message).toContain("failed");
    await card.answer("resume");
    await report(shop, "production", head.slice(0, 8), "success");
    await card.ends("done");
    expect(shop.repo.tip("release-0.1.0")).toBe(head);
    expect((await factory.act("environments", { project: shop.name })).environments).toMatchObject([
      { name: "qa", healthy: true, running: null },
      { name: "live", running: { commit: head, tag: "release-0.1.0" } },
    ]);
  });
});
