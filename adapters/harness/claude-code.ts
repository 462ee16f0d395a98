import type { Harness, HarnessSettings, PassRequest } from "../../core/ports/harness.ts";
import { claudeCodeRoute } from "./claude-code-route.ts";
import { claudeCodeStream } from "./claude-code-stream.ts";
import { anthropicRoot } from "./model-urls.ts";
import { EventReader } from "./reader.ts";

const apiKey = "ANTHROPIC_API_KEY";
const subscriptionToken = "CLAUDE_CODE_OAUTH_TOKEN";

const always = [
  ["--print", "--output-format", "stream-json", "--verbose"],
  // By default the CLI runs a repository's hooks, MCP servers and apiKeyHelper.
  ["--setting-sources", "", "--strict-mcp-config"],
  ["--disable-slash-commands"],
  ["--permission-prompts", "none"],
].flat();

/** Plan mode is not used: it still offers the shell, behind a check that only Anthropic's API has. */
const reading = ["--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob"];

/** The other tools could work outside the workspace, after the result, or beyond the turn limit. */
const writingTools = "Bash,Read,Grep,Glob,Edit,Write,NotebookEdit,WebFetch,WebSearch";

/** Permissions are not skipped altogether, since the CLI refuses that for root, which a `process` box can be. */
const writing = ["--permission-mode", "acceptEdits", "--tools", writingTools, "--allowedTools", writingTools];

const fixedEnv = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_TELEMETRY: "1",
  DISABLE_ERROR_REPORTING: "1",
  DISABLE_AUTOUPDATER: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  // Otherwise `@path` anywhere in a prompt, be it in a ticket or a diff, pulls in that file from the workspace.
  CLAUDE_CODE_DISABLE_FILE_MENTIONS: "1",
  // A background task would give a first result while the work still goes on.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  // The default of ten retries spends three minutes on a wrong key. The factory handles longer waits itself.
  CLAUDE_CODE_MAX_RETRIES: "3",
};

/** People paste an API key or a subscription token under either name, so the value decides which it is. */
function credentialEnv({ name, value }: NonNullable<PassRequest["credential"]>): Record<string, string> {
  const secret = value.trim();
  if (secret.startsWith("sk-ant-oat")) return { [subscriptionToken]: secret };
  return { [name === subscriptionToken && !secret.startsWith("sk-ant-api") ? name : apiKey]: secret };
}

function limitArguments({ maxTurns, maxCostUsd }: PassRequest): string[] {
  // The CLI takes zero turns for no limit, and refuses a budget of zero.
  const turns = ["--max-turns", String(Math.max(1, Math.floor(maxTurns)))];
  return maxCostUsd === null ? turns : [...turns, "--max-budget-usd", Math.max(maxCostUsd, 1e-6).toFixed(6)];
}

function schemaArguments({ answerSchema }: PassRequest): string[] {
  if (answerSchema === null) return [];
  // The CLI's validator does not know every draft that a `$schema` can name.
  const { $schema: _, ...schema } = answerSchema;
  return ["--json-schema", JSON.stringify(schema)];
}

export function claudeCodeHarness({ model, modelUrl }: HarnessSettings): Harness {
  return {
    tools: ["claude"],
    credentials: [apiKey, subscriptionToken],
    api: { protocol: "anthropic", url: `${anthropicRoot(modelUrl ?? "https://api.anthropic.com")}/v1` },
    route: (env) => claudeCodeRoute(env, modelUrl),
    launch: (request) => ({
      argv: [
        "claude",
        ...always,
        ...(request.readOnly ? reading : writing),
        ...limitArguments(request),
        ...schemaArguments(request),
        ...(request.resume ? [`--resume=${request.resume.id}`] : []),
        ...(model ? [`--model=${model}`] : []),
      ],
      stdin: request.prompt,
      env: {
        ...fixedEnv,
        ...(modelUrl && { ANTHROPIC_BASE_URL: anthropicRoot(modelUrl) }),
        ...(request.credential && credentialEnv(request.credential)),
      },
    }),
    reader: (terms) => new EventReader(claudeCodeStream(), terms),
  };
}
