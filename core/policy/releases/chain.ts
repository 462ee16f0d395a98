import type { Manifest } from "../../contracts/projects/manifest.ts";

export interface Chain {
  /** The environments before production, in the order in which they are observed. */
  before: string[];
  /** The environment that is reached only through an approved tag. */
  production: string | null;
}

export function chainOf({ promote, environments }: Pick<Manifest, "promote" | "environments">): Chain {
  if (promote) return { before: promote.slice(0, -1), production: promote.at(-1) ?? null };
  // A project that declares staging alone has not asked for releases.
  return {
    before: Object.hasOwn(environments, "staging") ? ["staging"] : [],
    production: Object.hasOwn(environments, "prod") ? "prod" : null,
  };
}
