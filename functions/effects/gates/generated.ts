import { attributesOf } from "../../../adapters/git/attributes.ts";
import type { Mirror } from "../../../adapters/git/mirror.ts";

const marks: Record<string, RegExp> = {
  "linguist-generated": /^(set|true)$/,
  "gitlab-generated": /^(set|true)$/,
  "linguist-vendored": /^(set|true)$/,
  diff: /^unset$/,
};

/** Those of the paths that the .gitattributes of `commit` mark as generated, vendored, or not to be diffed. */
export async function generatedAmong({ dir }: Mirror, commit: string, paths: string[]): Promise<Set<string>> {
  const attributes = await attributesOf(dir, commit, Object.keys(marks), paths);
  return new Set(attributes.flatMap(({ path, name, value }) => (marks[name]?.test(value) ? path : [])));
}
