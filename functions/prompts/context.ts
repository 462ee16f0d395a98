import { decodeText } from "../../core/formats/text.ts";
import { matchesPath } from "../../core/policy/paths.ts";
import type { Context } from "../effects/handler.ts";
import { fenced } from "../forge-text.ts";

const INLINE_BYTES = 100 * 1024;
const LISTED_FILES = 200;

function asText(file: Uint8Array | "too_large" | null): string | null {
  try {
    return file instanceof Uint8Array ? decodeText(file) : null;
  } catch {
    return null;
  }
}

/** The project's documents. They are read from the base, so no pass can rewrite what a later one is told. */
export async function projectDocuments({ mirror, job }: Context): Promise<string[]> {
  const { docs, components } = job.pin.manifest;
  const touched = job.change?.components;
  const parts = Object.entries(components).filter(([name]) => touched?.includes(name) ?? true);
  const binding = [...docs.constraints, ...docs.guidelines, ...parts.flatMap(([, it]) => it.guidelines)];
  const background = [...docs.architecture, ...parts.flatMap(([, it]) => it.docs)];
  if (binding.length + background.length === 0) return [];

  const files = await mirror.listFiles(job.base);
  const matching = (patterns: string[]): string[] =>
    files.filter((path) => patterns.some((pattern) => matchesPath(pattern, path))).slice(0, LISTED_FILES);
  const sections: string[] = [];
  const toRead = matching(background);
  let room = INLINE_BYTES;
  for (const path of matching(binding)) {
    const text = asText(await mirror.readFile(job.base, path, room));
    if (text === null) toRead.push(path);
    else sections.push(`## Project rules: ${path}\n\n${fenced(text)}`);
    room -= Buffer.byteLength(text ?? "");
  }
  if (toRead.length > 0) sections.push(`## Read these where they bear on the work\n\n${toRead.join("\n")}`);
  return sections;
}
