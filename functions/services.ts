import type { Mirrors } from "../adapters/git/mirrors.ts";
import type { PortsOf, ProjectPorts } from "../adapters/project-ports.ts";
import type { Registry } from "../adapters/registry.ts";
import type { PreviewSettings } from "../core/contracts/previews.ts";
import type { Check } from "../core/contracts/projects/check.ts";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import { addressSecrets } from "../core/formats/address-secrets.ts";
import { redact } from "../core/policy/secrets/secrets.ts";
import type { Box } from "../core/ports/box.ts";
import type { Channel, Notifier } from "../core/ports/channel.ts";
import type { MetricsSink } from "../core/ports/metrics-sink.ts";
import type { SessionStore } from "../core/ports/session-store.ts";
import type { TokenPool } from "../core/ports/token-pool.ts";
import { type Database, isOutage } from "../db/connect.ts";
import type { Vault } from "../db/projects/credentials.ts";
import { listProjects, readProject } from "../db/projects/projects.ts";

/** What the worker is wired with. */
export interface WorkerServices extends Pick<Database, "db" | "locks" | "changes"> {
  vault: Vault;
  tokenPool: TokenPool;
  sessionStore: SessionStore;
  metricsSink: MetricsSink;
  registry: Registry;
  portsOf: PortsOf;
  mirrors: Mirrors;
  /** All that may hold boxes: the sandboxes, and add-ons' kinds and runners. */
  boxes: Pick<Box, "list" | "remove" | "keepOnly">[];
  addonChecks(): Promise<Check[]>;
  sandboxChecks(): Promise<Check[]>;
  /** Hands out slots and turns now. */
  schedule(): Promise<void>;
  /** Left out, logs are kept for good. */
  keepLogsDays?: number;
  keepArtifactsDays: number;
  channels: Channel[];
  notifiers: Notifier[];
  sealPublicKey: string;
  /** The panel's address, for links on issues. */
  publicUrl: string;
  previews: Pick<PreviewSettings, "url" | "idleMs">;
  /** How often trackers and forges are read. */
  pollMs: number;
  /** For the operator. People hear of trouble on the card. */
  warn(what: string, error: unknown): void;
  /** For the structured log alone. Give it ids, and nobody's text. */
  note(what: string, fields: Record<string, unknown>): void;
}

/** The worker's services, with the providers of one project. */
export type ProjectServices = WorkerServices & ProjectPorts;

export const forProject = async (services: WorkerServices, name: string): Promise<ProjectServices> => ({
  ...services,
  ...services.portsOf(await readProject(services.db, name)),
});

/** The values to keep out of everything that is stored or shown. For a job, they include all that its boxes have had. */
export async function knownSecrets({
  db,
  vault,
  job,
}: Pick<WorkerServices, "db" | "vault"> & { job?: { id: string } }): Promise<string[]> {
  const [secrets, projects] = await Promise.all([vault.secrets(job?.id), listProjects(db)]);
  return [...secrets, ...addressSecrets(projects)];
}

/** An error in words that may be stored and shown. */
export const problemText = async (
  services: Parameters<typeof knownSecrets>[0],
  error: unknown,
): Promise<string> => redact(explain(error), await knownSecrets(services));

/** Whether trying again unchanged may work. */
export const isTransient = (error: unknown): boolean =>
  error instanceof Refusal ? error.code === "unavailable" : isOutage(error);
