import { mkdirSync } from "node:fs";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import { generateSecrets } from "./secrets.ts";
import type { Settings } from "./settings.ts";

/** Makes the home folder if need be, and does something that writes there. */
export function inHome<T>(home: string, work: () => T): T {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    return work();
  } catch (error) {
    throw new Refusal(
      "forbidden",
      `${home} cannot be written to: ${explain(error)}`,
      "Set BEEVERFORGE_HOME to a folder of your own.",
    );
  }
}

export const prepareHome = ({ home, secretsDir }: Settings): void =>
  inHome(home, () => generateSecrets(secretsDir));
