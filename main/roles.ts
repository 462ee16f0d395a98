import { routine } from "../functions/routine.ts";
import type { Services } from "../functions/services.ts";
import { announceDeliveries } from "../roles/product/progress.ts";
import { attendStops } from "../roles/tech-lead/rules.ts";
import { createRunner } from "./exchanges.ts";

const POLL_MS = 2000;

/** Runs the tech-lead and the product role in the worker. Gives the function that stops them. */
export function startRoles(services: Services): () => Promise<void> {
  const { db, publicUrl, changes, warn } = services;
  const runner = createRunner(services);
  const every = (name: string, work: () => Promise<void>) =>
    routine(POLL_MS, work, (error) => warn(name, error));
  const passes = every("Starting the roles' passes", runner.scan);
  const routines = [
    passes,
    every("Attending stopped jobs", () => attendStops(db)),
    every("Announcing deliveries", () => announceDeliveries(db, publicUrl)),
  ];
  const unsubscribe = changes.subscribe(({ topic }) => topic === "roles" && passes.poke());
  return async () => {
    unsubscribe();
    await Promise.all(routines.map(({ close }) => close()));
    await runner.close();
  };
}
