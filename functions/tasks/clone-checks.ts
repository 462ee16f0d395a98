import { fetchClone } from "../../adapters/git/clone/supplement.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Check } from "../../core/contracts/projects/check.ts";
import { Refusal } from "../../core/contracts/refusal.ts";

const name = "submodules and Git LFS";

/** A repository that has neither gets no line. */
export async function cloneChecks({ mirror, forge }: ProjectPorts, base: string): Promise<Check[]> {
  try {
    const { submodules, lfsFiles } = await fetchClone(mirror, await forge.remote(), base);
    const message = `Boxes get them all. Submodules: ${submodules}. Files in Git LFS: ${lfsFiles}.`;
    return submodules + lfsFiles > 0 ? [{ name, status: "ok", message }] : [];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return [{ name, status: "failed", message: error.message, remedy: error.remedy }];
  }
}
