// Compose's first step. It makes the secrets that are missing, and ends.

import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { explain } from "../../core/contracts/refusal.ts";
import { generateSecrets } from "../secrets.ts";
import { readSettings } from "../settings.ts";

try {
  const { secretsDir } = readSettings();
  generateSecrets(secretsDir);
  // Each folder is a volume, and its readers run as different users. The mounts decide who sees which.
  for (const entry of readdirSync(secretsDir, { recursive: true, withFileTypes: true }))
    chmodSync(join(entry.parentPath, entry.name), entry.isDirectory() ? 0o755 : 0o444);
} catch (error) {
  console.error(`The secrets could not be made: ${explain(error)}`);
  process.exit(1);
}
