import { processBoxesOff } from "../core/policy/boxes/process-boxes.ts";
import type { BoxKind } from "./kind.ts";

/** Refuses new process boxes. Existing ones can still be followed, collected and removed. */
export function switchedOff(processes: BoxKind): BoxKind {
  const { message, remedy } = processBoxesOff();
  return {
    ...processes,
    hasBase: (spec) => Promise.reject(processBoxesOff(spec.project)),
    prepare: ({ spec }) => Promise.reject(processBoxesOff(spec.project)),
    launch: ({ spec }) => Promise.reject(processBoxesOff(spec.project)),
    check: async () => [{ name: "process boxes", status: "failed", message, remedy }],
  };
}
