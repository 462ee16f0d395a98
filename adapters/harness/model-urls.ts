/** An address for Anthropic's API, without the /v1 that people may or may not have typed. */
export const anthropicRoot = (url: string): string => url.replace(/(?:\/v1)?\/?$/, "");

/** An address for an API like OpenAI's. Such servers differ in their paths, so only a bare host gets /v1. */
export function openAiBase(url: string): string {
  const base = url.replace(/\/+$/, "");
  return new URL(base).pathname === "/" ? `${base}/v1` : base;
}
