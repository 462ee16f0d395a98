import type { Mirror } from "../../adapters/git/mirror.ts";
import { limits } from "../../core/contracts/limits.ts";
import { decodeText } from "../../core/formats/decoding.ts";

/** The text of a project's devcontainer.json. It is empty if the file is missing or too large to be one. */
export async function imageText(mirror: Mirror, commit: string, path: string): Promise<string> {
  const bytes = await mirror.readFile(commit, path, limits.manifestBytes);
  return bytes instanceof Uint8Array ? decodeText(bytes) : "";
}
