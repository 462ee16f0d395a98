import type { Harness, HarnessSettings } from "../../core/ports/harness.ts";
import { opencodePlugin } from "./opencode-plugin.ts";
import { opencodeProvider } from "./opencode-providers.ts";
import { opencodeStream } from "./opencode-stream.ts";
import { EventReader } from "./reader.ts";
import { startScript } from "./start-script.ts";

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

/** The built-in `plan` agent lets a shell command write. Subagents would work outside the count of turns. */
const reading = { "*": "deny", read: "allow", grep: "allow", glob: "allow" };
const writing = { "*": "allow", task: "deny", skill: "deny", question: "deny" };

const switchedOff = [
  ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"],
  ["PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS"],
].flat();
const fixedEnv = Object.fromEntries(switchedOff.map((name) => [`OPENCODE_DISABLE_${name}`, "1"]));

export function opencodeHarness(settings: HarnessSettings): Harness {
  const { id, model, credentials, baseURL, api, npm } = opencodeProvider(settings);
  const config = (readOnly: boolean) => ({
    share: "disabled",
    snapshot: false,
    enabled_providers: [id],
    provider: {
      [id]: { npm, options: { baseURL, apiKey: `{env:${keyVariable}}` }, models: { [model]: {} } },
    },
    agent: { factory: { mode: "primary", permission: readOnly ? reading : writing } },
  });
  return {
    tools: ["opencode", "rg"],
    // opencode runs the plugins that these hold or name, even when it is told to ignore them.
    hidden: [".opencode", "opencode.json", "opencode.jsonc"],
    credentials,
    api,
    launch: ({ role, readOnly, prompt, credential, resume }) => ({
      argv: startScript(files, start, [
        ...["--format", "json", "--agent", "factory", `--model=${id}/${model}`],
        // Without a title, opencode spends a request on asking the model for one.
        resume ? `--session=${resume.id}` : `--title=${role}`,
      ]),
      stdin: prompt,
      env: {
        ...fixedEnv,
        OPENCODE_CONFIG_CONTENT: JSON.stringify(config(readOnly)),
        ...(credential && { [keyVariable]: credential.value.trim() }),
      },
    }),
    reader: (terms) => new EventReader(opencodeStream(), terms),
  };
}
