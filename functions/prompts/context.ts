import { decodeText } from "../../core/formats/text.ts";
import { matchesPath } from "../../core/policy/paths.ts";
import type { Context } from "../effects/handler.ts";
import { fenced } from "../forge-text.ts";

const INLINE_BYTES = 100 * 1024;
const LISTED_FILES = 200;

/** The harnesses do not load these from the workspace, where a pass could have rewritten them. */
const AGENT_FILES = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"];
const NESTED_AGENT_FILE = /\/(?:AGENTS|CLAUDE)\.md$/;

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

  const files = await mirror.listFiles(job.base);
  const matching = (patterns: string[]): string[] =>
    files.filter((path) => patterns.some((pattern) => matchesPath(pattern, path))).slice(0, LISTED_FILES);
  const sections: string[] = [];
  const rules = new Set([...matching(binding), ...AGENT_FILES.filter((path) => files.includes(path))]);
  const nested = files.filter((path) => NESTED_AGENT_FILE.test(path) && !rules.has(path));
  const toRead = [...new Set([...matching(background), ...nested.slice(0, LISTED_FILES)])];
  // CLAUDE.md is often a link to AGENTS.md, or a copy of it.
  const seen = new Set<string>();
  let room = INLINE_BYTES;
  for (const path of rules) {
    const text = asText(await mirror.readFile(job.base, path, room));
    if (text === null) toRead.push(path);
    if (text === null || seen.has(text)) continue;
    seen.add(text);
    sections.push(`## Project rules: ${path}\n\n${fenced(text)}`);
    room -= Buffer.byteLength(text);
  }
  if (toRead.length > 0) sections.push(`## Read these where they bear on the work\n\n${toRead.join("\n")}`);
  return sections;
}
