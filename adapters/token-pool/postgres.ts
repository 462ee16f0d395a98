import { inFamily } from "../../core/policy/spending/key-families.ts";
import type { TokenPool } from "../../core/ports/token-pool.ts";
import { takeLongestRested } from "../../db/projects/credentials.ts";
import type { Providers } from "../registry.ts";

/** The credentials of the vault. */
export const postgresTokenPool: Providers["token_pool"] = ({ db, vault }) => {
  const keys: TokenPool["keys"] = async (families) => {
    const stored = (await vault.all()).sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
    const members = new Set(
      families.flatMap((family) => stored.filter(({ name }) => inFamily(name, family))),
    );
    return [...members].map(({ name, value, pausedUntil }) => ({
      name,
      value,
      pausedUntil: pausedUntil && pausedUntil > new Date() ? pausedUntil.getTime() : null,
    }));
  };
  return {
    keys,
    async take(families) {
      const free = (await keys(families)).filter(({ pausedUntil }) => pausedUntil === null);
      for (const family of families) {
        const members = free.filter(({ name }) => inFamily(name, family));
        const taken =
          members.length > 0 &&
          (await takeLongestRested(
            db,
            members.map(({ name }) => name),
          ));
        const key = members.find(({ name }) => name === taken);
        if (key) return { name: key.name, value: key.value };
      }
      return null;
    },
    pause: (name, until) => vault.pause(name, new Date(until)),
  };
};
