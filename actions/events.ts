import { z } from "zod";
import { type EventName, eventNames } from "../core/contracts/events.ts";
import { fieldsAdvice, parseInput } from "../core/formats/input.ts";
import { announce } from "../db/changes.ts";
import { readProject } from "../db/projects/projects.ts";
import { requestPoll } from "../db/providers/polls.ts";
import { reportDeployment } from "../db/releases/deployments.ts";
import { addWork } from "../db/work/queue.ts";
import { action, type Call, projectField } from "./action.ts";
import { fileCard, newCardFields } from "./cards/tickets.ts";

/** Deploy tools each have their own words for these. */
const statuses = {
  success: ["success", "succeeded", "successful", "ok"],
  failure: ["failure", "failed", "error"],
  pending: ["pending", "queued", "in_progress", "running"],
};
const statusField = z
  .string()
  .transform(
    (typed) =>
      Object.entries(statuses).find(([, words]) => words.includes(typed.toLowerCase()))?.[0] ?? typed,
  )
  .pipe(z.enum(["success", "failure", "pending"]));

type Accept = (call: Call, data: unknown) => Promise<{ project: string; card: number | null }>;

/** `take` gives the number of the card that it made, if it made one. */
function event<T extends { project: string }>(
  schema: z.ZodType<T> & { shape: object },
  take: (call: Call, data: T) => Promise<number | null>,
): Accept {
  return async (call, raw) => {
    const data = parseInput(schema, raw, "The event's data", fieldsAdvice(Object.keys(schema.shape)));
    await readProject(call.db, data.project);
    return { project: data.project, card: await take(call, data) };
  };
}

const events: Record<EventName, Accept> = {
  "card.requested": event(z.strictObject(newCardFields), (call, card) =>
    fileCard(call, { ...card, todo: true }),
  ),
  "board.changed": event(z.strictObject({ project: projectField }), ({ db }, { project }) =>
    requestPoll(db, project).then(() => null),
  ),
  "deploy.reported": event(
    z.strictObject({
      project: projectField,
      environment: z.string().regex(/^[^\0]{1,200}$/),
      commit: z
        .string()
        .trim()
        .toLowerCase()
        .regex(/^[0-9a-f]{7,40}$/, "Give at least 7 characters of a commit's id"),
      status: statusField,
    }),
    async ({ db }, report) => reportDeployment(db, report).then(() => null),
  ),
};

export const eventActions = {
  "event.send": action({
    summary: "Send an event. It is recorded and acted on here, and the engine gets only its id",
    role: "operator",
    input: z.strictObject({ name: z.enum(eventNames), data: z.record(z.string(), z.unknown()) }),
    output: z.object({ id: z.int(), name: z.string(), card: z.int().nullable() }),
    audit: ({ name, data: { body: _, ...data } }) => ({ name, data }),
    async run(call, { name, data }) {
      const { project, card } = await events[name](call, data);
      const id = await addWork(call.db, "event", { project, input: { name, project } });
      await announce(call.db, { topic: "board", project });
      return { id, name, card };
    },
  }),
};
