import { evidenceOf } from "../../policy/merging/conditions.ts";
import { checkTrouble } from "../gate-runs.ts";
import { boxId, type Stage } from "../stage.ts";

/**
 * Starts the preview on the base and on the head, and compares their pages. What it finds is part of the head's
 * validation, and so counts for exactly as long as the gates do. It never blocks a job, only an automatic merge.
 */
export const preview: Stage = {
  decide(job) {
    const declared = job.pin.manifest.preview;
    if (!declared) return { go: "on" };
    const { validation, preview: begun } = evidenceOf(job);
    if (!validation) return { go: "validate" };
    const { head: commit, base, seq: round, updatedAt: clock } = job;
    validation.preview = begun ?? { commit, base, round, clock, before: null, findings: null };
    const { before, findings, ...at } = validation.preview;
    if (findings) return { go: "on" };
    const of = before === null && declared.pages.length > 0 ? "base" : "head";
    const box = boxId(job, `${at.round}-preview-${of}`);
    return { do: { kind: "preview", name: `preview: ${of}`, box, of, clock: at.clock, before } };
  },
  results: {
    preview(job, result) {
      const { validation, preview: round } = evidenceOf(job);
      if (!validation || !round) return;
      if (result.end === "shown") round.before = result.file;
      else if (result.end === "judged") round.findings = result.findings;
      else {
        delete validation.preview;
        return checkTrouble(job, result);
      }
    },
  },
};
