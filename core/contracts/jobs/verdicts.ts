import { z } from "zod";

const line = z.string().trim().min(1).max(2000);
const prose = z.string().max(50_000);

export const criteriaSchema = z.array(line).max(50);
export const childrenSchema = z.array(z.object({ title: line.max(300), body: prose.default("") })).max(4);

export const sizingSchema = z
  .object({
    verdict: z.enum(["fit", "split", "unclear"]),
    plan: prose.optional(),
    criteria: criteriaSchema.optional(),
    children: childrenSchema.optional(),
    questions: z.array(line).max(20).optional(),
  })
  .refine((sizing) => sizing.verdict !== "split" || (sizing.children?.length ?? 0) >= 2)
  .refine((sizing) => sizing.verdict !== "unclear" || (sizing.questions?.length ?? 0) >= 1);
export type Sizing = z.infer<typeof sizingSchema>;

export const findingSchema = z.object({
  file: z.string().max(1000),
  /** In the changed file. Null if it is about the file as a whole. */
  line: z.int().positive().nullable().default(null),
  /** A blocker rejects the change, whatever the verdict says. */
  severity: z.enum(["blocker", "major", "minor"]),
  text: z.string(),
});
export type Finding = z.infer<typeof findingSchema>;

export const describeFinding = ({ file, line, severity, text }: Finding): string =>
  `${severity}${file && ` in ${file}${line ? `, line ${line}` : ""}`}: ${text}`;

export const reviewSchema = z.object({
  verdict: z.enum(["approve", "reject"]),
  summary: prose.default(""),
  /** One for each criterion, in the ticket's order. */
  criteria: z.array(z.object({ passed: z.boolean(), reason: prose.default("") })).default([]),
  findings: z.array(findingSchema).max(50).optional(),
});
export type ReviewVerdict = z.infer<typeof reviewSchema>;

/** How a pass that writes has ended its work, in the agent's own words. */
export interface Report {
  title: string | null;
  summary: string;
  /** The repository's pull request template, if the agent has filled it in. */
  filledTemplate?: string;
  /** Null if the agent did not speak of any. An empty list withdraws the earlier ones. */
  caveats: string[] | null;
  question: string | null;
  /** `id` is that of an entry in the thread. */
  replies: { id: string; text: string }[];
  /** It gave no valid JSON object, so the summary is its last words. */
  plain: boolean;
}
