import { Refusal } from "../../core/contracts/refusal.ts";
import type { Protocol } from "../../core/contracts/spending/gateway.ts";
import type { Harness, HarnessSettings, PassEnd, PassReader } from "../../core/ports/harness.ts";
import { AnswerLines } from "./excerpts.ts";
import { mcpJson } from "./mcp-servers.ts";
import { anthropicRoot, openAiBase } from "./model-urls.ts";
import { startScript } from "./start-script.ts";

const shellFailures: Record<number, string> = {
  126: "a program that it names cannot be run",
  127: "a program that it names is not in the box",
};

function endFor(exitCode: number | null): PassEnd {
  if (exitCode === 0) return { end: "finished" };
  if (exitCode === null) return { end: "unfinished", reason: "The agent's command was stopped." };
  const cause = shellFailures[exitCode];
  return {
    end: "unfinished",
    reason: `The agent's command exited with ${exitCode}${cause ? `: ${cause}` : ""}.`,
  };
}

function reader(): PassReader {
  const output = new AnswerLines();
  return {
    read(line) {
      output.add(line);
      return line;
    },
    // An unknown program has finished only when it exits.
    concluded: () => false,
    report: (exitCode) => ({ ...endFor(exitCode), answer: output.text(), costUsd: null, turns: null }),
  };
}

/** Returns the variables and the address that the vendors' own libraries use. */
function vendorOf(protocol: Protocol, modelUrl: string | null) {
  if (protocol === "anthropic") {
    const baseUrl = anthropicRoot(modelUrl ?? "https://api.anthropic.com");
    return { prefix: "ANTHROPIC", baseUrl, api: { protocol, url: `${baseUrl}/v1` } };
  }
  const baseUrl = openAiBase(modelUrl ?? "https://api.openai.com");
  return { prefix: "OPENAI", baseUrl, api: { protocol, url: baseUrl } };
}

/** The list comes in a variable, since the gateway puts the pass's token nowhere else. */
const withMcpConfig = `export BEEVERFORGE_MCP_CONFIG="$HOME/.beeverforge-mcp.json"
(umask 077; printf %s "$BEEVERFORGE_MCP_JSON" >"$BEEVERFORGE_MCP_CONFIG")
unset BEEVERFORGE_MCP_JSON
exec sh -c "$1"`;

/** Runs any other agent CLI: the prompt on stdin, the answer on stdout, and exit 0 when it has finished. */
export function commandHarness({ command, model, modelUrl, modelApi }: HarnessSettings): Harness {
  if (!command?.trim()) {
    throw new Refusal(
      "invalid",
      "The command harness has no command to run.",
      "Give it one in --command, such as ./agent.sh.",
    ).at("command");
  }
  const vendor = modelApi && vendorOf(modelApi, modelUrl);
  return {
    tools: [],
    credentials: vendor ? [`${vendor.prefix}_API_KEY`] : [],
    ...(vendor && { api: vendor.api }),
    launch: ({ role, prompt, credential, mcpServers = [] }) => ({
      argv: mcpServers.length > 0 ? startScript({}, withMcpConfig, [command]) : ["sh", "-c", command],
      stdin: prompt,
      env: {
        BEEVERFORGE_ROLE: role,
        ...(mcpServers.length > 0 && { BEEVERFORGE_MCP_JSON: mcpJson(mcpServers) }),
        ...(model && { BEEVERFORGE_MODEL: model }),
        ...(modelUrl && { BEEVERFORGE_MODEL_URL: vendor ? vendor.baseUrl : modelUrl }),
        ...(vendor &&
          credential && {
            [`${vendor.prefix}_BASE_URL`]: vendor.baseUrl,
            [`${vendor.prefix}_API_KEY`]: credential.value,
          }),
      },
    }),
    reader,
  };
}
