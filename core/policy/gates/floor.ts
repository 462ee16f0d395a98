import type { PlannedGate } from "../../contracts/jobs/evidence.ts";
import { type Gate, type Manifest, manifestPath } from "../../contracts/projects/manifest.ts";

/** A manifest meets the floor if it has a `test` gate, either at its top level or in every component. */
export function meetsFloor(manifest: Manifest): boolean {
  const components = Object.values(manifest.components);
  const tested = ({ validate }: { validate: Record<string, Gate> }): boolean =>
    Object.hasOwn(validate, "test");
  return tested(manifest) || (components.length > 0 && components.every(tested));
}

export const floorProblem = (project: string): string =>
  `${project} has no test gate, so nothing could show that a change works.`;

export const floorRemedy = (baseBranch: string, then = ""): string =>
  `Add this to ${manifestPath} on ${baseBranch}${then}:\n\n  validate:\n    test: npm test`;

function plan(
  gates: Record<string, Gate>,
  component: string | null,
): (PlannedGate & { component: string | null; parallel: boolean })[] {
  return Object.entries(gates).map(([name, gate]) => ({
    component,
    parallel: gate.parallel ?? false,
    name: component === null ? name : `${component}/${name}`,
    command: gate.command,
    blocking: name === "test" || !gate.advisory,
    floor: name === "test",
    timeoutMs: Math.ceil(gate.timeout_minutes * 60_000),
    ...(gate.report && { report: gate.report }),
    ...(gate.artifacts && { artifacts: gate.artifacts }),
  }));
}

/** The project's gates, then those of each touched component, in the manifest's order. */
export function gatesFor(manifest: Manifest, touched: string[]): PlannedGate[] {
  const ofComponents = Object.entries(manifest.components).flatMap(([name, { validate }]) =>
    plan(validate, name),
  );
  // Names are made unique, since results are found by name and a project's gate may share a component's name.
  const taken = new Set<string>();
  return [...plan(manifest.validate, null), ...ofComponents].flatMap(
    ({ component, parallel, ...gate }, index) => {
      let { name } = gate;
      for (let copy = 2; taken.has(name); copy++) name = `${gate.name} (${copy})`;
      taken.add(name);
      return component === null || touched.includes(component)
        ? { ...gate, name, ...(parallel && { ownBox: index + 1 }) }
        : [];
    },
  );
}
