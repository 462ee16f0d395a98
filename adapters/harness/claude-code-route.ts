import type { ModelRoute } from "../../core/ports/harness.ts";
import { anthropicRoot } from "./model-urls.ts";

/** Each has the CLI speak a cloud's own protocol, at that cloud's address. */
const clouds = ["BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS"].map(
  (cloud) => `CLAUDE_CODE_USE_${cloud}`,
);

const isOn = (value = ""): boolean => /^(1|true|yes|on)$/i.test(value.trim());

/** One `Name: value` on each line. */
const headersIn = (text = ""): [string, string][] =>
  [...text.matchAll(/^\s*([^:\n]+?)\s*:(.*)$/gm)].map(([, name = "", value = ""]) => [
    name.toLowerCase(),
    value.trim(),
  ]);

/** What Claude Code would make of these variables. The project's own model URL comes before theirs. */
export function claudeCodeRoute(env: Record<string, string>, modelUrl: string | null): ModelRoute {
  const { ANTHROPIC_AUTH_TOKEN: token, ANTHROPIC_CUSTOM_HEADERS: custom } = env;
  const base = modelUrl ? undefined : env.ANTHROPIC_BASE_URL;
  const cloud = clouds.find((name) => isOn(env[name]));
  if (cloud) return { around: cloud };
  // The gateway could not call it, and the CLI says best what is wrong with it.
  if (base && !/^https?:$/.test(URL.parse(base)?.protocol ?? "")) return { around: "ANTHROPIC_BASE_URL" };
  return {
    taken: ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_BASE_URL"],
    headers: { ...(token && { authorization: `Bearer ${token}` }), ...Object.fromEntries(headersIn(custom)) },
    ...(base && { url: `${anthropicRoot(base)}/v1` }),
  };
}
