import { stringify } from "smol-toml";
import type { BoxFile } from "../../core/contracts/boxes/box.ts";
import type { Harness, HarnessSettings, McpServer } from "../../core/ports/harness.ts";
import { codexStream } from "./codex-stream.ts";
import { eachServer, mcpStartMs, mcpTokens, shellServer, tokenVariable } from "./mcp-servers.ts";
import { openAiBase } from "./model-urls.ts";
import { EventReader } from "./reader.ts";
import { startScript } from "./start-script.ts";
import { type TeamSetUp, teamFile, teamFolder, teamSetUp } from "./team-set-up.ts";

const keyVariable = "BEEVERFORGE_MODEL_KEY";

const featuresOff = [
  ["plugins", "apps", "hooks", "skill_mcp_dependency_install"],
  // These go on working after the result, or outside the count of turns.
  ["goals", "image_generation", "daemon_auto_start"],
  // A snapshot would write the environment, and with it the key, to a file.
  ["shell_snapshot"],
  ["unbounded_connection_retries"],
].flat();

/** Defines a custom provider, since the built-in one takes no retry limits and tries a WebSocket first. */
const config = (url: string, mcpServers: McpServer[], { subagents }: TeamSetUp): string =>
  stringify({
    model_provider: "factory",
    approval_policy: "never",
    check_for_update_on_startup: false,
    project_doc_max_bytes: 0,
    allow_login_shell: false,
    mcp_optional_startup_grace_ms: mcpStartMs,
    agents: { enabled: subagents.length > 0, max_depth: 1 },
    analytics: { enabled: false },
    feedback: { enabled: false },
    skills: { include_instructions: false, bundled: { enabled: false } },
    shell_environment_policy: { inherit: "all", ignore_default_excludes: true, exclude: [keyVariable] },
    features: {
      ...Object.fromEntries(featuresOff.map((name) => [name, false])),
      // A longer wait for a subagent would look like a pass that has gone silent.
      multi_agent_v2: { max_wait_timeout_ms: 600_000 },
    },
    model_providers: {
      factory: {
        name: "BeeverForge",
        base_url: url,
        env_key: keyVariable,
        wire_api: "responses",
        request_max_retries: 0,
        stream_max_retries: 3,
      },
    },
    mcp_servers: eachServer(
      mcpServers,
      (line) => ({ ...shellServer(line), ...serverSettings }),
      ({ name, url }) => ({ url, bearer_token_env_var: tokenVariable(name), ...serverSettings }),
    ),
  });

const serverSettings = { startup_timeout_sec: mcpStartMs / 1000, default_tools_approval_mode: "approve" };

/** Codex gives a server only the variables that it is told to. The other CLIs give it all of the box's. */
const passingVariables = (servers: McpServer[]): string[] =>
  servers
    .filter((server) => "command" in server)
    .map(
      ({ name }) =>
        `set -- -c "mcp_servers.${name}.env_vars=[$(env | sed -n '/^${keyVariable}=/d; s/^\\([A-Za-z_][A-Za-z0-9_]*\\)=.*/"\\1",/p')]" "$@"`,
    );

/**
 * `$name` anywhere in a prompt, be it in a ticket or a diff, pulls in that skill from the workspace. Codex has no switch
 * for all of those, so each is turned off by its path. It follows links, and looks six folders deep.
 */
const withoutWorkspaceSkills = String.raw`turn_off() {
  if [ -f "$1/SKILL.md" ]; then
    printf '\n[[skills.config]]\nenabled = false\npath = """%s"""\n' "$(printf %s "$1/SKILL.md" | sed 's/[\\"]/\\&/g')"
  fi
  if [ "$2" -lt 7 ]; then for each in "$1"/* "$1"/.[!.]*; do
    if [ -d "$each" ]; then turn_off "$each" $(($2 + 1)); fi
  done; fi
}
for top in .agents .codex; do turn_off "$(pwd -P)/$top/skills" 0; done >>"$CODEX_HOME/config.toml"`;

const teamFiles = ({ skills, subagents }: TeamSetUp): BoxFile[] => [
  teamFile("skills.md", skills.map((it) => `- ${it.name}: ${it.description} (file: ${it.path})\n`).join("")),
  ...subagents.map(({ name, description, prompt }, index) =>
    teamFile(`agents/${index}.toml`, stringify({ name, description, developer_instructions: prompt })),
  ),
];

/** Codex's own list of skills would be the workspace's. Like this one, it only names files for the model to read. */
const listingSkills = `echo "The team's skills are in ${teamFolder}. If the task matches or names one, read its file first and follow it."
cat "${teamFolder}/skills.md"`;

/** Codex starts a subagent only if its instructions ask for that. */
const offeringSubagents = `rm -rf "$CODEX_HOME/agents"; ln -s "${teamFolder}/agents" "$CODEX_HOME/agents"
echo "Where one of the team's agent types fits a part of the task, delegate that part to it."`;

/** The AGENTS.md in Codex's own folder is the one file of instructions that it still reads. */
const instructions = ({ skills, subagents }: TeamSetUp): string => `{ :
${skills.length > 0 ? listingSkills : ""}
${subagents.length > 0 ? offeringSubagents : ""}
} >"$CODEX_HOME/AGENTS.md"`;

/** The box is the sandbox. Codex's own would forbid the network and git commits, and no container allows it. */
const writing = "mode=danger-full-access";

/** Codex reads only through a shell. Where its sandbox cannot start, that shell would not run at all. */
const reading = `mode=read-only
codex sandbox -c sandbox_mode=read-only -- true </dev/null >/dev/null 2>&1 || {
  mode=danger-full-access
  echo "Codex's read-only sandbox cannot start in this box. Whatever this pass changes is thrown away."
}`;

export function codexHarness({ model, modelUrl }: HarnessSettings): Harness {
  const url = openAiBase(modelUrl ?? "https://api.openai.com");
  return {
    tools: ["codex", "rg"],
    setUpFolders: [".agents/skills", ".codex/skills", ".codex/agents"],
    credentials: ["OPENAI_API_KEY", "CODEX_API_KEY"],
    api: { protocol: "responses", url },
    // `--output-schema` is not used: Codex checks nothing against it, and OpenAI refuses optional fields.
    launch(request) {
      const { readOnly, prompt, credential, resume, images = [], mcpServers = [] } = request;
      const team = teamSetUp(request);
      const script = [
        team.notice,
        'export CODEX_HOME="$HOME/.codex"',
        withoutWorkspaceSkills,
        instructions(team),
        readOnly ? reading : writing,
        ...passingVariables(mcpServers),
        'exec codex exec --sandbox $mode "$@"',
      ];
      return {
        argv: startScript({ "$HOME/.codex/config.toml": config(url, mcpServers, team) }, script.join("\n"), [
          ...["--json", "--skip-git-repo-check", "--ignore-rules"],
          ...(model ? [`--model=${model}`] : []),
          ...(resume ? ["resume", resume.id] : []),
          ...images.map(({ path }) => `--image=${path}`),
          "-",
        ]),
        stdin: prompt,
        // A usage limit's reset comes as a local time without a zone.
        env: {
          TZ: "UTC",
          ...mcpTokens(mcpServers),
          ...(credential && { [keyVariable]: credential.value.trim() }),
        },
        ...(request.setUp && { files: [...team.files, ...teamFiles(team)] }),
      };
    },
    reader: (terms) => new EventReader(codexStream(), terms),
  };
}
