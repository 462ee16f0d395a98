import type { Project } from "../core/contracts/projects/project.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import type { Box } from "../core/ports/box.ts";
import type { BoxRunner } from "../core/ports/box-runner.ts";
import type { Channel, Notifier } from "../core/ports/channel.ts";
import type { Ci } from "../core/ports/ci.ts";
import type { Forge } from "../core/ports/forge.ts";
import type { Harness, HarnessSettings } from "../core/ports/harness.ts";
import type { MetricsSink } from "../core/ports/metrics-sink.ts";
import type { Place, Profile } from "../core/ports/profile.ts";
import type { SessionStore } from "../core/ports/session-store.ts";
import type { TokenPool } from "../core/ports/token-pool.ts";
import type { IssueBoard, Tracker } from "../core/ports/tracker.ts";
import type { Db } from "../db/connect.ts";
import type { Vault } from "../db/projects/credentials.ts";
import type { Mirror } from "./git/mirror.ts";

export interface Installation {
  db: Db;
}

export type Places = Partial<Record<"forge" | "tracker", Place>>;

export interface ProjectContext extends Installation {
  project: Project;
  mirror: Mirror;
  /** What the profiles of its forge and its tracker read from its settings. */
  places: Places;
  vault: Vault;
  /** How often trackers and forges are read. */
  pollMs: number;
  /** How long a server may stay silent, where that is less than usual. */
  patienceMs?: number;
}

/** For each port, what makes one of its providers. */
export interface Providers {
  /** Only a tracker that keeps the cards themselves gives a `Tracker`. */
  tracker: (context: ProjectContext) => IssueBoard | Omit<Tracker, "board">;
  forge: (context: ProjectContext) => Forge;
  ci: (context: ProjectContext) => Ci;
  harness: (settings: HarnessSettings) => Harness;
  box: (sandbox: { url: string; token: string }) => Box;
  box_runner: (installation: Installation) => BoxRunner;
  /** These two give null while they lack their settings. */
  channel: (installation: Installation) => Channel | null;
  notifier: (installation: Installation) => Notifier | null;
  token_pool: (installation: Installation & { vault: Vault }) => TokenPool;
  session_store: (installation: Installation) => SessionStore;
  metrics_sink: (installation: Installation) => MetricsSink;
}
export type Port = keyof Providers;

/**
 * Picks providers by kind.
 *
 * @example
 * registry.register("tracker", "local", localTracker);
 * const tracker = registry.pick("tracker", project.tracker)(context);
 */
export class Registry {
  readonly #providers: { [P in Port]: Map<string, Providers[P]> } = {
    tracker: new Map(),
    forge: new Map(),
    ci: new Map(),
    harness: new Map(),
    box: new Map(),
    box_runner: new Map(),
    channel: new Map(),
    notifier: new Map(),
    token_pool: new Map(),
    session_store: new Map(),
    metrics_sink: new Map(),
  };

  readonly profiles = new Map<string, Profile>();

  /** Adds all that one provider's folder has. */
  use(provider: (registry: Registry) => void): this {
    provider(this);
    return this;
  }

  describe(kind: string, profile: Profile): this {
    this.profiles.set(kind, profile);
    return this;
  }

  register<P extends Port>(port: P, kind: string, provider: Providers[P]): this {
    if (this.#providers[port].has(kind)) {
      throw new Refusal("conflict", `Two providers of ${port} are called ${kind}.`, "Remove or rename one.");
    }
    this.#providers[port].set(kind, provider);
    return this;
  }

  /** `setting` is the field that named the kind, which a refusal marks. */
  pick<P extends Port>(port: P, kind: string, setting?: string): Providers[P] {
    const provider = this.#providers[port].get(kind);
    if (provider) return provider;
    const known = this.kinds()[port]?.join(", ");
    const refusal = new Refusal(
      "invalid",
      `There is no ${port.replace("_", " ")} of kind ${kind}.`,
      known
        ? `Use one of: ${known}.`
        : "Such a kind comes from an add-on. List that in BEEVERFORGE_ADDONS, and see: beeverforge doctor",
    );
    throw setting ? refusal.at(setting) : refusal;
  }

  all<P extends Port>(port: P): Providers[P][] {
    return [...this.#providers[port].values()];
  }

  kinds(): Record<string, string[]> {
    return Object.fromEntries(
      Object.entries(this.#providers).map(([port, kinds]) => [port, [...kinds.keys()]]),
    );
  }
}
