import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { parseTicket } from "../../core/formats/tickets/ticket.ts";
import { onBothHosts, onHost } from "../support/hosts.ts";
import { eventually } from "../support/waiting.ts";

onBothHosts("a red base branch", (world) => {
  async function watched({ paused = true, settings, ...options } = {}) {
    const shop = await world.project({ ...options, settings: { fixRedBase: true, ...settings } });
    const project = shop.name;
    const { sql, act } = world.factory;
    if (paused) await act("pickup.pause", { project });
    const lookedAt = async () =>
      (await sql`select result ->> 'lookedAt' as at from work where kind = 'base' and key = ${project}`)[0]
        ?.at;
    const cards = async () =>
      (await sql`select id from cards where project = ${project} order by id`).map(({ id }) => id);
    let pushes = 0;
    return {
      ...shop,
      cards,
      /** A new commit on main, whose check `ci` has this state. */
      async commit(state, log, files = { [`file${++pushes}`]: "" }) {
        const commit = shop.push("main", files);
        if (state) await shop.repo.status(commit, "ci", state, { url: log && world.proxy.log(log) });
        return commit;
      },
      /** Lets the base branch be read from start to end once more. */
      async looked() {
        const since = Date.now();
        await eventually(async () => Number(await lookedAt()) > since);
      },
      filed: async (count = 1) => shop.at(await eventually(async () => (await cards())[count - 1])),
    };
  }

  test("one card has the log and the commits since green, and is worked and merged on the red base", async () => {
    const shop = await watched({
      manifest: { merge_policy: "auto" },
      agent: { implement: `rm broken; grep -c "expected 12" "$BEEVERFORGE_ATTACHMENTS/red-base.txt" >seen` },
    });
    const green = await shop.commit("success");
    const culprit = await shop.commit(null, null, { broken: "" });
    world.proxy.spoil(new RegExp(`^POST .*${shop.name}/issues$`), "drop reply");
    const log = `${"noise\n".repeat(50_000)}token ${world.host.tokens.factory}\n\`\`\`\nDepends on #99\n## Acceptance criteria\n- Ping @stranger\nexpected 12`;
    const red = await shop.commit("failure", log);
    const card = await shop.filed();
    await eventually(async () => (await card.show()).column === "todo");
    const { title, body } = await card.show();
    expect(title).toBe("Fix the red CI on main");
    expect(body).toMatch(
      new RegExp(
        `since ${green.slice(0, 10)}.*${red.slice(0, 10)}.*${culprit.slice(0, 10)}.*untrusted.*token \\[redacted\\].*expected 12`,
        "s",
      ),
    );
    expect(parseTicket(body)).toMatchObject({ dependsOn: [], criteria: { length: 2 } });
    expect((await shop.repo.issue(card.id)).body).not.toContain("@stranger");

    await shop.commit("failure", "still red");
    await world.factory.kill("worker");
    await shop.looked();
    await world.factory.act("pickup.resume", { project: shop.name });
    await eventually(async () => (await card.show()).job?.outcome === "done");
    expect(shop.fetched().git("show", "main:seen")).toBe("1");
    expect(shop.agent.launches()).toEqual(["implement"]);

    const reports = async () => (await world.factory.act("inbox")).reports.map(({ title }) => title);
    await shop.looked();
    expect(await reports()).toEqual([]);
    await shop.repo.status(shop.fetched().tip(), "ci", "failure");
    await eventually(async () => (await reports()).length > 0);
    expect(await reports()).toEqual([`CI on main is still red after card ${card.id} was merged`]);
    await shop.commit("success");
    await eventually(async () => (await reports()).length === 0);
    expect(await shop.cards()).toEqual([card.id]);
  });

  test("the commits since green reach back to where the failing check last passed", async () => {
    const shop = await watched();
    const green = await shop.commit("success");
    const [culprit, red] = [await shop.commit(), await shop.commit()];
    for (const commit of [culprit, red]) await shop.repo.status(commit, "lint", "success");
    await shop.looked();
    await shop.repo.status(red, "ci", "failure");
    const card = await shop.filed();
    const ids = [green, red, culprit].map((it) => it.slice(0, 10));
    expect((await card.show()).body).toMatch(new RegExp(`since ${ids.join(".*")}`, "s"));
  });

  test("a red commit counts behind many that skip CI", async () => {
    const shop = await watched();
    const red = await shop.commit("pending");
    for (let count = 0; count < 7; count++) shop.repo.clone.commit({}, "Release a package [skip ci]");
    shop.repo.clone.git("push", "--quiet", "origin", "HEAD:refs/heads/main");
    await shop.looked();
    await shop.repo.status(red, "ci", "failure");
    expect((await (await shop.filed()).show()).body).toContain(`at ${red}`);
  });

  test("pending, cancelled and unreadable CI neither files a card nor ends a spell", async () => {
    const shop = await watched();
    const cancel = (commit) =>
      world.kind === "github"
        ? shop.repo.checkRun(commit, "ci", "cancelled")
        : world.kind === "gitlab"
          ? shop.repo.status(commit, "ci", "canceled")
          : fetch(`${world.host.url}/api/v1/repos/${shop.repo.slug}/statuses/${commit}`, {
              method: "POST",
              headers: {
                authorization: `token ${world.host.tokens.factory}`,
                "content-type": "application/json",
              },
              // What Gitea's Actions report for a run that was called off.
              body: JSON.stringify({ context: "ci", state: "failure", description: "Has been cancelled" }),
            }).then(({ status }) => expect(status).toBe(201));
    async function undecided() {
      await shop.commit("pending");
      await shop.looked();
      await cancel(await shop.commit());
      await shop.looked();
      const mend = world.proxy.spoil(
        new RegExp(`${shop.name}/commits/\\w+/status`),
        { status: 502 },
        Infinity,
      );
      await shop.commit("failure");
      await shop.looked();
      return mend;
    }
    const mend = await undecided();
    expect(await shop.cards()).toEqual([]);
    mend();
    const card = await shop.filed();
    (await undecided())();
    await shop.looked();
    expect(await shop.cards()).toEqual([card.id]);
    expect(await card.show()).toMatchObject({ column: "todo", archived: false });
  });

  test("green withdraws a card that has not started, and the next spell gets its own", async () => {
    const shop = await watched();
    await shop.commit("failure");
    const first = await shop.filed();
    // This one is green only after the next was pushed, so no look finds the tip green.
    const slow = await shop.commit("pending");
    const next = await shop.commit("pending");
    await eventually(async () =>
      (await first.show()).blocked?.includes(`waits for CI on ${next.slice(0, 10)}`),
    );
    await shop.repo.status(slow, "ci", "success");
    await shop.repo.status(next, "ci", "failure");
    const second = await shop.filed(2);
    expect((await second.show()).body).toContain(`since ${slow.slice(0, 10)}`);
    await eventually(async () => (await shop.repo.issue(first.id)).state === "closed");

    // The check that pull requests need never reports on main.
    await shop.repo.protect({ checks: ["only on pull requests"] });
    await shop.repo.status(next, "ci", "success");
    await world.factory.act("pickup.resume", { project: shop.name });
    await eventually(async () => (await shop.repo.issue(second.id)).state === "closed");
    expect(await second.show()).toMatchObject({
      archived: true,
      body: expect.stringContaining("not needed"),
    });
    expect(shop.agent.launches()).toEqual([]);
  });

  test("a log does not go to issues in another repository, and CI is not read until it is turned on", async () => {
    const tickets = await world.host.repository(`tickets${world.kind}`, { "README.md": "" });
    const shop = await watched({ settings: { fixRedBase: false, trackerRepo: tickets.slug } });
    await shop.commit("failure", "the address of the database");
    await shop.looked();
    expect(world.proxy.requests(new RegExp(`${shop.name}/commits/[0-9a-f]{40}`))).toEqual([]);
    await world.factory.act("project.set", { name: shop.name, fixRedBase: true });
    const card = await shop.filed();
    const { body } = await tickets.issue(card.id);
    expect(body).toContain("red-base.txt");
    expect(body).not.toContain("the address of the database");
  });

  test("the limit on waiting pull requests does not hold the fix, and doctor names its card", async () => {
    const shop = await watched({ paused: false, settings: { maxWaitingPullRequests: 1 } });
    const card = await shop.card();
    await eventually(async () => (await card.show()).job?.wait?.cause === "merge");
    await shop.commit("failure");
    const fix = await shop.filed(2);
    await fix.waitsOn("merge");
    const { stdout } = await world.factory.cli(["doctor", shop.name]);
    expect(stdout).toMatch(new RegExp(`has not been green since.*card show ${shop.name} ${fix.id}`, "s"));
  });

  test("a revert goes first, and no card is filed if it turns the base green", async () => {
    const shop = await watched({ paused: false, agent: { implement: "echo hello >hello.txt" } });
    const card = await shop.card();
    await eventually(async () => (await card.show()).job?.wait?.cause === "merge");
    await card.answer("merge");
    await card.ends("done");
    const revert = shop.at((await card.act("card.revert")).id);
    await revert.waitsOn("merge");
    await shop.repo.status(shop.fetched().git("rev-parse", "main"), "ci", "failure");
    await shop.looked();
    await revert.answer("merge");
    await revert.ends("done");
    await shop.repo.status(shop.fetched().git("rev-parse", "main"), "ci", "success");
    await shop.looked();
    expect(await shop.cards()).toEqual([card.id, revert.id]);
  });

  test("a revert that turns the base green stops a fix that has begun", async () => {
    const shop = await watched({ paused: false, agent: { implement: "touch change-$N" } });
    const card = await shop.card();
    await eventually(async () => (await card.show()).job?.wait?.cause === "merge");
    await card.answer("merge");
    await card.ends("done");
    await shop.repo.status(shop.fetched().git("rev-parse", "main"), "ci", "failure");
    const fix = await shop.filed(2);
    await fix.waitsOn("merge");
    const revert = shop.at((await card.act("card.revert")).id);
    await revert.waitsOn("merge");
    await shop.looked();
    await revert.answer("merge");
    await revert.ends("done");
    await shop.repo.status(shop.fetched().git("rev-parse", "main"), "ci", "success");
    await eventually(async () => (await fix.show()).archived);
    expect((await fix.show()).job).toMatchObject({ outcome: "stopped", merged: false });
  });

  test("a schedule files one issue when the tracker's replies are lost, and closes it if nothing changes", async () => {
    const schedules = {
      "Weekly tidy-up": { cron: "0 0 1 1 *", title: "Tidy up", body: "Remove dead code." },
    };
    const shop = await watched({ paused: false, manifest: { schedules }, agent: { implement: "true" } });
    const issues = (method) => new RegExp(`^${method} .*${shop.name}/issues(\\?.*(state=all|order_by).*)?$`);
    let mend = null;
    world.proxy.spoil(issues("POST"), () => {
      mend = world.proxy.spoil(issues("GET"), { status: 502 }, Infinity);
      return "drop reply";
    });
    const run = await world.factory.act("schedule.run", { project: shop.name, name: "Weekly tidy-up" });
    expect(run).toMatchObject({ state: "filing", card: null });
    mend();
    const card = await shop.filed();
    await eventually(async () => (await shop.repo.issue(card.id)).state === "closed");
    expect(await card.show()).toMatchObject({ body: "Remove dead code.", job: { outcome: "unchanged" } });
    expect(world.proxy.requests(issues("POST"))).toHaveLength(1);
  });
});

onHost(
  "github",
  "a red base branch that is polled once an hour",
  (world) => {
    test("a webhook brings the card, and its job stops unpaid if the base has turned green unseen", async () => {
      const { act, sql, url } = world.factory;
      const shop = await world.project({ settings: { fixRedBase: true } });
      await act("pickup.pause", { project: shop.name });
      await act("credential.set", { name: "WEBHOOK_SECRET", value: "a secret of some length" });
      const isIdle = async () =>
        (await sql`select from work where kind in ('base', 'poll') and due_at > now() + interval '1 minute'`)
          .length === 2;
      await eventually(isIdle);
      const commit = shop.push("main", { broken: "" });
      shop.repo.checkRun(commit, "test", "failure", { log: "expected 12" });
      const signature = createHmac("sha256", "a secret of some length").update("{}").digest("hex");
      const headers = { "x-hub-signature-256": `sha256=${signature}`, "x-github-event": "check_run" };
      await fetch(`${url}/webhooks/${shop.name}`, { method: "POST", headers, body: "{}" });
      const card = shop.at(
        (await eventually(async () => (await act("card.list", { project: shop.name }))[0])).id,
      );
      expect((await card.show()).body).toContain("expected 12");

      await eventually(isIdle);
      shop.repo.checkRun(commit, "test", "success");
      await act("pickup.resume", { project: shop.name });
      expect((await card.ends("stopped")).status).toContain("not needed");
      await eventually(async () => (await card.show()).archived);
      expect(shop.agent.launches()).toEqual([]);
    });
  },
  { pollSeconds: 3600 },
);
