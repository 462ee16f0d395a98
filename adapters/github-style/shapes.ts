import { z } from "zod";

// What GitHub and Gitea answer in the same shape, as far as it is used.

export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");
export const time = z.string().transform(Date.parse).pipe(z.number());

/** A deleted account comes as null, and is called `ghost`. An App's login ends in `[bot]`. */
export const login = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? "ghost");

export const commentShape = z.object({
  id: z.number(),
  user: login,
  body: text,
  html_url: text,
  created_at: time,
  updated_at: time,
});
export type Comment = z.infer<typeof commentShape>;

export const labelShape = z.object({ id: z.number(), name: z.string(), color: text });

export const repositoryShape = z.looseObject({
  default_branch: z.string(),
  archived: z.boolean().optional(),
  has_issues: z.boolean().optional(),
  permissions: z.object({ push: z.boolean() }).optional(),
});
