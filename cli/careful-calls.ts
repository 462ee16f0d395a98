import { randomUUID } from "node:crypto";
import { Refusal } from "../core/contracts/refusal.ts";
import { confirmed } from "./input.ts";
import { wantsJson } from "./output.ts";

const RETRY_MS = 500;

export const KEY_HELP = "makes a retry safe: the same key again gives the same result";

/** For a call that makes a secret. If its reply is lost, the same key fetches what was made. */
export async function withKey<T>(send: (key: string) => Promise<T>, key: string = randomUUID()): Promise<T> {
  const isLost = (error: unknown): error is Refusal =>
    error instanceof Refusal && error.code === "unavailable";
  const { default: pRetry } = await import("p-retry");
  try {
    return await pRetry(() => send(key), {
      retries: 1,
      minTimeout: RETRY_MS,
      shouldRetry: ({ error }) => isLost(error),
    });
  } catch (error) {
    if (!isLost(error)) throw error;
    throw new Refusal(
      error.code,
      error.message,
      `${error.remedy}\nTo be sure that only one is made, run this again with --key ${key}`,
    );
  }
}

export const mayAsk = (): boolean => process.stdin.isTTY && process.stdout.isTTY && !wantsJson();

/** Without `--replace` or `--no-replace`, a person at a terminal is asked before something is replaced, and a script is not. */
export async function askingToReplace<T>(
  replace: boolean | undefined,
  question: string,
  send: (replace: boolean) => Promise<T>,
): Promise<T> {
  if (replace !== undefined || !mayAsk()) return send(replace ?? true);
  try {
    return await send(false);
  } catch (error) {
    if (!(error instanceof Refusal) || error.hints.fields?.[0]?.path !== "replace") throw error;
    if (await confirmed(`${error.message} ${question}`)) return send(true);
    throw new Refusal("conflict", "Nothing was changed.", "Choose another name, or add --replace.");
  }
}
