import { Refusal } from "../../core/contracts/refusal.ts";
import type { ModelApi } from "../../core/contracts/spending/gateway.ts";
import type { HarnessSettings } from "../../core/ports/harness.ts";
import { anthropicRoot, openAiBase } from "./model-urls.ts";

const defaultModel = "anthropic/claude-sonnet-5-5";

/** The keys are the first part of a model's name. opencode knows these vendors' addresses, models and prices. */
const vendors = new Map<string, ModelApi & { credentials: string[] }>([
  [
    "anthropic",
    { credentials: ["ANTHROPIC_API_KEY"], protocol: "anthropic", url: "https://api.anthropic.com/v1" },
  ],
  ["openai", { credentials: ["OPENAI_API_KEY"], protocol: "responses", url: "https://api.openai.com/v1" }],
  [
    "moonshotai",
    {
      credentials: ["MOONSHOT_API_KEY", "KIMI_API_KEY"],
      protocol: "chat",
      url: "https://api.moonshot.ai/v1",
    },
  ],
  [
    "openrouter",
    { credentials: ["OPENROUTER_API_KEY"], protocol: "chat", url: "https://openrouter.ai/api/v1" },
  ],
]);

interface Provider {
  id: string;
  model: string;
  credentials: string[];
  baseURL: string | undefined;
  api: ModelApi;
  /** The client for a server that opencode does not know. It is bundled, so nothing is downloaded. */
  npm?: string;
}

export function opencodeProvider({ model: given, modelUrl }: HarnessSettings): Provider {
  const model = given ?? defaultModel;
  const [id = "", ...rest] = model.split("/");
  const vendor = rest.length > 0 ? vendors.get(id) : undefined;
  const baseURL = modelUrl ? openAiBase(modelUrl) : undefined;
  if (vendor) {
    const { credentials, protocol, url } = vendor;
    const own = id === "anthropic" && modelUrl ? `${anthropicRoot(modelUrl)}/v1` : baseURL;
    return { id, model: rest.join("/"), credentials, baseURL: own, api: { protocol, url: own ?? url } };
  }
  if (!baseURL) {
    throw new Refusal(
      "invalid",
      `opencode does not know where to find the model ${model}.`,
      `Start its name with one of ${[...vendors.keys()].map((name) => `${name}/`).join(", ")}, or give its Chat Completions API with --model-url.`,
    );
  }
  const npm = "@ai-sdk/openai-compatible";
  const api: ModelApi = { protocol: "chat", url: baseURL };
  return { id: "factory", model, credentials: ["OPENCODE_API_KEY", "OPENAI_API_KEY"], baseURL, api, npm };
}
