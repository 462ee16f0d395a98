import type { Providers, Registry } from "../../adapters/registry.ts";
import type { Check } from "../../core/contracts/projects/check.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Addons } from "./load.ts";

// An add-on's fault costs what it provides, and nothing else.

type StorePort = "token_pool" | "session_store" | "metrics_sink";

interface Stores {
  open<P extends StorePort>(port: P, kind: string): ReturnType<Providers[P]>;
  problems: Check[];
}

/** Where an add-on's store cannot be had, each use of it is refused. No other store quietly takes its place. */
export function storesOf(
  registry: Registry,
  addons: Addons,
  installation: Parameters<Providers["token_pool"]>[0],
): Stores {
  const problems: Check[] = [];
  return {
    problems,
    open<P extends StorePort>(port: P, kind: string) {
      try {
        return registry.pick(port, kind)(installation) as ReturnType<Providers[P]>;
      } catch (error) {
        if (!addons.broken && !addons.kindsOf(port).includes(kind)) throw error;
        const message = `The ${port} ${kind} cannot be used: ${addons.describe(error).split("\n")[0]}`;
        const remedy = `Put its add-on right or change BEEVERFORGE_${port.toUpperCase()}, and start the factory again.`;
        problems.push({ name: port, status: "failed", message, remedy });
        const refuse = (): Promise<never> => Promise.reject(new Refusal("conflict", message, remedy));
        return new Proxy({}, { get: () => refuse }) as ReturnType<Providers[P]>;
      }
    },
  };
}
