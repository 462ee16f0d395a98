import { z } from "zod";
import { nullOn } from "../github-style/refusals.ts";
import { part, type Rest } from "../github-style/rest.ts";

export interface RequiredCheck {
  name: string;
  /** The App that has to report it, if only one may. */
  app: number | null;
}

/** What classic protection and rulesets together ask of a merge into a branch. */
export interface BranchRules {
  checks: RequiredCheck[];
  /** Each list comes from one rule, and a method has to be on all of them. */
  methods: string[][];
  queue: boolean;
}

// Reading the protection itself takes an administrator. The branch shows this much of it to anyone.
const branchShape = z.object({
  protection: z
    .object({
      required_status_checks: z
        .object({
          enforcement_level: z.string().optional(),
          contexts: z.array(z.string()),
          checks: z.array(z.object({ context: z.string(), app_id: z.number().nullable() })).optional(),
        })
        .optional(),
    })
    .optional(),
});

const ruleShape = z.object({
  type: z.string(),
  parameters: z
    .object({
      required_status_checks: z
        .array(z.object({ context: z.string(), integration_id: z.number().nullish() }))
        .optional(),
      allowed_merge_methods: z.array(z.string()).optional(),
      operator: z.string().optional(),
      pattern: z.string().optional(),
      negate: z.boolean().optional(),
    })
    .optional(),
});
export type Rule = z.infer<typeof ruleShape>;

/** The rulesets' rules for a branch, which need not exist. */
export async function rulesOn(rest: Rest, branch: string): Promise<Rule[]> {
  // Older Enterprise servers have no rulesets, and nor has a private repository on the free plan.
  return (await rest.list(`/rules/branches/${part(branch)}`, ruleShape).catch(nullOn(403, 404))) ?? [];
}

export async function branchRules(rest: Rest, branch: string): Promise<BranchRules> {
  const classic = (await rest.get(`/branches/${part(branch)}`, branchShape)).protection
    ?.required_status_checks;
  const rules = await rulesOn(rest, branch);
  const appOf = (name: string): number =>
    classic?.checks?.find(({ context }) => context === name)?.app_id ?? -1;
  const checks = [
    ...(classic?.enforcement_level === "off" ? [] : (classic?.contexts ?? [])).map((name) => ({
      name,
      app: appOf(name),
    })),
    ...rules
      .flatMap(({ parameters }) => parameters?.required_status_checks ?? [])
      .map(({ context, integration_id }) => ({ name: context, app: integration_id ?? -1 })),
  ];
  return {
    checks: checks.map(({ name, app }) => ({ name, app: app > 0 ? app : null })),
    methods: rules.flatMap(({ type, parameters }) => {
      const methods =
        type === "required_linear_history" ? ["squash", "rebase"] : parameters?.allowed_merge_methods;
      return methods ? [methods] : [];
    }),
    queue: rules.some(({ type }) => type === "merge_queue"),
  };
}
