import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { seal } from "../../adapters/seal.ts";
import { readSecret } from "../../main/secrets.ts";
import { says } from "../support/agent.ts";
import { deployedProject, SHORT_MINUTES } from "../support/deployer.ts";
import { onBothEngines } from "../support/factory.ts";
import { MANIFEST } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

// Two notifiers that write down what they hear. The second takes no reports.
const dir = mkdtempSync(join(tmpdir(), "beeverforge-notifiers-"));
writeFileSync(
  join(dir, "index.mjs"),
  `import { appendFileSync } from "node:fs";
  import { defineAddon, z } from "beeverforge/addon";
  const into = (name) => async (news) => appendFileSync(${JSON.stringify(dir)} + "/" + name, JSON.stringify(news) + "\\n");
  export default defineAddon({ name: "ears", settings: z.object({}), register(registry) {
    registry.register("notifier", "full", () => ({ notify: async () => {}, report: into("full") }));
    registry.register("notifier", "plain", () => ({ notify: into("plain") }));
  } });`,
);
const heardBy = (name, shop) =>
  (existsSync(join(dir, name)) ? readFileSync(join(dir, name), "utf8").split("\n").slice(0, -1) : [])
    .map((line) => JSON.parse(line))
    .filter(({ project, title }) => project === shop.name && title.includes("is red"));

const env = { BEEVERFORGE_POLL_SECONDS: "3", BEEVERFORGE_ADDONS: join(dir, "index.mjs") };

onBothEngines(
  "production",
  (factory) => {
    const deployed = (...args) => deployedProject(factory, ...args);
    const rollBack = (shop, more, token) =>
      factory.act("release.rollback", { project: shop.name, ...more }, token);
    const alerts = async (shop) =>
      (await factory.act("inbox")).reports.filter(({ project, urgent }) => project === shop.name && urgent);
    const becomes = (card, state) =>
      eventually(async () => [await card.show()].find(({ delivery }) => delivery?.state === state));
    const asks = (card, words) =>
      eventually(async () => [(await card.show()).job?.wait].find((wait) => wait?.message.includes(words)));

    async function waiting(shop, title) {
      const card = await shop.card(title);
      return { ...card, ...(await card.waitsOn("promote")), id: card.id };
    }

    async function released(shop, title) {
      const card = await waiting(shop, title);
      await card.answer("approve");
      await card.ends("done");
      return card;
    }

    test.concurrent("a waiting question follows the tags, and an answer to the old one tags nothing", async () => {
      const shop = await deployed();
      const [first, second] = [await waiting(shop), await waiting(shop)];
      expect(second.wait.message).toContain("as v1.0.1?");
      const { stdout } = await factory.cli(["card", "show", shop.name, second.id]);
      const printed = /beeverforge (answer .* approve\b.*?) {2}/.exec(stdout)[1].split(" ");
      await first.answer("approve", { input: { version: "3.0.0" } });
      await first.ends("done");
      const { wait } = await second.waitsOn("promote");
      expect(wait).toMatchObject({ proposedVersion: "3.0.1", since: second.wait.since });
      expect(wait.message).toMatch(/as v3\.0\.1\?\nIt has reached/);
      expect((await factory.cli(printed)).stderr).toContain("waits for something else");
      await expect(second.answer("approve", { wait: second.wait.id })).rejects.toThrow(
        "waits for something else",
      );

      shop.repo.git("tag", "v4.0.0", first.head);
      await asks(second, "as v4.0.1?");
      await second.answer("approve");
      await second.ends("done");
      expect(shop.repo.tags()).toEqual(["v1.0.0", "v3.0.0", "v4.0.0", "v4.0.1"]);
    });

    test.concurrent("a tag by hand that has a waiting card delivers it", async () => {
      const shop = await deployed();
      const card = await waiting(shop);
      shop.repo.git("tag", "v2.0.0");
      await eventually(async () => (await card.show()).job?.outcome === "done");
      expect((await card.show()).delivery).toMatchObject({ state: "delivered", release: { tag: "v2.0.0" } });
    });

    test.concurrent("a card that contains a rolled back one says so first, and is not blamed alone", async () => {
      const shop = await deployed(SHORT_MINUTES);
      const [harmful, next] = [await waiting(shop, "Harmful"), await waiting(shop, "Next")];
      shop.deployer.health.prod = 503;
      await harmful.answer("approve");
      const { wait } = await harmful.waitsOn("deploy");
      expect([wait.proposedVersion, wait.message]).toEqual([
        "1.0.2",
        expect.stringContaining("again as v1.0.2"),
      ]);
      shop.deployer.health.prod = 200;
      await harmful.answer("rollback");
      await harmful.ends("discarded");
      expect((await next.waitsOn("promote")).wait.message).toMatch(
        /^#1 Harmful was rolled back\. This release would ship it again\.\nRelease \w+ to prod as v1\.0\.3\?/,
      );
      const { job } = await becomes(harmful, "rolled_back");
      expect(job).toMatchObject({
        release: null,
        status: expect.stringContaining("next release ships it again"),
      });

      shop.deployer.health.prod = 503;
      await next.answer("approve");
      expect((await next.waitsOn("deploy")).wait.message).toContain(
        "The cause may also be in the earlier cards that it shipped:\n- #1 Harmful (it was rolled back before)",
      );
      shop.deployer.health.prod = 200;
      await next.answer("resume");
      expect((await becomes(harmful, "delivered")).job).toMatchObject({
        release: { tag: "v1.0.3" },
        status: "It is delivered, in v1.0.3.",
      });
    });

    test.concurrent("a question warns of a card that the deployment took back without a tag", async () => {
      const shop = await deployed();
      const [lost, next] = [await released(shop, "Lost"), await waiting(shop, "Next")];
      shop.deployer.runs.prod = () => shop.repo.tip("v1.0.0");
      expect((await factory.cli(["release", "rollback", shop.name])).stderr).toContain(
        "Production runs that commit already.\nThat keeps 1 commit out of production",
      );
      await asks(next, "#1 Lost was rolled back. This release would ship it again.");
      await next.answer("approve");
      await eventually(() => shop.repo.tags().includes("v1.0.2"));

      shop.deployer.health.prod = 503;
      shop.deployer.follow(shop.repo);
      expect((await becomes(lost, "merged")).job.status).toBe("It is merged, and not delivered now.");
      shop.deployer.health.prod = 200;
      expect((await becomes(lost, "delivered")).job.status).toBe("It is delivered, in v1.0.2.");
    });

    test.concurrent("a rollback names the reverted card that it brings back, and its audit entry what it did", async () => {
      const shop = await deployed();
      const card = await released(shop, "Regretted");
      shop.repo.git("revert", "--no-edit", "-m", "1", card.head);
      shop.repo.git("tag", "v1.0.2");
      await becomes(card, "reverted");
      const told = async (to) => (await factory.cli(["release", "rollback", shop.name, "--to", to])).stderr;
      expect(await told("1.0.1")).toContain("#1 Regretted was reverted, and this brings it back.");
      expect(await told("v1.0.0")).not.toContain("Regretted");

      shop.deployer.health.prod = 503;
      await rollBack(shop);
      await becomes(card, "merged");
      expect((await factory.cli(["audit", "--limit", "1000"])).stdout).toContain(
        `From: v1.0.2\n  To: v1.0.1\n  Commit: ${card.head}\n  Version: v1.0.3\n  Project: ${shop.name}`,
      );
    });

    test.concurrent("an approval that was stored before a rollback does not ship the rolled back card", async () => {
      const shop = await deployed();
      const base = shop.repo.tip();
      const [harmful, next] = [await released(shop, "Harmful"), await waiting(shop, "Next")];
      await factory.sql.begin(async (sql) => {
        await sql`select pg_advisory_xact_lock(hashtextextended(${`release ${shop.name}`}, 0))`;
        await next.answer("approve", { input: { version: "9.0.0" } });
        shop.repo.git("tag", "v1.0.2", base);
      });
      expect((await asks(next, "Nothing was tagged")).message).toContain(
        `#${harmful.id} Harmful was rolled back`,
      );
      expect(shop.repo.tags()).toEqual(["v1.0.0", "v1.0.1", "v1.0.2"]);
    });

    test.concurrent("a production that goes red later is told of once, and rolled back without a job", async () => {
      const shop = await deployed();
      const good = shop.repo.tip();
      const card = await released(shop, "Leaky");
      shop.deployer.health.prod = 500;
      const [alert] = await eventually(async () => [await alerts(shop)].find((all) => all.length > 0));
      expect(alert.message).toMatch(/answers 500\. The latest release is v1\.0\.1/);
      shop.deployer.health.prod = 503;
      await eventually(async () => (await alerts(shop))[0]?.message.includes("answers 503"));

      expect((await factory.cli(["releases", shop.name])).stdout).toMatch(/^\w+ +Production of \w+ is red/);

      const asked = await factory.cli(["release", "rollback", shop.name]);
      expect([asked.code, shop.repo.tags().length]).toEqual([1, 2]);
      expect(asked.stderr).toMatch(
        /v1\.0\.0 .* again as v1\.0\.2, in place of v1\.0\.1.*- #1 Leaky.*Add --yes/s,
      );
      expect((await factory.cli(["release", "rollback", shop.name, "--yes"])).stdout).toContain(
        "Tagged v1.0.2",
      );
      expect(shop.repo.tip("v1.0.2")).toBe(good);
      expect(shop.repo.git("tag", "--list", "-n9", "v1.0.2")).toContain("Approved by admin");
      shop.deployer.health.prod = 200;
      await eventually(async () => (await alerts(shop)).length === 0);

      const { job } = await becomes(card, "rolled_back");
      expect(job).toMatchObject({ release: null, environments: [{ name: "staging" }] });
      expect(job.status).toContain("production no longer runs it");
      expect((await factory.act("inbox")).endings.find(({ project }) => project === shop.name).message).toBe(
        job.status,
      );
      expect((await factory.act("insights", { project: shop.name })).total).toMatchObject({
        merged: 1,
        delivered: 0,
        rolledBack: 1,
      });
      expect((await factory.act("releases", { project: shop.name })).rollbacks).toMatchObject([
        { from: "v1.0.1", to: "v1.0.0", tag: "v1.0.2", person: "admin" },
      ]);
      for (const notifier of ["full", "plain"]) {
        await eventually(() => heardBy(notifier, shop).length > 0);
        expect(heardBy(notifier, shop)).toMatchObject([
          { url: `${factory.url}/releases?project=${shop.name}` },
        ]);
      }
      await expect(rollBack(shop)).rejects.toThrow("no earlier release");
    });

    test.concurrent("a rollback takes the rights of a release, and is only for what was seen", async () => {
      const shop = await deployed(2, { prod_approvers: ["admin", "on-call"] });
      await released(shop);
      await released(shop);
      async function tokenOf(login, role, scope) {
        await factory.act("person.set", { login, role });
        return (await factory.act("token.create", { login, scopes: [scope] })).token;
      }
      const refusals = [
        ["takes the approver role", {}, await tokenOf("watcher", "operator", "release")],
        ["not in prod_approvers", {}, await tokenOf("unlisted", "approver", "release")],
        ["release scope", {}, await tokenOf("on-call", "approver", "write")],
        ["is v1.0.2 by now", { from: "v1.0.1" }],
        ["not among the earlier releases", { to: "v1.0.2" }],
        ["not 0000000", { commit: "0000000" }],
        ["not above v1.0.2", { version: "1.0.0" }],
        ["not a version", { version: "soon" }],
      ];
      for (const [words, input, token] of refusals)
        await expect(rollBack(shop, input, token)).rejects.toThrow(words);

      shop.repo.commit({ [MANIFEST]: "validate: [" }, "Break the manifest");
      const seen = { from: "v1.0.2", to: "1.0.0", version: "2.0.0" };
      const made = { tag: "v2.0.0", commit: shop.repo.tip("v1.0.0") };
      expect(await Promise.all([1, 2, 3].map(() => rollBack(shop, seen)))).toMatchObject([made, made, made]);
      expect(shop.repo.tags()).toEqual(["v1.0.0", "v1.0.1", "v1.0.2", "v2.0.0"]);
    });

    test.concurrent("a rollback whose seal is altered, old, spent or another project's tags nothing", async () => {
      const shop = await deployed();
      const card = await released(shop);
      const key = readSecret(join(factory.home, "secrets"), "seal/private-key");
      const [answer] =
        await factory.sql`select payload, signature from answers where job_id = ${(await card.show()).job.id}`;
      const good = {
        project: shop.name,
        from: { tag: "v1.0.1", commit: card.head },
        to: { tag: "v1.0.0", commit: shop.repo.tip("v1.0.0") },
        version: "1.0.2",
        person: "admin",
        expiresAt: Date.now() + 600_000,
        nonce: `${shop.name} rollback`,
      };
      async function resultOf({ payload, signature }) {
        const [{ id }] =
          await factory.sql`insert into rollbacks ${factory.sql({ project: shop.name, payload, signature })} returning id`;
        await factory.sql`insert into work (kind, key, input) values ('rollback', gen_random_uuid(), ${{ project: shop.name, id: Number(id) }})`;
        return eventually(
          async () => (await factory.sql`select result from rollbacks where id = ${id}`)[0].result,
        );
      }
      const attempts = [
        ["does not match", { ...seal({ ...good, version: "7.0.0" }, key), payload: JSON.stringify(good) }],
        ["does not match", answer],
        ["expired", seal({ ...good, expiresAt: Date.now() - 1000 }, key)],
        ["spent before", seal({ ...good, nonce: JSON.parse(answer.payload).nonce }, key)],
        ["another project", seal({ ...good, project: "other" }, key)],
      ];
      const results = await Promise.all(attempts.map(([, sealed]) => resultOf(sealed)));
      expect(results).toEqual(attempts.map(([words]) => ({ problem: expect.stringContaining(words) })));
      expect(shop.repo.tags()).toHaveLength(2);
      expect(await resultOf(seal(good, key))).toMatchObject({ tag: "v1.0.2" });
    });

    test.concurrent("after a revert is chosen on a red production, it can still be rolled back", async () => {
      const shop = await deployed(SHORT_MINUTES);
      const card = await waiting(shop, "Harmful");
      shop.deployer.health.prod = 503;
      await card.answer("approve");
      await card.waitsOn("deploy");
      await card.answer("revert");
      await card.ends("discarded");
      await eventually(async () => (await alerts(shop)).length > 0);
      expect(await rollBack(shop)).toMatchObject({ tag: "v1.0.2", to: "v1.0.0" });
      expect((await asks(shop.at(2), "as v1.0.3?")).message).toMatch(
        /^Release .*#1 Harmful \(reverted by card 2, so it does not ship\)/s,
      );
    });

    test.concurrent("a project's rollback ends the job whose release it undoes, and tells those that came along", async () => {
      const shop = await deployed();
      const [along, own] = [await waiting(shop), await waiting(shop)];
      shop.deployer.health.prod = 503;
      await own.answer("approve");
      await eventually(async () => (await along.show()).job?.status.includes("answers 503"));
      await rollBack(shop);
      await own.ends("discarded");
      expect((await along.waitsOn("deploy")).wait.message).toContain("v1.0.1 was rolled back with v1.0.2");
      await along.answer("resume");
      expect((await along.waitsOn("promote")).wait.message).toMatch(/^This card was rolled back/);
    });

    test.concurrent("a card that is reverted before its release is never delivered, and links to the revert", async () => {
      const shop = await deployed();
      const card = await waiting(shop, "Unwanted");
      const revert = shop.at((await card.act("card.revert")).id);
      await revert.waitsOn("promote");
      await asks(card, "This card is reverted by card 2. This release would ship it without the revert.");
      await revert.answer("approve");
      await revert.ends("done");
      expect((await card.ends("discarded")).status).toBe("Reverted by card 2.");
      expect((await becomes(card, "reverted")).delivery.revert.card).toBe(2);
    });

    test.concurrent("a question names the released card that it would take out, after a revert by hand", async () => {
      const shop = await deployed();
      const card = await released(shop, "Regretted");
      shop.repo.git("revert", "--no-edit", "-m", "1", card.head);
      const by = shop.repo.tip().slice(0, 10);
      expect((await waiting(shop)).wait.message).toContain(
        `#1 Regretted is reverted by commit ${by}. This release would take it out of production.`,
      );
    });

    test.concurrent.for([["-m", "1", "HEAD"], ["HEAD^2"]])(
      "without a production, a card is delivered until git revert %s undoes it, and again once that is reverted",
      async (args) => {
        const shop = await factory.project({ manifest: { merge_policy: "auto" } });
        const card = await shop.card();
        await card.ends("done");
        expect((await card.show()).delivery.state).toBe("delivered");
        const look = () => factory.act("environments", { project: shop.name });
        shop.repo.git("revert", "--no-edit", ...args);
        await look();
        expect((await card.show()).delivery).toMatchObject({
          state: "reverted",
          revert: { card: null, commit: shop.repo.tip() },
        });
        shop.repo.git("revert", "--no-edit", "HEAD");
        await look();
        expect((await card.show()).delivery).toMatchObject({ state: "delivered", revert: null });
      },
    );

    test.concurrent("a revert that lost git's line counts if it says so, and takes the whole change out", async () => {
      const shop = await factory.project({
        manifest: { merge_policy: "human" },
        agent: { implement: "echo added >>'a [list]'; printf 'x\\0y' >logo; rm old" },
      });
      shop.repo.commit({ "a [list]": "one\n", old: "old\n" });
      const card = await shop.card();
      await card.waitsOn("merge");
      await card.answer("merge");
      const { head } = await card.ends("done");
      async function delivery() {
        await factory.act("environments", { project: shop.name });
        return (await card.show()).delivery;
      }
      function undo(message, ...args) {
        shop.repo.git("revert", "--no-commit", ...args);
        return shop.repo.commit({}, message);
      }
      shop.repo.commit({ "a [list]": "zero\none\nadded\n" }, "Revert to counting from zero");
      expect((await delivery()).state).toBe("delivered");

      // What a squash of the pull request from GitHub's Revert button leaves.
      const commit = undo('Revert "A card" (#2)\n\nReverts team/shop#1', "-m", "1", head);
      expect(await delivery()).toMatchObject({ state: "reverted", revert: { card: null, commit } });
      undo("fix: undo the last commit", "HEAD");
      expect(await delivery()).toMatchObject({ state: "delivered", revert: null });

      shop.repo.git("revert", "--no-commit", "-m", "1", head);
      shop.repo.commit({ "a [list]": "zero\none\nother\n" }, "Roll back a part");
      expect((await delivery()).state).toBe("delivered");
    });

    test.concurrent("a card that is asked to undo another is named as its revert", async () => {
      const shop = await factory.project({
        manifest: { merge_policy: "auto" },
        agent: { implement: "if [ -f banner ]; then rm banner; else echo sale >banner; fi" },
      });
      const card = await shop.card("Show a banner");
      await card.ends("done");
      await (await shop.card("Undo the banner")).ends("done");
      expect((await becomes(card, "reverted")).delivery.revert.card).toBe(2);
    });

    test.concurrent("a wish is delivered with a later card's release, and no longer after a rollback", async () => {
      const draft = { title: "Caps", description: "As wished.", criteria: ["It works"] };
      const product = says({
        message: "A draft.",
        requirement: { title: "Caps", text: "Sell them." },
        cards: [draft],
      });
      const shop = await deployed(2, {}, { product });
      await factory.act("project.set", { name: shop.name, productRole: true });
      const wish = (await factory.act("product.wish", { project: shop.name, text: "Sell caps" })).id;
      const show = () => factory.act("product.show", { wish });
      const told = async () =>
        (await factory.act("inbox")).reports
          .filter(({ project }) => project === shop.name)
          .map(({ title }) => title);
      const exchange = await eventually(async () => (await show()).exchanges.find(({ draft }) => draft)?.id);
      await factory.act("product.confirm", { wish, exchange });
      const rejected = shop.at(1);
      await rejected.act("card.move", { column: "todo" });
      await rejected.waitsOn("promote");
      await rejected.answer("reject");
      await rejected.ends("skipped");
      expect((await show()).cards).toMatchObject([{ delivered: false }]);

      await released(shop);
      await eventually(async () => (await show()).state === "delivered");
      expect(await told()).toEqual(["Delivered: Caps"]);
      expect((await rejected.show()).job.status).toBe(
        "Merged, but admin rejected the release. It is delivered, in v1.0.1.",
      );
      await rollBack(shop);
      await eventually(async () => (await show()).state === "building");
      expect([await told(), (await show()).cards]).toMatchObject([
        [],
        [{ delivered: false, delivery: "rolled_back" }],
      ]);
    });

    test.concurrent.for(["answer", "hand"])(
      "work that a person rewrote is an intervention, merged by %s",
      async (how) => {
        const shop = await factory.project();
        const card = await shop.card();
        const { branch } = await card.waitsOn("merge");
        shop.repo.git("switch", "--quiet", branch);
        shop.repo.commit({ "hello.txt": "Good day\n" });
        shop.repo.git("switch", "--quiet", "main");
        if (how === "hand") shop.repo.git("merge", "--no-ff", "--no-edit", branch);
        await card.answer("merge");
        if (how === "answer") await card.waitsOn("merge").then(() => card.answer("merge"));
        await card.ends("done");
        expect((await factory.act("insights", { project: shop.name })).total).toMatchObject({
          merged: 1,
          helped: 1,
        });
      },
    );
  },
  { env },
);
