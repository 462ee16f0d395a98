import { z } from "zod";
import { addPause, liftPause, readPauses } from "../../db/board/pauses.ts";
import type { Db } from "../../db/connect.ts";
import { readProject } from "../../db/projects/projects.ts";
import { action, nothing, projectField, whole } from "../action.ts";

const project = projectField.optional().describe("Left out, it is the pause of the whole installation");

const pausesSchema = z.array(
  z.object({
    project: z.string().nullable().describe("Null for the whole installation"),
    person: z.string(),
    note: z.string().nullable(),
    at: z.iso.datetime(),
  }),
);

const allPauses = async (db: Db): Promise<z.infer<typeof pausesSchema>> =>
  (await readPauses(db)).map((pause) => ({ ...pause, at: pause.at.toISOString() }));

export const pickupActions = {
  "pickup.pause": action({
    summary: "Start no more cards. Running jobs go on, and a revert still starts",
    role: "operator",
    input: z.strictObject({
      project,
      note: z.string().trim().max(300).optional().describe("Why. Each card in To do shows it"),
    }),
    output: pausesSchema,
    audit: whole,
    async run({ db, person }, { project = null, note }) {
      if (project !== null) await readProject(db, project);
      await addPause(db, { project, person: person.login, note: note || null });
      return allPauses(db);
    },
  }),

  "pickup.resume": action({
    summary: "Lift one pause. It answers with those that remain",
    role: "operator",
    input: z.strictObject({ project }),
    output: pausesSchema,
    audit: whole,
    async run({ db }, { project = null }) {
      if (project !== null) await readProject(db, project);
      await liftPause(db, project);
      return allPauses(db);
    },
  }),

  "pickup.pauses": action({
    summary: "Where people have paused pickup",
    role: "viewer",
    tool: true,
    input: nothing,
    output: pausesSchema,
    run: ({ db }) => allPauses(db),
  }),
};
