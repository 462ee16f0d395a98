import { idsOf } from "../../../adapters/git/objects.ts";
import { gateSettings } from "../../boxes/proof.ts";
import { digest } from "../../digest.ts";
import { judgingKeys } from "../forge/rules.ts";
import type { EffectContext } from "../handler.ts";

/** The tree of the job's head, and a digest of all that the results of its checks depend on. */
export async function fingerprintOf({
  mirror,
  project,
  job,
}: EffectContext): Promise<{ tree: string; fingerprint: string }> {
  const { manifest } = job.pin;
  const [baseTree, tree = ""] = await idsOf(mirror.dir, [`${job.base}^{tree}`, `${job.head}^{tree}`]);
  const rules = [judgingKeys.map((key) => manifest[key]), gateSettings(project, manifest), project.hosts];
  return { tree, fingerprint: digest([baseTree, tree, rules]) };
}
