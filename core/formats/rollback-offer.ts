import { short } from "../contracts/card.ts";
import type { RollbackOffer } from "../contracts/releases/environments.ts";
import { readVersion } from "../policy/releases/versions.ts";

/** By its tag or its version alone. Without either, the default. */
export const targetNamed = (
  { targets, tagPrefix }: RollbackOffer,
  name?: string,
): RollbackOffer["targets"][number] | undefined =>
  targets.find(({ tag }) => name === undefined || tag === name || tag === tagPrefix + name);

/** The new tag's version. One that will be refused stays as it was typed. */
export const typedVersion = ({ tagPrefix, version }: RollbackOffer, typed = ""): string =>
  readVersion(typed, tagPrefix, version) ?? (typed.trim() || version);

/** What a person is told before they roll a project back, in the panel and at a terminal. */
export function rollbackLines(
  from: string,
  target: RollbackOffer["targets"][number],
  newTag: string,
): string[] {
  const { tag, commit, failed, removes, restores, commits, running } = target;
  return [
    `${tag} (${short(commit)}) goes to production again as ${newTag}, in place of ${from}.`,
    ...(failed ? [`Take care: ${tag} has failed in production, or was rolled back.`] : []),
    ...restores.map((card) => `Take care: ${card} was reverted, and this brings it back.`),
    ...(running ? ["Production runs that commit already."] : []),
    `That ${running ? "keeps" : "takes"} ${commits} ${commits === 1 ? "commit" : "commits"} out of production${removes.length > 0 ? ", with these cards:" : "."}`,
    ...removes.map((card) => `- ${card}`),
    "The base branch stays as it is.",
  ];
}
