import type { BoxFile } from "../../core/contracts/boxes/box.ts";
import { writeAgentFile } from "../../core/formats/agent-files.ts";
import type { Harness, HarnessSettings, PassRequest } from "../../core/ports/harness.ts";
import { claudeCodeRoute } from "./claude-code-route.ts";
import { claudeCodeStream } from "./claude-code-stream.ts";
import { mcpJson, mcpStartMs, mcpTokens, tokenVariable } from "./mcp-servers.ts";
import { anthropicRoot } from "./model-urls.ts";
import { EventReader } from "./reader.ts";
import { startScript } from "./start-script.ts";
import { type Subagent, type TeamSetUp, teamFile, teamFolder, teamSetUp, toolsIn } from "./team-set-up.ts";

const apiKey = "ANTHROPIC_API_KEY";
const subscriptionToken = "CLAUDE_CODE_OAUTH_TOKEN";

const always = [
  ["--print", "--output-format", "stream-json", "--verbose"],
  // By default the CLI runs a repository's MCP servers.
  ["--strict-mcp-config"],
  ["--permission-prompts", "none"],
].flat();

const readingTools = ["Read", "Grep", "Glob"];

/** The other tools could work outside the workspace, after the result, or beyond the turn limit. */
const writingTools = ["Bash", ...readingTools, "Edit", "Write", "NotebookEdit", "WebFetch", "WebSearch"];

const fixedEnv = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_TELEMETRY: "1",
  DISABLE_ERROR_REPORTING: "1",
  DISABLE_AUTOUPDATER: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  CLAUDE_CODE_DISABLE_BUNDLED_SKILLS: "1",
  CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS: "1",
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

/**
 * `--tools` holds for subagents too. Plan mode is not used: it still offers the shell, behind a check that only
 * Anthropic's API has. Nor are permissions skipped, since the CLI refuses that for root, which a `process` box can be.
 */
function toolArguments({ readOnly, attachments, mcpServers = [] }: PassRequest, team: TeamSetUp): string[] {
  const tools = [
    ...(readOnly ? readingTools : writingTools),
    ...(team.skills.length > 0 ? ["Skill"] : []),
    ...(team.subagents.length > 0 ? ["Agent"] : []),
  ];
  // A reader's own tools need no rule, and one would let them read outside its folders.
  const allowed = [
    ...tools.filter((tool) => !(readOnly && readingTools.includes(tool))),
    ...mcpServers.map(({ name }) => `mcp__${name}`),
  ];
  return [
    ...["--permission-mode", readOnly ? "dontAsk" : "acceptEdits", "--tools", tools.join()],
    ...(allowed.length > 0 ? ["--allowedTools", allowed.join()] : []),
    ...(attachments ? [`--add-dir=${attachments}`] : []),
    ...(team.skills.length > 0 ? [`--add-dir=${teamFolder}/skills`] : []),
  ];
}

/** The CLI itself fills in `${NAME}` in this JSON, which keeps the tokens out of its arguments. */
function mcpArguments({ mcpServers = [] }: PassRequest): string[] {
  const servers = mcpServers.map((it) => ({ ...it, token: `\${${tokenVariable(it.name)}}` }));
  return servers.length > 0 ? [`--mcp-config=${mcpJson(servers)}`] : [];
}

function subagentFile({ name, description, prompt, fields }: Subagent, index: number): BoxFile {
  const [tools, disallowedTools, skills] = [fields.tools, fields.disallowedTools, fields.skills].map(toolsIn);
  const kept = { name, description, tools, disallowedTools, skills };
  return teamFile(`agents/${index}.md`, writeAgentFile({ fields: kept, body: prompt }));
}

/**
 * The team's folder stands in for `~/.claude`, so that the `user` settings are the base branch's skills and subagents
 * and nothing else. The conversations stay where they are without it.
 */
const startWithTeam = `export CLAUDE_CONFIG_DIR="${teamFolder}"
mkdir -p "$HOME/.claude/projects" "$CLAUDE_CONFIG_DIR/skills"
ln -s "$HOME/.claude/projects" "$CLAUDE_CONFIG_DIR/projects"
exec claude --setting-sources user "$@"`;

function start(args: string[], { readOnly }: PassRequest, team: TeamSetUp): string[] {
  if (team.skills.length + team.subagents.length > 0) {
    const settings = {
      disableAllHooks: true,
      // This skill of the CLI's own is about writing hooks.
      skillOverrides: { "plugin-authoring": "off" },
      disableSkillShellExecution: readOnly,
      // What a subagent did in a worktree of its own would be lost.
      permissions: { deny: ["Agent(isolation:*)"] },
    };
    return startScript({}, `${team.notice}\n${startWithTeam}`, [
      `--settings=${JSON.stringify(settings)}`,
      "--forward-subagent-text",
      ...args,
    ]);
  }
  // By default the CLI runs a repository's hooks and apiKeyHelper, and loads its skills.
  const bare = ["--setting-sources", "", "--disable-slash-commands", ...args];
  return team.notice ? startScript({}, `${team.notice}\nexec claude "$@"`, bare) : ["claude", ...bare];
}

function messageWithImages({ prompt, images = [] }: PassRequest): string {
  const content = [
    { type: "text", text: prompt },
    ...images.map(({ mime, base64 }) => ({
      type: "image",
      source: { type: "base64", media_type: mime, data: base64 },
    })),
  ];
  return `${JSON.stringify({ type: "user", message: { role: "user", content } })}\n`;
}

export function claudeCodeHarness({ model, modelUrl }: HarnessSettings): Harness {
  return {
    tools: ["claude"],
    setUpFolders: [".claude/skills", ".claude/commands", ".claude/agents"],
    credentials: [apiKey, subscriptionToken],
    api: { protocol: "anthropic", url: `${anthropicRoot(modelUrl ?? "https://api.anthropic.com")}/v1` },
    route: (env) => claudeCodeRoute(env, modelUrl),
    launch(request) {
      const { images = [], mcpServers = [] } = request;
      const team = teamSetUp(request);
      const args = [
        ...always,
        ...toolArguments(request, team),
        ...mcpArguments(request),
        ...limitArguments(request),
        ...schemaArguments(request),
        ...(images.length > 0 ? ["--input-format=stream-json"] : []),
        ...(request.resume ? [`--resume=${request.resume.id}`] : []),
        ...(model ? [`--model=${model}`] : []),
      ];
      return {
        argv: start(args, request, team),
        stdin: images.length > 0 ? messageWithImages(request) : request.prompt,
        env: {
          ...fixedEnv,
          ...(mcpServers.length > 0 && { MCP_TIMEOUT: String(mcpStartMs), ...mcpTokens(mcpServers) }),
          ...(modelUrl && { ANTHROPIC_BASE_URL: anthropicRoot(modelUrl) }),
          ...(request.credential && credentialEnv(request.credential)),
        },
        ...(request.setUp && { files: [...team.files, ...team.subagents.map(subagentFile)] }),
      };
    },
    reader: (terms) => new EventReader(claudeCodeStream(), terms),
  };
}
