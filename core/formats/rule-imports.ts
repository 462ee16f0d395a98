/** A path from the repository's root, without `.` and `..`. Null if it leads out of the repository. */
export function resolvePath(folder: string, path: string): string | null {
  if (/^[/~]/.test(path)) return null;
  const parts: string[] = [];
  for (const part of `${folder}/${path}`.split("/")) {
    if (part === "..") {
      if (parts.pop() === undefined) return null;
    } else if (part !== "" && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/**
 * The files that an agent's rules file may import with `@path`. Not all of them need exist: `@ana` looks the same.
 *
 * @example
 * importsOf("api/CLAUDE.md", "Follow @../docs/rules.md."); // ["docs/rules.md.", "docs/rules.md"]
 */
export function importsOf(path: string, text: string): string[] {
  const written = [...text.matchAll(/(?<![\w`])@((?:\\ |[^\s#])+)/g)].flatMap(([, name = ""]) => [
    name,
    // Punctuation at the end may belong to the sentence.
    name.replace(/[.,;:!?)\]*_"']{1,10}$/, ""),
  ]);
  return [
    ...new Set(written.flatMap((name) => resolvePath(folderOf(path), name.replaceAll("\\ ", " ")) ?? [])),
  ];
}
