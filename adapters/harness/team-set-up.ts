import { parse as parseToml } from "smol-toml";
import { type BoxFile, filesStandIn } from "../../core/contracts/boxes/box.ts";
import { type AgentFile, readAgentFile, writeAgentFile } from "../../core/formats/agent-files.ts";
import type { Json } from "../../core/formats/json.ts";
import { shellWord } from "../../core/formats/shell.ts";
import type { PassRequest } from "../../core/ports/harness.ts";

// No CLI gets a skill's or a subagent's front matter as the repository has it. It is written anew from the fields that
// only describe, so hooks, MCP servers, permissions, models and whatever a later CLI adds are all left behind.

/** The box's folder for the team's set-up. It has `skills/NAME/SKILL.md`, and `commands/` for Claude Code. */
export const teamFolder = `${filesStandIn}/team`;

/** Every CLI's main agent has this name, so no subagent may. */
export const mainAgent = "factory";

const SKILL_FIELDS = ["when_to_use", "argument-hint", "arguments", "disable-model-invocation", "paths"];
const NAMED_IN_A_NOTICE = 10;

export interface Subagent {
  name: string;
  description: string;
  prompt: string;
  /** As the repository has them. A harness takes from these only what narrows the subagent's tools. */
  fields: Json;
}

export interface TeamSetUp {
  /** The skills that a model may pick. `path` is relative to `teamFolder`. */
  skills: { name: string; description: string; path: string }[];
  subagents: Subagent[];
  /** The skills' files, for `Command.files`. */
  files: BoxFile[];
  /** A line of shell that names, in the pass's log, what was left out. */
  notice: string;
}

export const teamFile = (path: string, text: string): BoxFile => ({
  path: `team/${path}`,
  base64: Buffer.from(text).toString("base64"),
});

/** A list of tools, written as a list or with commas. */
export const toolsIn = (value: unknown): string[] | undefined =>
  typeof value === "string" || Array.isArray(value)
    ? [value].flat().flatMap((it) => String(it).match(/[^\s,(]+(?:\([^)]*\))?/g) ?? [])
    : undefined;

const textOf = ({ base64 }: BoxFile): string =>
  Buffer.from(base64, "base64")
    .toString()
    .replace(/^\uFEFF|\r(?=\n)/g, "");

const words = (value: unknown): string => (typeof value === "string" ? value.trim() : "");
const firstLine = (body: string): string => /\S.{0,200}/.exec(body)?.[0] ?? "";

function skillOf(file: BoxFile, folder: string): AgentFile & { name: string; description: string } {
  const { fields, body } = readAgentFile(textOf(file));
  const name = words(fields.name) || folder;
  const description = words(fields.description) || firstLine(body) || name;
  const kept = Object.fromEntries(SKILL_FIELDS.map((field) => [field, fields[field]]));
  return { name, description, fields: { name, description, ...kept }, body };
}

function codexAgentFile(text: string): AgentFile {
  try {
    const fields = parseToml(text);
    return { fields, body: words(fields.developer_instructions) };
  } catch {
    return { fields: {}, body: "" };
  }
}

function subagentOf(file: BoxFile, stem: string, reserved: string[]): Subagent | null {
  const { fields, body } = (file.path.endsWith(".toml") ? codexAgentFile : readAgentFile)(textOf(file));
  const name = words(fields.name) || stem;
  const description = words(fields.description);
  const isUsable =
    /^[a-z\d](?:[\w -]{0,62}[a-z\d])?$/i.test(name) &&
    ![mainAgent, ...reserved].includes(name.toLowerCase()) &&
    description &&
    body.trim();
  // opencode's `primary` and Kimi's `override` are for replacing the main agent.
  const isSubagent = fields.mode !== "primary" && fields.override !== true && fields.disable !== true;
  return isUsable && isSubagent ? { name, description, prompt: body, fields } : null;
}

function noticeOf(reason: string, paths: string[]): string[] {
  const more = paths.length > NAMED_IN_A_NOTICE ? `, and ${paths.length - NAMED_IN_A_NOTICE} more` : "";
  const named = paths.slice(0, NAMED_IN_A_NOTICE).map((path) => JSON.stringify(path.slice(0, 200)));
  return paths.length > 0 ? [`printf '%s\\n' ${shellWord(`${reason}: ${named.join(", ")}${more}`)}`] : [];
}

/** Sorts the base branch's files into skills and subagents. Of two with one name, the first counts. No subagent gets a `reserved` name. */
export function teamSetUp(
  { setUp = { files: [], leftOut: [] } }: PassRequest,
  reserved: string[] = [],
): TeamSetUp {
  const team: TeamSetUp = { skills: [], subagents: [], files: [], notice: "" };
  const unusable: string[] = [];
  /** Maps a skill's folder in the box to the one that it comes from. */
  const origins = new Map<string, string>();

  for (const file of setUp.files) {
    const [top, kind = "", ...parts] = file.path.split("/");
    const [first = "", last = ""] = [parts[0], parts.at(-1)];
    const stem = last.replace(/\.\w+$/, "");
    if (kind.startsWith("agent")) {
      if (!/\.(md|toml)$/.test(last) || /^readme$/i.test(stem)) continue;
      const subagent = subagentOf(file, stem, reserved);
      if (!subagent) unusable.push(file.path);
      else if (!team.subagents.some(({ name }) => name === subagent.name)) team.subagents.push(subagent);
      continue;
    }
    const isCommand = kind === "commands";
    // With this folder, Claude Code would load a skill as a plugin, which has hooks and servers.
    if (parts.some((part) => part.toLowerCase() === ".claude-plugin")) continue;
    const place = `${isCommand ? kind : "skills"}/${first}`.toLowerCase();
    if (!origins.has(place)) origins.set(place, `${top}/${kind}`);
    if (origins.get(place) !== `${top}/${kind}`) continue;

    const path = [isCommand ? kind : "skills", ...parts].join("/");
    const isSkill = /^skill\.md$/i.test(last);
    if (!isSkill && !(isCommand && /\.md$/i.test(last))) {
      team.files.push({ ...file, path: `team/${path}` });
      continue;
    }
    const skill = skillOf(file, (isSkill && parts.at(-2)) || stem);
    team.files.push(teamFile(path, writeAgentFile(skill)));
    if (String(skill.fields["disable-model-invocation"]) !== "true")
      team.skills.push({ name: skill.name, description: skill.description, path });
  }
  team.notice = [
    ...noticeOf("Left out, as past the limits on skills and subagents", setUp.leftOut),
    ...noticeOf("Left out, as a subagent needs a name of its own, a description and a prompt", unusable),
  ].join("\n");
  return team;
}
