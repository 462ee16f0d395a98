import type { BoxFile } from "../../core/contracts/boxes/box.ts";
import { writeAgentFile } from "../../core/formats/agent-files.ts";
import type { Harness, HarnessSettings, McpServer } from "../../core/ports/harness.ts";
import { kimiPreload, promptPlaceholder } from "./kimi-preload.ts";
import { kimiStream } from "./kimi-stream.ts";
import { forKimiKey, subscriptionModel } from "./kimi-subscription.ts";
import { eachServer, mcpStartMs, mcpTokens, shellServer, tokenVariable } from "./mcp-servers.ts";
import { openAiBase } from "./model-urls.ts";
import { EventReader } from "./reader.ts";
import { startScript } from "./start-script.ts";
import {
  mainAgent,
  type Subagent,
  type TeamSetUp,
  teamFile,
  teamFolder,
  teamSetUp,
  toolsIn,
} from "./team-set-up.ts";

const defaultModel = "kimi-k3";
const ours = "$HOME/.kimi-code/factory";

const readingTools = ["Read", "ReadMediaFile", "Grep", "Glob", "mcp__*"];
const writingTools = ["Bash", ...readingTools, "Edit", "Write", "FetchURL"];

/** Kimi fills in the placeholders. Its own prompt is for an agent that writes. */
const placeholder = (name: string): string => `\${${name}}`;
const readingPrompt = `You read the repository in ${placeholder("cwd")} and answer what you are asked. You cannot change it.${placeholder("skills_section")}`;

/** Kimi's names for subagents are in lower case, with hyphens. */
const nameOf = ({ name }: Subagent): string => name.toLowerCase().replace(/[\W_]+/g, "-");

/** Defines a custom agent. Its only subagents are the team's, since the built-in ones have a shell. */
function agent(readOnly: boolean, tools: string[], { subagents }: TeamSetUp): string {
  const fields = {
    name: mainAgent,
    description: "One pass of a job",
    tools: subagents.length > 0 ? [...tools, "Agent"] : tools,
    subagents: subagents.map(nameOf),
  };
  return writeAgentFile({ fields, body: readOnly ? readingPrompt : placeholder("base_prompt") });
}

/** A subagent gets no tool that the main agent lacks. It replaces a built-in one of its name, which has more. */
function subagentFile(subagent: Subagent, tools: string[]): BoxFile {
  const { description, prompt, fields } = subagent;
  const asked = toolsIn(fields.tools) ?? ["*"];
  const kept = {
    name: nameOf(subagent),
    description,
    override: true,
    tools: asked.includes("*") ? tools : asked.filter((it) => tools.includes(it) || it.startsWith("mcp__")),
    disallowedTools: toolsIn(fields.disallowedTools),
  };
  return teamFile(`agents/${kept.name}.md`, writeAgentFile({ fields: kept, body: prompt }));
}

const mcpConfig = (servers: McpServer[]): string =>
  JSON.stringify({
    mcpServers: eachServer(
      servers,
      (line) => ({ ...shellServer(line), startupTimeoutMs: mcpStartMs }),
      ({ name, url }) => ({ url, bearerTokenEnvVar: tokenVariable(name) }),
    ),
  });

const start = (
  skills: string,
): string => `export KIMI_CODE_HOME="$HOME/.kimi-code" BEEVERFORGE_NODE_OPTIONS="$NODE_OPTIONS"
export NODE_OPTIONS="--require \\"${ours}/preload.cjs\\""
mkdir -p "${skills}"
exec kimi --skills-dir "${skills}" "$@"`;

const fixedEnv = {
  KIMI_DISABLE_TELEMETRY: "1",
  KIMI_CODE_NO_AUTO_UPDATE: "1",
  KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START: "0",
  KIMI_DISABLE_CRON: "1",
  KIMI_CODE_BUILTIN_PRODUCT_SKILLS: "0",
  // Otherwise a server that the agent left running would keep the pass open.
  KIMI_CODE_BACKGROUND_PRINT_BACKGROUND_MODE: "exit",
  KIMI_LOOP_MAX_ATTEMPTS_PER_STEP: "4",
};

export function kimiHarness({ model, modelUrl }: HarnessSettings): Harness {
  return {
    tools: ["kimi", "rg"],
    // Kimi has no switch for this folder's agents and settings.
    hidden: [".kimi-code"],
    setUpFolders: [".kimi-code/skills", ".agents/skills", ".kimi-code/agents", ".agents/agents"],
    credentials: ["KIMI_API_KEY", "MOONSHOT_API_KEY"],
    api: { protocol: "chat", url: openAiBase(modelUrl ?? "https://api.moonshot.ai") },
    settingsFor: (key) => forKimiKey(key, model ?? subscriptionModel, modelUrl),
    launch(request) {
      const { readOnly, prompt, maxTurns, credential, resume, images = [], mcpServers = [] } = request;
      // The main agent's prompt is made from that of Kimi's default agent, which has this name.
      const team = teamSetUp(request, ["agent"]);
      const hasSkills = team.skills.length > 0;
      const tools = [...(readOnly ? readingTools : writingTools), ...(hasSkills ? ["Skill"] : [])];
      const script = `${team.notice}\n${start(hasSkills ? `${teamFolder}/skills` : `${ours}/no-skills`)}`;
      const files = {
        [`${ours}/preload.cjs`]: kimiPreload,
        [`${ours}/agent.md`]: agent(readOnly, tools, team),
        "$HOME/.kimi-code/mcp.json": mcpConfig(mcpServers),
      };
      return {
        // A resumed session keeps its agent, and Kimi refuses to be given one.
        argv: startScript(files, resume ? script : `${script} --agent-file "${ours}/agent.md"`, [
          ...["--prompt", promptPlaceholder, "--output-format", "stream-json"],
          ...(resume ? [`--session=${resume.id}`] : []),
        ]),
        stdin: prompt,
        env: {
          ...fixedEnv,
          ...mcpTokens(mcpServers),
          BEEVERFORGE_KIMI: JSON.stringify({
            images: images.map(({ path, mime }) => ({ path, mime })),
            subagents: team.subagents.length > 0 ? [`${teamFolder}/agents`] : [],
          }),
          KIMI_LOOP_MAX_STEPS_PER_TURN: String(Math.max(1, Math.floor(maxTurns))),
          KIMI_MODEL_NAME: model ?? defaultModel,
          ...(modelUrl && { KIMI_MODEL_BASE_URL: openAiBase(modelUrl) }),
          ...(credential && { KIMI_MODEL_API_KEY: credential.value.trim() }),
        },
        ...(request.setUp && {
          files: [...team.files, ...team.subagents.map((it) => subagentFile(it, tools))],
        }),
      };
    },
    reader: (terms) => new EventReader(kimiStream(), terms),
  };
}
