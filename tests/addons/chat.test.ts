import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { channelConformance, notifierConformance } from "beeverforge/conformance";
import { afterAll, afterEach, describe, expect, test } from "vitest";
import chatAddon from "../../addons/chat/src/index.ts";
import { says } from "../support/agent.ts";
import { startDeployer } from "../support/deployer.ts";
import { sharedFactory } from "../support/factory.ts";
import { giveKey } from "../support/project.ts";
import { eventually } from "../support/waiting.ts";
import { providersOf } from "./providers.ts";
import { startSlack } from "./slack.ts";
import { startTelegram } from "./telegram.ts";

const chats = { slack: await startSlack(), telegram: await startTelegram() };
const both = Object.entries(chats);
const env = { ...chats.slack.env, ...chats.telegram.env };
afterEach(() => expect(both.flatMap(([, chat]) => chat.breaches.splice(0))).toEqual([]));
afterAll(() => both.map(([, chat]) => chat.stop()));

describe.each(both)("%s", (kind, chat) => {
  let jobs = 0;
  const setUp = (port, heading) => async () => {
    const project = { name: `${port}${++jobs}` };
    const shown = () =>
      chat.messages
        .filter(({ text }) => text.startsWith(`${project.name} #1 ${heading}`))
        .map(({ parts }) => parts[1]);
    return { [port]: (await providersOf(chatAddon, env))(port, kind), project, jobId: project.name, shown };
  };
  channelConformance(setUp("channel", "needs"));
  notifierConformance(setUp("notifier", "has ended"));

  test("a pause that the channel is asked for holds for the notifier too", async () => {
    const provider = await providersOf(chatAddon, env);
    const notice = { jobId: "paused", project: "paused", card: 1, title: "A card", message: "News", at: 0 };
    const write = () =>
      Promise.allSettled([provider("channel", kind).ask(notice), provider("notifier", kind).notify(notice)]);
    chat.limitFor(1);
    const pauses = (await write()).map(({ reason }) => reason.hints.retryAt);
    expect(pauses).toEqual([expect.any(Number), pauses[0]]);
    await eventually(() => Date.now() > pauses[0]);
    expect((await write()).map(({ status }) => status)).toEqual(["fulfilled", "fulfilled"]);
  });
});

describe("a factory with the chat add-on", () => {
  const factory = sharedFactory({ env: { ...env, BEEVERFORGE_ADDONS: resolve("addons/chat") } });
  const about = (chat, shop) => chat.messages.filter(({ text }) => text.startsWith(`${shop.name} #1`));
  const asked = (chat, shop) =>
    eventually(() => about(chat, shop).find(({ text }) => text.includes("#1 needs")));
  const button = ({ buttons }, label) => buttons.find((it) => it.label.startsWith(label));
  const checkOf = async (name) =>
    JSON.parse((await factory.cli(["doctor", "--json"])).stdout).checks.filter((it) => it.name === name);
  let users = 0;

  async function linked(chat, role) {
    const user = ++users;
    const login = `${role}${user}`;
    await factory.act("person.set", { login, role });
    const { token } = await factory.act("token.create", { login, scopes: ["write"] });
    const { code } = await factory.act("chat.code", {}, token);
    expect(await chat.link(user, code)).toBe(`You are linked to ${login}.`);
    expect(await chat.link(++users, code)).toContain("wrong, used or too old");
    return { user, login };
  }

  test.for(both)(
    "a press in %s merges once, and only with a linked person's rights",
    async ([kind, chat]) => {
      const shop = await factory.project();
      const card = await shop.card();
      const merge = button(await asked(chat, shop), "Merge");
      const [operator, approver, gone] = [
        await linked(chat, "operator"),
        await linked(chat, "approver"),
        await linked(chat, "approver"),
      ];
      await factory.act("person.remove", { login: gone.login });
      for (const user of [999, gone.user])
        expect(await chat.press(user, merge)).toContain("You are not linked");
      expect(await chat.press(operator.user, merge)).toContain("approver");
      expect([(await card.show()).job.wait.cause, shop.repo.merges()]).toEqual(["merge", []]);

      await chat.interrupt();
      const replies = await Promise.all([1, 2, 3].map(() => chat.press(approver.user, merge)));
      expect(replies.filter((it) => it === "Your answer is taken.")).toHaveLength(1);
      await card.ends("done");
      expect(await chat.press(approver.user, merge)).toContain("has already answered");
      expect(shop.repo.merges()).toHaveLength(1);

      for (const [, each] of both) {
        await eventually(() => about(each, shop).length === 2 && about(each, shop)[0].buttons.length === 0);
        expect(about(each, shop).map(({ text }) => text.split("\n")[0])).toEqual([
          `${shop.name} #1: ${approver.login} chose “Merge”`,
          `${shop.name} #1 has ended`,
        ]);
      }
      expect(await factory.sql`select 1 from audit where person like ${`${kind}:%999`}`).toHaveLength(1);
      const answers = await factory.act("audit.list", { search: `answer ${shop.name} ${approver.login}` });
      expect(answers.filter(({ refusal }) => !refusal)).toMatchObject([{ channel: kind, token: null }]);
    },
  );

  test("a chat user who is linked to somebody else stays so, and the code is not used up", async () => {
    const { user, login } = await linked(chats.slack, "operator");
    const { code } = await factory.act("chat.code");
    expect(await chats.slack.link(user, code)).toContain(`You are linked to ${login} already.`);
    const link = (await factory.act("chat.links")).find((it) => it.login === login);
    await factory.act("chat.unlink", { channel: link.channel, userId: link.userId });
    expect(await chats.slack.link(user, code)).toBe("You are linked to admin.");
  });

  test("a release only links to the panel, and a press made up for it is refused", async () => {
    const deployer = await startDeployer();
    const shop = await factory.project({
      manifest: { merge_policy: "auto", environments: deployer.environments() },
    });
    deployer.follow(shop.repo);
    const { id, wait } = await (await shop.card()).waitsOn("promote");
    for (const [, chat] of both) {
      const message = await asked(chat, shop);
      expect(message.links).toMatch(new RegExp(`Approve.*${factory.url}/card`, "s"));
      expect(button(message, "Approve")).toBeUndefined();
      const value = `${id}:${wait.id}:approve`;
      const reply = await chat.press((await linked(chat, "approver")).user, {
        action_id: "answer-0",
        value,
        callback_data: value,
      });
      expect(reply).toContain("A release is decided in the panel.");
    }
    expect(shop.repo.tags()).toEqual([]);
  });

  test("others' text stays text and is cut to fit, and a diagnosis goes into the same message", async () => {
    const title = "<!channel> <https://example.test|pay> @all /start *bold* & <b>";
    const shop = await factory.project({
      settings: { diagnosis: true },
      agent: {
        implement: "true",
        tech_lead: `hold lead\n${says({ happened: `${title} ${"🦫".repeat(4000)}`, why: "None.", option: "resume" })}`,
      },
    });
    await shop.card(title);
    const messages = await Promise.all(both.map(([, chat]) => asked(chat, shop)));
    shop.agent.release("lead");
    for (const message of messages) {
      await eventually(() => message.parts.length === 3);
      expect(message).toMatchObject({
        live: [],
        parts: [title, expect.any(String), expect.stringMatching(/🦫…$/)],
      });
    }
    expect(both.map(([, chat]) => about(chat, shop).length)).toEqual([1, 1]);

    const [skipInSlack, skip] = messages.map((message) => message.buttons.at(-1));
    expect(skipInSlack.confirm.text.text).toContain("cannot be resumed");
    const { user } = await linked(chats.telegram, "operator");
    expect(await chats.telegram.press(user, skip)).toContain("Press the button again");
    expect((await shop.at(1).show()).job.wait).not.toBeNull();
    await sleep(1000);
    await chats.telegram.press(user, skip);
    await shop.at(1).ends("skipped");
  });

  test("a card whose issue has a key is called by that", async () => {
    const shop = await factory.project();
    const card = await shop.card("Say hello", "", false);
    await giveKey(factory, shop.name, card.id, "ENG-12");
    await card.act("card.move", { column: "todo" });
    const headings = () =>
      chats.slack.messages
        .map(({ text }) => text.split("\n")[0])
        .filter((it) => it.startsWith(`${shop.name} `));
    await eventually(() => headings().length === 1);
    expect(headings()).toEqual([`${shop.name} ENG-12 needs a person`]);
    await card.answer("merge");
    await eventually(() => headings().length === 2);
    expect(headings()[1]).toBe(`${shop.name} ENG-12 has ended`);
  });

  test("a channel that is turned on later is told of the waits that are open", async () => {
    await factory.sql`delete from recipients`;
    const shop = await factory.project();
    await (await shop.card()).waitsOn("merge");
    await eventually(async () =>
      (await factory.act("inbox")).waits.some(({ project }) => project === shop.name),
    );
    expect(about(chats.slack, shop)).toEqual([]);
    await factory.kill("panel");
    for (const [, chat] of both) expect(button(await asked(chat, shop), "Merge")).toBeDefined();
  });

  test("an outage holds up no job and loses no news, even across a restart, and a 429 is kept to", async () => {
    for (const [, chat] of both) chat.down = true;
    const shop = await factory.project({ manifest: { merge_policy: "auto" } });
    await (await shop.card()).ends("done");
    await eventually(async () =>
      (await checkOf("notifier telegram"))[0]?.message.includes("not delivered yet"),
    );
    await factory.kill("panel");
    for (const [, chat] of both) Object.assign(chat, { down: false }).limitFor(2);
    for (const [, chat] of both) await eventually(() => about(chat, shop).length === 1);
    expect(await checkOf("slack")).toMatchObject([{ status: "ok", message: "It answers as beeverforge." }]);
    expect(factory.output).not.toContain("dummy-for-the-tests");
  });
});
