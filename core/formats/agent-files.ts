import { parse } from "yaml";
import { type Json, objectOf } from "./json.ts";

/** A skill's or a subagent's Markdown file. */
export interface AgentFile {
  fields: Json;
  body: string;
}

/** The CLIs also take front matter that is not quite YAML, such as a description with a colon in it. */
function fieldsOf(head: string): Json {
  try {
    return objectOf(parse(head, { logLevel: "error" }));
  } catch {
    return Object.fromEntries(
      [...head.matchAll(/^([\w-]+):[ \t]+(\S.*)$/gm)].map(([, name, value]) => [name, value]),
    );
  }
}

export function readAgentFile(text: string): AgentFile {
  const [whole = "", head = ""] = /^---[ \t]*\n(.*?)^---[ \t]*$\n?/ms.exec(text) ?? [];
  return whole && text.startsWith(whole)
    ? { fields: fieldsOf(head), body: text.slice(whole.length) }
    : { fields: {}, body: text };
}

/**
 * Each value is JSON on one line, so no text in it can become a field. `---` is escaped, since some CLIs end the front
 * matter at the first one, even within a line.
 */
export function writeAgentFile({ fields, body }: AgentFile): string {
  const lines = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${JSON.stringify(value).replaceAll("---", "--\\u002d")}\n`);
  return `---\n${lines.join("")}---\n${body}`;
}
