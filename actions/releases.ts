import { z } from "zod";
import { surveySchema } from "../core/contracts/environments.ts";
import { releaseOptions } from "../core/contracts/wait.ts";
import { type Approval, deliveringJobs, latestApprovals } from "../db/approvals.ts";
import { readProject } from "../db/projects.ts";
import { action, projectField } from "./action.ts";
import { inRepository } from "./tasks.ts";
import { jobView } from "./views/card.ts";

const approvalSchema = z.object({
  card: z.int(),
  title: z.string(),
  option: z.string().describe("approve, reject, rollback or merge"),
  person: z.string(),
  at: z.iso.datetime(),
  commit: z.string().nullable(),
  tag: z.string().nullable().describe("The release that came of it"),
  note: z.string().nullable(),
});

const approvalView = ({ answer, at, ...rest }: Approval): z.infer<typeof approvalSchema> => ({
  ...rest,
  option: answer.option,
  person: answer.person,
  at: at.toISOString(),
  commit: answer.commit,
  note: answer.input.note ?? null,
});

export const releaseActions = {
  environments: action({
    summary:
      "Ask a project's environments which commit they run, and list what each waiting approval would ship",
    role: "viewer",
    input: z.strictObject({ project: projectField }),
    output: surveySchema,
    async run(call, { project }) {
      const { repo } = await readProject(call.db, project);
      return (await inRepository(call, "survey", { project }, { repo, remedy: "Try again in a moment." }))
        .survey;
    },
  }),

  releases: action({
    summary: "A project's merged cards that are on their way to production, and who approved what",
    role: "viewer",
    tool: true,
    input: z.strictObject({ project: projectField, limit: z.int().min(1).max(1000).default(20) }),
    output: z.object({
      underWay: z.array(
        z.object({
          card: z.int(),
          title: z.string(),
          commit: z.string().nullable(),
          status: z.string(),
          cause: z.string().nullable().describe("Of its wait. With promote it awaits the approval"),
          carries: z.array(z.string()).describe("The earlier cards that its release would ship too"),
        }),
      ),
      decisions: z.array(approvalSchema).describe("On releases, newest first"),
      merges: z.array(approvalSchema).describe("Approved by a person, newest first"),
    }),
    async run({ db }, { project, limit }) {
      await readProject(db, project);
      const [delivering, decisions, merges] = await Promise.all([
        deliveringJobs(db, project),
        latestApprovals(db, project, releaseOptions, limit),
        latestApprovals(db, project, ["merge"], limit),
      ]);
      return {
        underWay: delivering.map(({ title, job }) => ({
          card: job.card,
          title,
          commit: job.head,
          status: jobView(job).status,
          cause: job.wait?.cause ?? null,
          carries: job.promotion.carries ?? [],
        })),
        decisions: decisions.map(approvalView),
        merges: merges.map(approvalView),
      };
    },
  }),
};
