import { z } from "zod";
import { isPinned } from "../../core/contracts/jobs/job.ts";
import { type PageView, pagesViewSchema } from "../../core/contracts/pages.ts";
import { evidenceOf } from "../../core/policy/merging/conditions.ts";
import { readPictureList } from "../../db/jobs/pictures.ts";
import { readProject } from "../../db/projects/projects.ts";
import { action, cardFields } from "../action.ts";
import { cardWithJob } from "../views/card.ts";

export const pageActions = {
  "card.pages": action({
    summary: "A card's pages before and after its change: pictures, changed areas and new console errors",
    role: "viewer",
    input: z.strictObject(cardFields),
    output: pagesViewSchema,
    async run({ db }, { project, card }) {
      const { job } = await cardWithJob(db, await readProject(db, project), card);
      const round = job && isPinned(job) ? evidenceOf(job).preview : null;
      if (!round?.findings) return { base: null, commit: null, pages: [] };
      const { base, commit, findings } = round;
      const pages = findings.list === null ? null : await readPictureList<PageView[]>(db, findings.list);
      return { base, commit, pages: pages ?? [] };
    },
  }),
};
