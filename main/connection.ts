import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { Refusal } from "../core/contracts/refusal.ts";
import { parseInput } from "../core/formats/input.ts";
import { readSecret, writePrivately } from "./secrets.ts";
import type { Settings } from "./settings.ts";

const connectionSchema = z.object({ url: z.url(), token: z.string() });
export type Connection = z.infer<typeof connectionSchema>;

/** `up` writes the first. `beeverforge login` writes the second, which wins while it is there. */
export const connectionFiles = (home: string): Record<"local" | "login", string> => ({
  local: join(home, "cli.json"),
  login: join(home, "login.json"),
});

export function saveConnection(file: string, connection: Connection): void {
  writePrivately(file, `${JSON.stringify(connection, null, 2)}\n`);
}

function readConnection(file: string): Connection {
  const remedy = "Delete it, then start the factory or run beeverforge login again.";
  try {
    return parseInput(connectionSchema, JSON.parse(readFileSync(file, "utf8")), file, remedy);
  } catch (error) {
    throw error instanceof SyntaxError ? new Refusal("invalid", `${file} is not JSON.`, remedy) : error;
  }
}

/** Where the CLI finds its installation. A stored token goes only to the address that it was stored with. */
export function findConnection(settings: Settings): Connection {
  const { BEEVERFORGE_URL: url, BEEVERFORGE_TOKEN: token, home } = settings;
  if (url && token) return { url, token };
  const { login, local } = connectionFiles(home);
  const stored = [login, local].filter(existsSync).map(readConnection);
  const found = stored.find((it) => !url || it.url === url);
  if (found) return { url: found.url, token: token ?? found.token };
  // Inside compose, the address and the secrets folder are given together.
  if (url && settings.BEEVERFORGE_SECRETS_DIR)
    return { url, token: readSecret(settings.secretsDir, "factory/admin-token") };
  throw url
    ? new Refusal(
        "unauthenticated",
        `There is no token for ${url}.`,
        `Set BEEVERFORGE_TOKEN, or run: beeverforge login ${url}`,
      )
    : new Refusal(
        "not_found",
        `No factory has been started in ${home}.`,
        "Start one with npm start or beeverforge up, or use another with beeverforge login URL.",
      );
}
