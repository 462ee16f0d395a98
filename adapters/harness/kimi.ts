import type { Harness, HarnessSettings } from "../../core/ports/harness.ts";
import { kimiPreload, promptPlaceholder } from "./kimi-preload.ts";
import { kimiStream } from "./kimi-stream.ts";
import { openAiBase } from "./model-urls.ts";
import { EventReader } from "./reader.ts";
import { startScript } from "./start-script.ts";

const defaultModel = "kimi-k3";
const ours = "$HOME/.kimi-code/factory";

/** Defines a custom agent, since a repository can replace each of the built-in ones. */
const agent = (tools: string, prompt: string): string =>
  `---\nname: factory\ndescription: One pass of a job\ntools: [${tools}]\n---\n${prompt}\n`;

/** Kimi fills in the placeholders. Its own prompt is for an agent that writes. */
const placeholder = (name: string): string => `\${${name}}`;
const reading = agent(
  "Read, Grep, Glob",
  `You read the repository in ${placeholder("cwd")} and answer what you are asked. You cannot change it.`,
);
const writing = agent("Bash, Read, Grep, Glob, Edit, Write, FetchURL", placeholder("base_prompt"));

const start = `export KIMI_CODE_HOME="$HOME/.kimi-code" BEEVERFORGE_NODE_OPTIONS="$NODE_OPTIONS"
export NODE_OPTIONS="--require \\"${ours}/preload.cjs\\""
mkdir -p "${ours}/no-skills"
exec kimi --skills-dir "${ours}/no-skills" "$@"`;

const fixedEnv = {
  KIMI_DISABLE_TELEMETRY: "1",
  KIMI_CODE_NO_AUTO_UPDATE: "1",
  KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START: "0",
  KIMI_DISABLE_CRON: "1",
  // Otherwise a server that the agent left running would keep the pass open.
  KIMI_CODE_BACKGROUND_PRINT_BACKGROUND_MODE: "exit",
  KIMI_LOOP_MAX_ATTEMPTS_PER_STEP: "4",
};

export function kimiHarness({ model, modelUrl }: HarnessSettings): Harness {
  return {
    tools: ["kimi", "rg"],
    // Kimi has no switch for this folder's agents and settings.
    hidden: [".kimi-code"],
    credentials: ["KIMI_API_KEY", "MOONSHOT_API_KEY"],
    api: { protocol: "chat", url: openAiBase(modelUrl ?? "https://api.moonshot.ai") },
    launch: ({ readOnly, prompt, maxTurns, credential, resume }) => ({
      argv: startScript(
        { [`${ours}/preload.cjs`]: kimiPreload, [`${ours}/agent.md`]: readOnly ? reading : writing },
        // A resumed session keeps its agent, and Kimi refuses to be given one.
        resume ? start : `${start} --agent-file "${ours}/agent.md"`,
        [
          ...["--prompt", promptPlaceholder, "--output-format", "stream-json"],
          ...(resume ? [`--session=${resume.id}`] : []),
        ],
      ),
      stdin: prompt,
      env: {
        ...fixedEnv,
        KIMI_LOOP_MAX_STEPS_PER_TURN: String(Math.max(1, Math.floor(maxTurns))),
        KIMI_MODEL_NAME: model ?? defaultModel,
        ...(modelUrl && { KIMI_MODEL_BASE_URL: openAiBase(modelUrl) }),
        ...(credential && { KIMI_MODEL_API_KEY: credential.value.trim() }),
      },
    }),
    reader: (terms) => new EventReader(kimiStream(), terms),
  };
}
