import type { ModelRoute } from "../../core/ports/harness.ts";
import { anthropicRoot } from "./model-urls.ts";

/** Each of these variables makes the CLI call a cloud's own API, which the gateway does not speak. */
const clouds = ["BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS"].map(
  (cloud) => `CLAUDE_CODE_USE_${cloud}`,
);

const isOn = (value = ""): boolean => /^(1|true|yes|on)$/i.test(value.trim());

/** Parses headers that are written as one `Name: value` on each line. */
const headersIn = (text = ""): [string, string][] =>
  [...text.matchAll(/^\s*([^:\n]+?)\s*:(.*)$/gm)].map(([, name = "", value = ""]) => [
    name.toLowerCase(),
    value.trim(),
  ]);

/** Works out where Claude Code would send requests, given these variables. The project's model URL overrides them. */
export function claudeCodeRoute(env: Record<string, string>, modelUrl: string | null): ModelRoute {
  const { ANTHROPIC_AUTH_TOKEN: token, ANTHROPIC_CUSTOM_HEADERS: custom } = env;
  const base = modelUrl ? undefined : env.ANTHROPIC_BASE_URL;
  const cloud = clouds.find((name) => isOn(env[name]));
  if (cloud) return { around: cloud };
  // The gateway cannot call such a URL, so it goes to the CLI, which reports best what is wrong with it.
  if (base && !/^https?:$/.test(URL.parse(base)?.protocol ?? "")) return { around: "ANTHROPIC_BASE_URL" };
  return {
    taken: ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_BASE_URL"],
    headers: { ...(token && { authorization: `Bearer ${token}` }), ...Object.fromEntries(headersIn(custom)) },
    ...(base && { url: `${anthropicRoot(base)}/v1` }),
  };
}
