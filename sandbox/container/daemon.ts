import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { z } from "zod";
import type { Check } from "../../core/contracts/projects/check.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { readRecord, writeRecord } from "../files.ts";
import { findEndpoint } from "./endpoint.ts";

const installationLabel = "beeverforge.installation";
const answerMs = 15_000;

const engineSchema = z.object({
  NCPU: z.number(),
  /** False where the kernel lacks that controller or has not handed it to Docker, as without root or on some NAS. */
  CpuCfsQuota: z.boolean().default(true),
  MemoryLimit: z.boolean().default(true),
  PidsLimit: z.boolean().default(true),
  Architecture: z.string(),
  OperatingSystem: z.string(),
  SecurityOptions: z.array(z.string()).nullish(),
});

/** A Docker daemon, as one installation sees it. Others may share it. */
export class Daemon {
  /** Starts the name of every container, image and volume that this installation makes. */
  readonly prefix: string;
  readonly labels: Record<string, string>;

  constructor(
    readonly docker: Docker,
    readonly description: string,
    readonly engine: z.infer<typeof engineSchema>,
    installation: string,
    /** Aborted when the sandbox closes. */
    readonly closing: AbortSignal,
  ) {
    this.prefix = `beeverforge-${installation}`;
    this.labels = { [installationLabel]: installation };
  }

  /** Builds a Docker filter for this installation's objects that also have these labels. */
  filter(labels: Record<string, string> = {}): { label: string[] } {
    return {
      label: Object.entries({ ...this.labels, ...labels }).map(([name, value]) => `${name}=${value}`),
    };
  }

  /** Whether the labels are those of something that this installation made. */
  owns(labels: Record<string, string> | null): boolean {
    return labels?.[installationLabel] === this.labels[installationLabel];
  }
}

/** Connects on first use, so that a sandbox with no Docker still serves process boxes. */
export class DaemonLink {
  private connection: Promise<Daemon> | null = null;

  constructor(
    private readonly stateDir: string,
    private readonly closing: AbortSignal,
    /** Runs once, before anything else uses the daemon. */
    private readonly onConnect: (daemon: Daemon) => Promise<void>,
  ) {}

  get(): Promise<Daemon> {
    this.connection ??= this.connect().catch((error: unknown) => {
      this.connection = null;
      throw error;
    });
    return this.connection;
  }

  /** Like `get`, but makes sure that the daemon answers now. */
  async reach(): Promise<Daemon> {
    const daemon = await this.get();
    await inTime(daemon.docker.ping()).catch((error: unknown) => {
      throw noDocker(daemon.description, error);
    });
    return daemon;
  }

  private async connect(): Promise<Daemon> {
    let description = "Docker";
    try {
      const { address, options } = findEndpoint(process.env);
      description = `Docker at ${address}`;
      const docker = new (await import("dockerode")).default(options);
      const engine = engineSchema.parse(await inTime(docker.info()));
      const daemon = new Daemon(docker, description, engine, this.installation(), this.closing);
      await this.onConnect(daemon);
      return daemon;
    } catch (error) {
      throw noDocker(description, error);
    }
  }

  private installation(): string {
    const file = join(this.stateDir, "installation.json");
    const known = readRecord(file, z.string());
    if (known) return known;
    const id = randomBytes(6).toString("hex");
    writeRecord(file, id);
    return id;
  }
}

export function checkDaemon({ description, engine }: Daemon): Check {
  const limits = { CPU: engine.CpuCfsQuota, memory: engine.MemoryLimit, processes: engine.PidsLimit };
  const lacking = Object.entries(limits).flatMap(([name, applies]) => (applies ? [] : name));
  if (lacking.length === 0) return { name: "Docker", status: "ok", message: `${description} answers.` };
  return {
    name: "Docker",
    status: "warning",
    message: `${description} answers, but cannot limit a box's ${lacking.join(" or ")}. Boxes run without that limit.`,
    remedy:
      "Enable the cgroup controllers cpu, memory and pids. For rootless Docker, delegate them to its user.",
  };
}

export function hasStatus(error: unknown, status: number): boolean {
  return (error as { statusCode?: number } | null)?.statusCode === status;
}

/** Resolves to null if Docker answers that the object does not exist. */
export function unlessAbsent<T>(request: Promise<T>): Promise<T | null> {
  return request.catch((error: unknown) => {
    if (hasStatus(error, 404)) return null;
    throw error;
  });
}

function inTime<T>(request: Promise<T>): Promise<T> {
  const late = sleep(answerMs, null, { ref: false }).then(() => {
    throw new Error(`no answer in ${answerMs / 1000} seconds`);
  });
  return Promise.race([request, late]);
}

function noDocker(description: string, error: unknown): Refusal {
  return new Refusal(
    "unavailable",
    `${description} cannot be reached: ${explain(error)}`,
    "Start Docker, or point DOCKER_HOST at it. Without Docker, a process box works, which has no isolation: beeverforge project set PROJECT --box process",
  );
}
