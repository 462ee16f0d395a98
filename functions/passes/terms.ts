import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { OpenEffect } from "../../core/contracts/jobs/job.ts";
import type { Role } from "../../core/ports/harness.ts";
import type { Owner } from "../../db/passes/passes.ts";
import type { Services } from "../services.ts";

// What keys, metering and the judging of a pass's end go by. A job's passes and a role's both have this much.

export interface PassContext extends Services, ProjectPorts {
  job: Owner;
  open: Pick<OpenEffect, "key" | "startedAt">;
}

export interface PassOrder {
  box: string;
  task: { role: Role };
  maxCostUsd: number | null;
}
