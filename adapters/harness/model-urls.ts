/** Strips the /v1 that people may have typed after the address of Anthropic's API. */
export const anthropicRoot = (url: string): string => url.replace(/(?:\/v1)?\/?$/, "");

/** Adds /v1 only to a bare host, since servers with an API like OpenAI's differ in their paths. */
export function openAiBase(url: string): string {
  const base = url.replace(/\/+$/, "");
  return new URL(base).pathname === "/" ? `${base}/v1` : base;
}
