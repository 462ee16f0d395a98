import { resolve } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { openDatabase } from "../../db/connect.ts";
import { record } from "../../db/jobs/journal.ts";
import { says } from "../support/agent.ts";
import { deployedProject } from "../support/deployer.ts";
import { sharedFactory } from "../support/factory.ts";
import { giveKey } from "../support/project.ts";
import { eventually } from "../support/waiting.ts";
import { PASSWORD, startMailServer, startReceiver } from "./notify-servers.ts";

const [post, receiver] = [await startMailServer(), await startReceiver()];
afterAll(() => Promise.all([post.stop(), receiver.stop()]));

describe("a factory with the notify add-on", () => {
  const factory = sharedFactory({
    env: {
      ...post.env,
      ...receiver.env,
      BEEVERFORGE_ADDONS: resolve("addons/notify"),
      BEEVERFORGE_POLL_SECONDS: "1",
      // Half a day away, so that no summary comes by itself.
      NOTIFY_SUMMARY_TIME: `${(new Date().getUTCHours() + 12) % 24}:00`,
      NOTIFY_SUMMARY_TIMEZONE: "UTC",
    },
  });
  const mails = (words) => post.mails.filter(({ subject }) => subject.includes(words));
  const readers = (words) => mails(words).flatMap(({ envelope }) => envelope);
  const events = (type, shop) =>
    receiver.events.filter((it) => it.type === type && it.data.project === shop?.name);
  const settled = () =>
    eventually(
      async () =>
        (await factory.sql`select 1 from work where kind in ('ask', 'notify', 'message')`).length === 0,
    );
  const doctor = async () =>
    JSON.parse((await factory.cli(["doctor", "--json"])).stdout)
      .checks.map(({ name, message }) => `${name}: ${message}`)
      .join("\n");

  async function person(login, role) {
    await factory.act("person.set", { login, role });
    const { token } = await factory.act("token.create", { login, scopes: ["write"] });
    await factory.act("email.set", { email: `${login}@team.test` }, token);
    return token;
  }

  test("a wait is kept until somebody has an address, and is sent once whatever happens to it", async () => {
    const shop = await factory.project({
      settings: { diagnosis: true },
      agent: {
        implement: "true",
        tech_lead: `hold lead\n${says({ happened: "Nothing", why: "None.", option: "resume" })}`,
      },
    });
    const card = await shop.card();
    await eventually(async () => /notifier email: .*Nobody .* has an email address/.test(await doctor()));
    expect((await factory.cli(["person", "email", "a@team.test, b@elsewhere.test"])).stderr).toContain(
      "one email address",
    );
    expect((await factory.cli(["person", "email", "Admin@team.test"])).stdout).toContain(
      "goes to admin@team.test",
    );
    await eventually(() => mails(shop.name).length > 0);

    shop.agent.release("lead");
    await eventually(
      async () => (await factory.sql`select 1 from exchanges where reply is not null`).length > 0,
    );
    await settled();
    expect([readers(shop.name), events("job.waiting", shop).length]).toEqual([["admin@team.test"], 1]);

    // After an answer, the same question is a new one.
    await card.answer("resume");
    await eventually(() => mails(shop.name).length === 2 && events("job.waiting", shop).length === 2);
    await card.answer("skip");
    await eventually(() => events("job.ended", shop).length === 1);
  });

  test("a wait goes to the member who owns the card, or else to the admins, and not again after a look at the forge", async () => {
    const token = await person("dev", "operator");
    await expect(factory.act("email.set", { login: "admin", email: null }, token)).rejects.toThrow(
      "Only an admin",
    );
    const shop = await factory.project();
    for (const owner of ["dev@team.test", "stranger@elsewhere.test"]) {
      const card = await shop.card("Say hello", "", false);
      await factory.sql`update cards set owner = ${owner} where project = ${shop.name} and id = ${card.id}`;
      await card.act("card.move", { column: "todo" });
    }
    await eventually(() => mails(shop.name).length === 2 && events("job.waiting", shop).length === 2);
    expect([1, 2].map((id) => readers(`${shop.name} #${id}`))).toEqual([
      ["dev@team.test"],
      ["admin@team.test"],
    ]);
    expect(JSON.stringify(receiver.events)).not.toContain("stranger");

    const { id, wait } = await shop.at(1).waitsOn("merge");
    const { db, close } = await openDatabase(factory.env.DATABASE_URL, "db/migrations");
    await record(db, id, () => ({ type: "noticed", news: "A check has ended.", mark: "1" })).finally(close);
    await eventually(async () => (await shop.at(1).show()).job.wait?.id > wait.id);
    await settled();
    expect([mails(shop.name).length, events("job.waiting", shop).length]).toEqual([2, 2]);
  });

  test("a notifier that is down holds up nothing, and then sends all but the wait that was answered", async () => {
    post.codes.connect = 421;
    const shop = await factory.project();
    const [answered] = [await shop.card(), await shop.card()];
    await eventually(() => events("job.waiting", shop).length === 2);
    await answered.answer("merge");
    await answered.ends("done");
    expect(await doctor()).toMatch(
      /^email: .* cannot be reached.*notifier email: Messages that are not delivered yet/ms,
    );
    await factory.kill("panel");
    post.codes = {};
    await settled();
    expect(mails(shop.name).map(({ subject }) => subject)).toEqual([
      `${shop.name} #2 needs an answer: Say hello`,
    ]);
    expect(events("job.waiting", shop)).toHaveLength(2);
  });

  test("a red production goes to the owner of what it released, and to those who can roll it back", async () => {
    await person("approver", "approver");
    await person("bystander", "operator");
    const shop = await deployedProject(factory);
    const card = await shop.card();
    await card.act("card.assign", { owner: "dev" });
    await card.waitsOn("promote");
    await card.answer("approve");
    await eventually(async () => (await card.show()).delivery?.state === "delivered");
    shop.deployer.health.prod = 500;
    await eventually(() => events("production.red", shop).length > 0);
    await settled();
    expect(readers("is red").sort()).toEqual(["admin@team.test", "approver@team.test", "dev@team.test"]);
  });

  test("after downtime everybody gets one summary of all that, and no secret was logged", async () => {
    const earlier = factory.output;
    await factory.halt();
    const [merged] = await factory.sql`select project, id from cards where merged`;
    await giveKey(factory, merged.project, merged.id, "ENG-12");
    await factory.sql`update recipients set summary = ${{ since: Date.now() - 3 * 86_400_000, lastDate: null }}`;
    await factory.start();
    await eventually(() => events("summary.daily").length > 0 && mails("Summary").length >= 4);
    await factory.kill("panel");
    await eventually(
      async () =>
        (await factory.sql`select 1 from work where kind = 'summary' and due_at > now() + '1 hour'`)
          .length === 2,
    );
    await settled();
    expect(events("summary.daily")).toMatchObject([
      {
        data: {
          red: { count: 1 },
          waiting: { count: 3 },
          failed: { count: 1 },
          merged: { count: 2 },
          released: { lines: [{ title: "v1.0.1" }] },
        },
      },
    ]);
    expect(readers("Summary")).toEqual(
      ["admin", "approver", "bystander", "dev"].map((it) => `${it}@team.test`),
    );
    const { subject, text } = mails("Summary").at(-1);
    expect(subject).toMatch(/: production is red, 3 waiting, 1 failed, 2 merged, 1 released$/);
    expect(text).toMatch(/Waiting for a person: 3\n\n- \w+ #1: Say hello \(yours\)/);
    expect(text).toContain(`- ${merged.project} ENG-12: `);
    const said = earlier + factory.output + (await doctor());
    for (const secret of [
      PASSWORD,
      encodeURIComponent(PASSWORD),
      "dummy-path-token",
      receiver.env.NOTIFY_WEBHOOK_SECRET,
    ])
      expect(said).not.toContain(secret);
  });
});
