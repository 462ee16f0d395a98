import type { ReleaseRules } from "../../core/contracts/releases/production.ts";
import { readProduction } from "../../db/releases/productions.ts";
import { isManifestProblem, readBase } from "../base/branch.ts";
import type { ProjectServices } from "../services.ts";

/** Fetches, and reads the base branch. While its manifest is broken the last rules hold, so that a rollback stays possible. */
export async function readRules(services: ProjectServices): Promise<{ rules: ReleaseRules; base: string }> {
  try {
    const { pin, base } = await readBase(services);
    const { environments, promote, prod_tag_prefix, prod_approvers } = pin.manifest;
    return {
      base,
      rules: { baseBranch: pin.baseBranch, environments, promote, prod_tag_prefix, prod_approvers },
    };
  } catch (error) {
    const rules =
      isManifestProblem(error) && (await readProduction(services.db, services.project.name))?.rules;
    const base = rules && (await services.mirror.branches()).get(rules.baseBranch);
    if (rules && base) return { rules, base };
    throw error;
  }
}
