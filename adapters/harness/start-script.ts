import { shellWord } from "../../core/formats/shell.ts";

/**
 * An argument list that writes a CLI's own files into the box, and then runs `script` with `args` as "$@".
 * The shell expands each file's path, so it can start with $HOME. Nothing secret may go through here.
 */
export function startScript(files: Record<string, string>, script: string, args: string[]): string[] {
  const writes = Object.entries(files).map(
    ([path, text]) => `mkdir -p "${path.replace(/\/[^/]+$/, "")}"; printf %s ${shellWord(text)} >"${path}"`,
  );
  return ["sh", "-ec", [...writes, script].join("\n"), "sh", ...args];
}
