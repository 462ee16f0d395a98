import type { Harness, HarnessSettings } from "../../core/ports/harness.ts";
import { codexStream } from "./codex-stream.ts";
import { openAiBase } from "./model-urls.ts";
import { EventReader } from "./reader.ts";
import { startScript } from "./start-script.ts";

const keyVariable = "BEEVERFORGE_MODEL_KEY";

const featuresOff = [
  ["plugins", "apps", "hooks"],
  // These go on working after the result, or outside the count of turns.
  ["goals", "image_generation", "daemon_auto_start"],
  // A snapshot would write the environment, and with it the key, to a file.
  ["shell_snapshot"],
  ["unbounded_connection_retries"],
].flat();

/** Defines a custom provider, since the built-in one takes no retry limits and tries a WebSocket first. */
const config = (url: string): string => `model_provider = "factory"
approval_policy = "never"
check_for_update_on_startup = false
project_doc_max_bytes = 0
allow_login_shell = false
agents.enabled = false
analytics.enabled = false
feedback.enabled = false
skills.include_instructions = false
skills.bundled.enabled = false
shell_environment_policy = { inherit = "all", ignore_default_excludes = true, exclude = ["${keyVariable}"] }
${featuresOff.map((name) => `features.${name} = false`).join("\n")}

[model_providers.factory]
name = "BeeverForge"
base_url = ${JSON.stringify(url)}
env_key = "${keyVariable}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 3
`;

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
  const files = { "$HOME/.codex/config.toml": config(url) };
  return {
    tools: ["codex", "rg"],
    credentials: ["OPENAI_API_KEY", "CODEX_API_KEY"],
    api: { protocol: "responses", url },
    // `--output-schema` is not used: Codex checks nothing against it, and OpenAI refuses optional fields.
    launch: ({ readOnly, prompt, credential, resume }) => ({
      argv: startScript(
        files,
        `export CODEX_HOME="$HOME/.codex"\n${readOnly ? reading : writing}\nexec codex exec --sandbox $mode "$@"`,
        [
          ...["--json", "--skip-git-repo-check", "--ignore-rules"],
          ...(model ? [`--model=${model}`] : []),
          ...(resume ? ["resume", resume.id] : []),
          "-",
        ],
      ),
      stdin: prompt,
      // A usage limit's reset comes as a local time without a zone.
      env: { TZ: "UTC", ...(credential && { [keyVariable]: credential.value.trim() }) },
    }),
    reader: (terms) => new EventReader(codexStream(), terms),
  };
}
