import { mkdirSync } from "node:fs";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import { generateSecrets } from "./secrets.ts";
import type { Settings } from "./settings.ts";

export function prepareHome({ home, secretsDir }: Settings): void {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    generateSecrets(secretsDir);
  } catch (error) {
    throw new Refusal(
      "forbidden",
      `${home} cannot be written to: ${explain(error)}`,
      "Set BEEVERFORGE_HOME to a folder of your own.",
    );
  }
}
