import { parseVersion } from "./version-form.ts";

const NAMED = 5;

/** A lone number is a version only after one of these. `sprint-12` is none. */
const beforeCounter = /^(?:[vrb]|(?:build|release|rel|deploy|prod|production|version)[-_/]?v?)?$/i;
const notForProduction =
  /(?:^|[^a-z])(?:stag(?:e|ing)|dev|test|qa|uat|backup|archive|nightly|snapshot|preview)(?![a-z])/i;

/** The shortest start of a tag that leaves a version. */
function prefixOf(tag: string): string | null {
  for (const { index } of tag.matchAll(/(?<!\d|\d[._])\d/g)) {
    const [prefix, version] = [tag.slice(0, index), parseVersion(tag.slice(index))];
    if (!version) continue;
    const isVersion = version.parts.length > 1 || beforeCounter.test(prefix);
    return isVersion && !notForProduction.test(prefix) ? prefix : null;
  }
  return null;
}

/**
 * The prefix of a repository's release tags, for a manifest that names none: the one that two thirds of them have. It
 * stays `v` once a tag has that, since a deployment may be waiting for those.
 */
export function tagPrefixAmong(tags: string[]): { prefix: string; warnings: string[] } {
  const counts = new Map<string, number>();
  const all = tags.flatMap((tag) => prefixOf(tag) ?? []);
  for (const prefix of all) counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
  const unread =
    all.length === 0 && tags.find((tag) => /\d[._w]\d/i.test(tag) && !notForProduction.test(tag));
  if (unread) {
    const warning = `Tags such as ${JSON.stringify(unread.slice(0, 50))} are not read as versions, so releases begin at v0.1.0.`;
    return { prefix: "v", warnings: [warning] };
  }
  const found = [...counts].sort(([a, ofA], [b, ofB]) => ofB - ofA || a.localeCompare(b));
  const [commonest, count] = found[0] ?? ["v", 0];
  if (counts.has("v") ? commonest === "v" : count * 3 >= all.length * 2)
    return { prefix: commonest, warnings: [] };
  const names = found.slice(0, NAMED).map(([prefix]) => JSON.stringify(prefix.slice(0, 50)));
  const warning = `The repository's version tags begin in several ways, such as ${names.join(", ")}, so releases get "v". Set prod_tag_prefix to choose.`;
  return { prefix: "v", warnings: [warning] };
}
