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
import { standingDraft } from "../../core/policy/drafts.ts";
import type { Db } from "../../db/connect.ts";
import { addExchange, updateExchange, wishExchanges } from "../../db/exchanges.ts";
import { readProject } from "../../db/projects.ts";
import { dropReports } from "../../db/reports.ts";
import { addWish, listWishes, readWish, updateWish, type Wish } from "../../db/wishes.ts";
import { cut } from "../script.ts";
import { exchangeViewSchema, exchangeViews, saidField, withoutSecrets } from "../views.ts";
import { progressOf, progressSchema, reportKey } from "./progress.ts";
import { ticketOf } from "./tickets.ts";

const wishField = z.int32().positive();
const summarySchema = z.object({
  id: z.int(),
  project: z.string(),
  requester: z.string(),
  state: z.enum(wishStates),
  title: z.string(),
  requirement: requirementSchema.nullable(),
  cards: progressSchema,
  at: z.iso.datetime(),
});
const wishViewSchema = summarySchema.extend({ exchanges: z.array(exchangeViewSchema) });

const summaryOf = async (db: Db, wish: Wish, opening: string): Promise<z.infer<typeof summarySchema>> => ({
  ...wish,
  title: wish.requirement?.title ?? cut(opening.replace(/\s+/g, " "), 100),
  cards: await progressOf(db, wish),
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

/** Changes a wish that is in one of these states, one change at a time. */
function changing(call: Call, id: number, states: WishState[], change: (wish: Wish) => Promise<void>) {
  return call.locks.hold(`wish ${id}`, async () => {
    const wish = await readWish(call.db, id);
    if (!states.includes(wish.state))
      throw new Refusal(
        "conflict",
        `That is not possible while the wish is ${wish.state}.`,
        "Look at it again, or start a new one.",
      );
    await change(wish);
    return wishView(call.db, id);
  });
}

/** Puts a person's words to the role. */
function tell({ db, person }: Call, wish: Wish, said: string, state = wish.state): Promise<void> {
  return db.transaction(async (tx) => {
    await requireOn(tx, wish.project);
    if ((await wishExchanges(tx, wish.id)).at(-1)?.state === "open")
      throw new Refusal(
        "conflict",
        "The product role is still at the last message.",
        "Send this one after its answer.",
      );
    if (state !== wish.state) await close(tx, wish, state);
    const purpose = state === "faulty" ? "defect" : "wish";
    await addExchange(tx, { project: wish.project, wish: wish.id, purpose, said, person: person.login });
  });
}

/** Moves the wish on, and takes down the question whether it works. */
async function close(db: Db, wish: Wish, state: WishState): Promise<void> {
  await updateWish(db, wish, { state });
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
    input: z.strictObject({ project: projectField, text: saidField }),
    output: wishViewSchema,
    audit: ({ project }) => ({ project }),
    async run(call, { project, text }) {
      const said = await withoutSecrets(call, text);
      await requireOn(call.db, project);
      const id = await call.db.transaction(async (db) => {
        const wish = await addWish(db, project, call.person.login);
        await tell({ ...call, db }, wish, said);
        return wish.id;
      });
      return wishView(call.db, id);
    },
  }),

  "product.say": action({
    summary: "Answer the product role, or have its draft changed",
    role: "operator",
    input: z.strictObject({ wish: wishField, text: saidField }),
    output: wishViewSchema,
    audit: ({ wish }) => ({ wish }),
    run: (call, { wish, text }) =>
      changing(call, wish, ["drafting", "faulty"], async (it) =>
        tell(call, it, await withoutSecrets(call, text)),
      ),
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
      changing(call, input.wish, ["drafting", "faulty"], async (wish) => {
        const last = standingDraft(await wishExchanges(call.db, wish.id), ({ reply }) => reply?.draft);
        const draft = last?.id === input.exchange ? last.reply?.draft : undefined;
        if (!last || !draft)
          throw new Refusal("conflict", "That is not the latest draft.", "Read on in the conversation.");
        const cards = [...wish.cards, ...(await createCards(call, wish.project, last.id, draft.cards))];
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
    summary: "Say whether a delivered requirement works. If not, the product role drafts a defect card",
    role: "operator",
    input: z.strictObject({
      wish: wishField,
      works: z.boolean(),
      text: saidField.optional().describe("What is wrong"),
    }),
    output: wishViewSchema,
    audit: ({ wish, works }) => ({ wish, works }),
    run: (call, { wish, works, text = "It does not work." }) =>
      changing(call, wish, ["delivered"], async (it) =>
        works ? close(call.db, it, "accepted") : tell(call, it, await withoutSecrets(call, text), "faulty"),
      ),
  }),

  "product.drop": action({
    summary: "Give a wish up. Its cards stay as they are",
    role: "operator",
    input: z.strictObject({ wish: wishField }),
    output: wishViewSchema,
    audit: whole,
    run: (call, { wish }) =>
      changing(call, wish, ["drafting", "building", "delivered", "faulty"], (it) =>
        close(call.db, it, "dropped"),
      ),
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
