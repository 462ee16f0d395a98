import { z } from "zod";
import { action, type Call, projectField, whole } from "../../actions/action.ts";
import { type OutputOf, perform } from "../../actions/catalog.ts";
import {
  type DraftCard,
  requirementSchema,
  type WishState,
  wishStates,
} from "../../core/contracts/exchange.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { clipped } from "../../core/formats/text.ts";
import { standingDraft } from "../../core/policy/board/drafts.ts";
import { canBeAccepted } from "../../core/policy/board/wishes.ts";
import type { Db } from "../../db/connect.ts";
import {
  addExchange,
  exchangeId,
  findExchange,
  updateExchange,
  wishExchanges,
} from "../../db/exchanges/exchanges.ts";
import { addWish, listWishes, readWish, updateWish, type Wish } from "../../db/exchanges/wishes.ts";
import { dropReports } from "../../db/notices/reports.ts";
import { readProject } from "../../db/projects/projects.ts";
import { exchangeViewSchema, exchangeViews, keyField, saidField, withoutSecrets } from "../views.ts";
import { lostCards } from "./lost-cards.ts";
import { progressOf, progressSchema, reportKey } from "./progress.ts";
import { ticketOf } from "./tickets.ts";

const wishField = z.int32().positive();
const summarySchema = z.object({
  id: z.int(),
  project: z.string(),
  requester: z.string(),
  answeredBy: z.string().nullable().describe("Who last said whether it works, or gave it up"),
  state: z.enum(wishStates),
  title: z.string(),
  requirement: requirementSchema.nullable(),
  cards: progressSchema,
  lost: z.array(z.int()).describe("Its cards that were reverted or archived, and so will not be delivered"),
  at: z.iso.datetime(),
});
const wishViewSchema = summarySchema.extend({ exchanges: z.array(exchangeViewSchema) });

const summaryOf = async (db: Db, wish: Wish, opening: string): Promise<z.infer<typeof summarySchema>> => ({
  ...wish,
  title: wish.requirement?.title ?? clipped(opening.replace(/\s+/g, " "), 100),
  cards: await progressOf(db, wish),
  lost: (await lostCards(db, wish)).lost,
  at: wish.createdAt.toISOString(),
});

async function wishView(db: Db, id: number): Promise<z.infer<typeof wishViewSchema>> {
  const [wish, exchanges] = [await readWish(db, id), await wishExchanges(db, id)];
  return {
    ...(await summaryOf(db, wish, exchanges[0]?.said ?? "")),
    exchanges: await exchangeViews(db, exchanges),
  };
}

async function requireOn(db: Db, project: string): Promise<void> {
  if ((await readProject(db, project)).productRole) return;
  throw new Refusal(
    "conflict",
    `The product role is off in ${project}.`,
    `An admin turns it on with: beeverforge project set ${project} --product-role on`,
  );
}

/** Changes a wish, one change at a time. */
function changing(call: Call, id: number, change: (wish: Wish) => Promise<void>) {
  return call.locks.hold(`wish ${id}`, async () => {
    await change(await readWish(call.db, id));
    return wishView(call.db, id);
  });
}

const notNow = ({ state }: Wish): Refusal =>
  new Refusal(
    "conflict",
    `That is not possible while the wish is ${state}.`,
    "Look at it again, or start a new one.",
  );

function requireState(wish: Wish, ...states: WishState[]): void {
  if (!states.includes(wish.state)) throw notNow(wish);
}

/** Such a wish would be built for ever. */
const isStranded = async (db: Db, wish: Wish): Promise<boolean> =>
  wish.state === "building" && (await lostCards(db, wish)).lost.length > 0;

interface Message {
  /** The id of its exchange. */
  id: string;
  said: string;
}

async function messageOf(call: Call, to: string | number, text: string, key?: string): Promise<Message> {
  const said = await withoutSecrets(call, text);
  return { id: exchangeId(key, call.person.login, to, said), said };
}

/** Puts a person's words to the role. */
function tell({ db, person }: Call, wish: Wish, { id, said }: Message, state = wish.state): Promise<void> {
  return db.transaction(async (tx) => {
    await requireOn(tx, wish.project);
    if ((await wishExchanges(tx, wish.id)).at(-1)?.state === "open")
      throw new Refusal(
        "conflict",
        "The product role is still at the last message.",
        "Send this one after its answer.",
      );
    if (state === "faulty" && wish.state !== state) await close(tx, wish, state, person.login);
    else if (state !== wish.state) await updateWish(tx, wish, { state });
    const purpose = state === "faulty" ? "defect" : "wish";
    await addExchange(tx, { project: wish.project, wish: wish.id, purpose, said, person: person.login }, id);
  });
}

/** Records who answered for the wish, and takes down the question whether it works. */
async function close(db: Db, wish: Wish, state: WishState, answeredBy: string): Promise<void> {
  await updateWish(db, wish, { state, answeredBy });
  await dropReports(db, wish.project, [reportKey(wish)]);
}

/** Keys make this repeatable, so a confirmation that failed half-way can be given again. */
async function createCards(
  call: Call,
  project: string,
  exchange: string,
  drafts: DraftCard[],
): Promise<number[]> {
  const made: number[] = [];
  for (const [index, draft] of drafts.entries()) {
    const dependsOn = [...draft.dependsOn, ...draft.after.flatMap((place) => made[place - 1] ?? [])];
    const input = {
      project,
      title: draft.title,
      body: ticketOf(draft, dependsOn),
      key: `${exchange}-${index}`,
    };
    made.push(((await perform(call, "card.create", input)) as OutputOf<"card.create">).id);
  }
  return made;
}

export const productActions = {
  "product.wish": action({
    summary: "Start a conversation with the product role. Each message costs a pass",
    role: "operator",
    input: z.strictObject({ project: projectField, text: saidField, key: keyField }),
    output: wishViewSchema,
    audit: ({ project }) => ({ project }),
    async run(call, { project, text, key }) {
      const message = await messageOf(call, project, text, key);
      await requireOn(call.db, project);
      const begin = async (db: Db): Promise<number> => {
        const begun = (await findExchange(db, message.id))?.wish;
        if (begun) return begun;
        const wish = await addWish(db, project, call.person.login);
        await tell({ ...call, db }, wish, message);
        return wish.id;
      };
      const id = await call.locks.hold(`new wish in ${project}`, () => call.db.transaction(begin));
      return wishView(call.db, id);
    },
  }),

  "product.say": action({
    summary: "Answer the product role, have its draft changed, or ask for cards in place of lost ones",
    role: "operator",
    input: z.strictObject({ wish: wishField, text: saidField, key: keyField }),
    output: wishViewSchema,
    audit: ({ wish }) => ({ wish }),
    run: (call, { wish: id, text, key }) =>
      changing(call, id, async (wish) => {
        const message = await messageOf(call, id, text, key);
        if (await findExchange(call.db, message.id)) return;
        if (await isStranded(call.db, wish)) return tell(call, wish, message, "drafting");
        requireState(wish, "drafting", "faulty");
        await tell(call, wish, message);
      }),
  }),

  "product.confirm": action({
    summary: "Write the latest draft: its requirement, and its cards in Backlog",
    role: "operator",
    input: z.strictObject({
      wish: wishField,
      exchange: z.string().max(40).describe("The id of the draft that was seen"),
    }),
    output: wishViewSchema,
    audit: whole,
    run: (call, input) =>
      changing(call, input.wish, async (wish) => {
        const all = await wishExchanges(call.db, wish.id);
        if (all.some(({ id, confirmedBy }) => id === input.exchange && confirmedBy === call.person.login))
          return;
        requireState(wish, "drafting", "faulty");
        const last = standingDraft(all, ({ reply }) => reply?.draft);
        const draft = last?.id === input.exchange ? last.reply?.draft : undefined;
        if (!last || !draft)
          throw new Refusal("conflict", "That is not the latest draft.", "Read on in the conversation.");
        const { kept } = await lostCards(call.db, wish);
        const cards = [...kept, ...(await createCards(call, wish.project, last.id, draft.cards))];
        await call.db.transaction(async (tx) => {
          await updateExchange(tx, last, { confirmedBy: call.person.login });
          await updateWish(tx, wish, {
            state: "building",
            cards,
            requirement: draft.requirement ?? wish.requirement,
          });
        });
      }),
  }),

  "product.verdict": action({
    summary:
      "Say, under your name, whether a requirement works. If not, the product role drafts a defect card",
    role: "operator",
    input: z.strictObject({
      wish: wishField,
      works: z.boolean(),
      text: saidField.optional().describe("What is wrong"),
      key: keyField,
    }),
    output: wishViewSchema,
    audit: ({ wish, works }) => ({ wish, works }),
    run: (call, { wish: id, works, text = "It does not work.", key }) =>
      changing(call, id, async (wish) => {
        const { db, person } = call;
        if (works) {
          if (wish.state === "accepted" && wish.answeredBy === person.login) return;
          if (!canBeAccepted({ ...wish, ...(await lostCards(db, wish)) })) throw notNow(wish);
          return close(db, wish, "accepted", person.login);
        }
        const message = await messageOf(call, id, text, key);
        if (await findExchange(db, message.id)) return;
        requireState(wish, "delivered");
        await tell(call, wish, message, "faulty");
      }),
  }),

  "product.drop": action({
    summary: "Give a wish up. Its cards stay as they are",
    role: "operator",
    input: z.strictObject({ wish: wishField }),
    output: wishViewSchema,
    audit: whole,
    run: (call, { wish: id }) =>
      changing(call, id, async (wish) => {
        requireState(wish, "drafting", "building", "delivered", "faulty");
        await close(call.db, wish, "dropped", call.person.login);
      }),
  }),

  "product.list": action({
    summary: "A project's wishes and requirements with the progress of their cards, newest first",
    role: "viewer",
    input: z.strictObject({ project: projectField }),
    output: z.array(summarySchema),
    async run({ db }, { project }) {
      await readProject(db, project);
      return Promise.all(
        (await listWishes(db, project)).map(({ wish, opening }) => summaryOf(db, wish, opening)),
      );
    },
  }),

  "product.show": action({
    summary: "A wish with its conversation",
    role: "viewer",
    input: z.strictObject({ wish: wishField }),
    output: wishViewSchema,
    run: ({ db }, { wish }) => wishView(db, wish),
  }),
};
