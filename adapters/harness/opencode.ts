import type { BoxFile } from "../../core/contracts/boxes/box.ts";
import { writeAgentFile } from "../../core/formats/agent-files.ts";
import { type Json, objectOf } from "../../core/formats/json.ts";
import type { Harness, HarnessSettings, PassRequest } from "../../core/ports/harness.ts";
import { forKimiKey } from "./kimi-subscription.ts";
import { eachServer, mcpStartMs } from "./mcp-servers.ts";
import { opencodePlugin } from "./opencode-plugin.ts";
import { opencodeProvider } from "./opencode-providers.ts";
import { opencodeStream } from "./opencode-stream.ts";
import { EventReader } from "./reader.ts";
import { startScript } from "./start-script.ts";
import { mainAgent, type Subagent, type TeamSetUp, teamFile, teamFolder, teamSetUp } from "./team-set-up.ts";

const keyVariable = "BEEVERFORGE_MODEL_KEY";
const configFolder = `\${XDG_CONFIG_HOME:-$HOME/.config}/opencode`;

const files = {
  [`${configFolder}/plugins/factory.js`]: opencodePlugin,
  // These two files make opencode think that its plugin library is installed, so it does not fetch it.
  [`${configFolder}/node_modules/.keep`]: "",
  [`${configFolder}/package-lock.json`]: '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}',
};

/** opencode would prefer an inherited PWD to the real folder. */
const start = `mkdir -p "$HOME/.opencode-data"
export OPENCODE_DB="$HOME/.opencode-data/sessions.db"
exec opencode run --dir "$(pwd -P)" "$@"`;

const linkingSubagents = `rm -rf "${configFolder}/agents"; ln -s "${teamFolder}/agents" "${configFolder}/agents"`;

const only = (names: string[]): Json => ({
  "*": "deny",
  ...Object.fromEntries(names.map((it) => [it, "allow"])),
});

/** What the pass's agents may do. Of the rules that match, the last counts. */
function permissions({ readOnly, attachments, mcpServers = [] }: PassRequest, { skills }: TeamSetUp): Json {
  const folders = [...(attachments ? [attachments] : []), ...(skills.length > 0 ? [teamFolder] : [])];
  const reading = {
    ...only([...mcpServers.map(({ name }) => `${name}_*`), "read", "grep", "glob"]),
    external_directory: only(folders.map((folder) => `${folder}/*`)),
  };
  const skill = only(skills.map(({ name }) => name));
  return { ...(readOnly ? reading : { "*": "allow" }), skill, task: "deny", question: "deny" };
}

/** Of a subagent's own `tools` and `permission`, only what it is denied counts. */
function subagentFile({ name, description, prompt, fields }: Subagent, index: number): BoxFile {
  const denied = Object.entries({ ...objectOf(fields.tools), ...objectOf(fields.permission) })
    .filter(([tool, rule]) => tool !== "*" && (rule === false || rule === "deny"))
    .map(([tool]) => [/^(write|patch)$/.test(tool) ? "edit" : tool, "deny"]);
  const kept = { name, description, mode: "subagent", permission: Object.fromEntries(denied) };
  return teamFile(`agents/${index}.md`, writeAgentFile({ fields: kept, body: prompt }));
}

/** opencode's own agents have these names, and it gives some of them other work, such as summing up a conversation. */
const builtInAgents = ["build", "plan", "compaction", "summary", "title"];

const switchedOff = [
  ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"],
  ["PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS"],
].flat();
const fixedEnv = Object.fromEntries(switchedOff.map((name) => [`OPENCODE_DISABLE_${name}`, "1"]));

/** opencode keeps images from a model that it does not know. */
const unknownModel = { modalities: { input: ["text", "image"], output: ["text"] } };

/** It does not know Moonshot's models by a subscription's names. They have to be sent their own reasoning again. */
const kimiModel = (model: string): Json =>
  /^(?:k3|kimi-for-coding)/.test(model)
    ? {
        ...unknownModel,
        reasoning: true,
        interleaved: { field: "reasoning_content" },
        limit: { context: 262_144, output: 32_768 },
      }
    : {};

export function opencodeHarness(settings: HarnessSettings): Harness {
  const { id, model, credentials, baseURL, api, npm } = opencodeProvider(settings);
  const config = (request: PassRequest, team: TeamSetUp) => ({
    share: "disabled",
    snapshot: false,
    enabled_providers: [id],
    provider: {
      [id]: {
        npm,
        options: { baseURL, apiKey: `{env:${keyVariable}}` },
        models: { [model]: npm ? unknownModel : id === "moonshotai" ? kimiModel(model) : {} },
      },
    },
    // These rules hold for every agent, and so for subagents.
    permission: permissions(request, team),
    // The built-in `plan` agent lets a shell command write, so it is not used.
    agent: {
      [mainAgent]: { mode: "primary", permission: { task: only(team.subagents.map(({ name }) => name)) } },
    },
    ...(team.skills.length > 0 && { skills: { paths: [`${teamFolder}/skills`] } }),
    mcp: eachServer(
      request.mcpServers ?? [],
      (line) => ({ type: "local", command: ["sh", "-c", line], timeout: mcpStartMs }),
      ({ url, token }) => ({
        type: "remote",
        url,
        headers: { Authorization: `Bearer ${token}` },
        oauth: false,
      }),
    ),
  });
  return {
    tools: ["opencode", "rg"],
    // opencode runs the plugins that these hold or name, even when it is told to ignore them.
    hidden: [".opencode", "opencode.json", "opencode.jsonc"],
    setUpFolders: [
      ...[".opencode/skills", ".opencode/skill", ".agents/skills", ".claude/skills"],
      ...[".opencode/agents", ".opencode/agent"],
    ],
    credentials,
    api,
    settingsFor(key) {
      const there = id === "moonshotai" ? forKimiKey(key, model, settings.modelUrl) : null;
      return there && { ...there, model: `${id}/${there.model}` };
    },
    launch(request) {
      const { role, prompt, credential, resume, images = [] } = request;
      const team = teamSetUp(request, builtInAgents);
      const script = [team.notice, team.subagents.length > 0 ? linkingSubagents : "", start];
      return {
        argv: startScript(files, script.join("\n"), [
          ...["--format", "json", "--agent", mainAgent, `--model=${id}/${model}`],
          // Without a title, opencode spends a request on asking the model for one.
          resume ? `--session=${resume.id}` : `--title=${role}`,
          ...images.map(({ path }) => `--file=${path}`),
        ]),
        // opencode puts a line about each file before the prompt, and ends it with no line break.
        stdin: images.length > 0 ? `\n${prompt}` : prompt,
        env: {
          ...fixedEnv,
          OPENCODE_CONFIG_CONTENT: JSON.stringify(config(request, team)),
          ...(credential && { [keyVariable]: credential.value.trim() }),
        },
        ...(request.setUp && { files: [...team.files, ...team.subagents.map(subagentFile)] }),
      };
    },
    reader: (terms) => new EventReader(opencodeStream(), terms),
  };
}
