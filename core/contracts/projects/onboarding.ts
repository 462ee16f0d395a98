import { z } from "zod";
import { servicesSchema } from "../boxes/network.ts";
import { offerSchema } from "./offer.ts";

const draftLineSchema = z.object({
  /** `setup`, `after_checkout`, a gate's name, or `env` for a variable, whose command is `NAME=value`. */
  key: z.string(),
  command: z.string(),
  report: z.string().optional().describe("Where the gate writes JUnit XML"),
  advisory: z.boolean().optional(),
  reason: z.string(),
});
export type DraftLine = z.infer<typeof draftLineSchema>;

/** A manifest that was inferred from a repository's CI workflows or its files. */
export const draftSchema = z.object({
  text: z.string(),
  stacks: z.array(z.string()).describe("What was recognized, such as Node (pnpm)"),
  lines: z.array(draftLineSchema),
  image: z.string().nullable().describe("An image with the toolchain, where the default one lacks it"),
  dockerfile: z.string().nullable().describe("In place of an image: a Dockerfile or a devcontainer.json"),
  imageReason: z.string().nullable().describe("Where the image or the Dockerfile was found"),
  services: servicesSchema.describe("What the gates need beside the box, as the project's services"),
  serviceReasons: z.record(z.string(), z.string()).describe("Where each service was found"),
  leftOut: z.array(z.string()).describe("What CI does and the draft does not, each with its place and why"),
  warnings: z.array(z.string()),
});
export type Draft = z.infer<typeof draftSchema>;

export const manifestStateSchema = z.object({
  branch: z.string().describe("The branch that the manifest is read from"),
  committed: z
    .object({ id: z.string().describe("What project.propose takes as replaces"), text: z.string() })
    .nullable(),
  hasPullRequests: z.boolean().describe("If not, a proposal is a commit, and needs commit: true"),
  proposal: z
    .object({
      number: z.int(),
      url: z.string().nullable(),
      id: z.string().describe("What project.propose takes as replacesProposal"),
      text: z.string(),
    })
    .nullable()
    .describe("The open pull request with a manifest"),
  draft: draftSchema,
  offer: offerSchema.describe("Of the draft's image and services, what the project lacks"),
  diff: z.string().optional().describe("From the committed manifest to the one that project.diff was given"),
});
export type ManifestState = z.infer<typeof manifestStateSchema>;

export interface ManifestProposal {
  manifest: string;
  /** The id of the committed manifest that the person saw. */
  replaces: string | null;
  /** The id of the manifest in the open pull request that the person saw. Left out, any is replaced. */
  replacesProposal?: string | null;
  commit: boolean;
  /** Only asks what it would change. */
  preview?: boolean;
  person: string;
}
