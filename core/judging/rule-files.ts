import type { Manifest } from "../contracts/projects/manifest.ts";
import { importsOf } from "../formats/rule-imports.ts";
import { matchesPath } from "../policy/paths.ts";
import { nameOf, type Snapshot } from "./snapshot.ts";
import type { Sides } from "./test-material.ts";

/** Matches the files that coding agents read as instructions, in the factory or on the team's own machines. */
const agentFile =
  /(?:^|\/)(?:(?:AGENTS?|CLAUDE|GEMINI|KIMI)(?:\.(?:local|override))?\.md$|\.(?:claude|codex|agents|kimi(?:-code)?|opencode|cursor|gemini|windsurf)\/|opencode\.jsonc?$|\.mcp\.json$|\.(?:cursor|windsurf|cline)rules|\.github\/(?:copilot-instructions\.md|instructions\/))/;

/** The files of a commit that later agents take their rules from, with all that those import. */
async function ruleFiles(tree: Snapshot, { docs, components }: Manifest): Promise<Set<string>> {
  const listed = [
    ...Object.values(docs).flat(),
    ...Object.values(components).flatMap((it) => [...it.guidelines, ...it.docs]),
  ];
  const importing = new Set(tree.paths((path) => agentFile.test(path) && /\.md$/i.test(path)));
  // The set grows while it is walked.
  for (const path of importing) {
    const text = await tree.text(path);
    const names = [path, tree.files.get(path)?.path ?? path];
    for (const name of names.flatMap((it) => importsOf(it, text)))
      if (tree.files.has(name)) importing.add(name);
  }
  const named = tree.paths(
    (path) => agentFile.test(path) || listed.some((pattern) => matchesPath(pattern, path)),
  );
  return new Set([...named, ...importing]);
}

/** CLAUDE.md often imports package.json for its scripts. Its dependencies and versions tell an agent nothing. */
const prose = (path: string, text: string): string =>
  nameOf(path) === "package.json"
    ? text.replace(/"[\w@/.-]+"\s*:\s*"[\^~]?\d[\w.+-]*"|"\w*ependencies"\s*:|[\s,{}]/g, "")
    : text;

export async function changedRules(
  { base, head }: Sides,
  changed: string[],
  manifest: Manifest,
): Promise<string[]> {
  const rules = new Set([...(await ruleFiles(base, manifest)), ...(await ruleFiles(head, manifest))]);
  const found: string[] = [];
  for (const path of changed.filter((it) => rules.has(it))) {
    const isInBoth = base.files.has(path) && head.files.has(path);
    if (!isInBoth || prose(path, await base.text(path)) !== prose(path, await head.text(path)))
      found.push(path);
  }
  return found;
}
