import { Refusal } from "../../contracts/refusal.ts";
import { isDevcontainer, readDevcontainer } from "../../formats/devcontainer.ts";

/** The Dockerfile or devcontainer.json that a project names, and the Dockerfile that such a file leads to. */
export async function imageFiles(
  named: string | null,
  read: (path: string) => Promise<string>,
): Promise<string[]> {
  if (named === null) return [];
  if (!isDevcontainer(named)) return [named];
  try {
    const { source } = readDevcontainer(named, await read(named));
    return "image" in source ? [named] : [named, source.dockerfile];
  } catch (error) {
    // No box can be made from it, and the sandbox says why.
    if (error instanceof Refusal) return [named];
    throw error;
  }
}
