import { z } from "zod";

const line = z.string().trim().min(1).max(2000);
const prose = z.string().max(50_000);

export const sizingSchema = z
  .object({
    verdict: z.enum(["fit", "split", "unclear"]),
    plan: prose.optional(),
    criteria: z.array(line).max(50).optional(),
    children: z
      .array(z.object({ title: line.max(300), body: prose.default("") }))
      .max(4)
      .optional(),
    questions: z.array(line).max(20).optional(),
  })
  .refine((sizing) => sizing.verdict !== "split" || (sizing.children?.length ?? 0) >= 2)
  .refine((sizing) => sizing.verdict !== "unclear" || (sizing.questions?.length ?? 0) >= 1);
export type Sizing = z.infer<typeof sizingSchema>;

export const reviewSchema = z.object({
  verdict: z.enum(["approve", "reject"]),
  summary: prose.default(""),
  /** One for each criterion, in the ticket's order. */
  criteria: z.array(z.object({ passed: z.boolean(), reason: z.string().max(2000).default("") })).default([]),
});
export type ReviewVerdict = z.infer<typeof reviewSchema>;
