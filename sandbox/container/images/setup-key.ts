import { createHash } from "node:crypto";
import type { BoxSpec } from "../../../core/contracts/boxes/box.ts";
import { cacheKeyOf } from "../../../core/policy/boxes/cache-key.ts";
import { setupFiles } from "../../../core/policy/gates/setup-files.ts";
import type { CommitCache } from "../../git/cache.ts";

/** Raise this when bases are made in another way, so that no earlier one is reused. */
const BASE_FORMAT = 3;

/** Two commits with the same key can use the same prepared base. */
export async function setupKey(
  cache: CommitCache,
  spec: BoxSpec,
  imageId: string,
  commit: string,
  credentialNames: string[],
): Promise<string> {
  const hash = createHash("sha256").update(
    JSON.stringify([BASE_FORMAT, cacheKeyOf(spec), imageId, spec.setup]),
  );
  // A base from before the repository's first tag, submodule or Git LFS file was set up without them.
  if (spec.baseSupplement) hash.update("supplement\0");
  if (spec.setup.length > 0) {
    for (const variable of Object.entries(spec.env ?? {}).sort()) hash.update(JSON.stringify(variable));
    for (const name of credentialNames.toSorted()) hash.update(`credential ${name}\0`);
    for (const { path, id } of setupFiles(spec.setup, await cache.files(cacheKeyOf(spec), commit)))
      hash.update(`${path}\0${id}\0`);
  }
  return hash.digest("hex").slice(0, 32);
}
