import type { Manifest } from "../contracts/manifest.ts";
import { importsOf } from "../formats/rule-imports.ts";
import { matchesPath } from "../policy/paths.ts";
import type { Snapshot } from "./snapshot.ts";

/** What coding agents read as instructions, ours and those on the team's own machines. */
const agentFile =
  /(?:^|\/)(?:(?:agents?|claude|gemini|kimi)(?:\.(?:local|override))?\.md$|\.(?:claude|codex|agents|kimi(?:-code)?|opencode|cursor|gemini|windsurf)\/|opencode\.jsonc?$|\.mcp\.json$|\.(?:cursor|windsurf|cline)rules|\.github\/(?:copilot-instructions\.md|instructions\/))/i;

/** The files of a commit that later agents take their rules from, with all that those import. */
export async function ruleFiles(tree: Snapshot, { docs, components }: Manifest): Promise<Set<string>> {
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
