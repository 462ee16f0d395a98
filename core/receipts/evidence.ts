import type { JournalEntry } from "../contracts/jobs/fact.ts";
import { AHEAD } from "../contracts/jobs/queue.ts";
import type { Finding } from "../contracts/jobs/verdicts.ts";
import type { GateRecord, MergeRecord, ReviewRecord } from "../contracts/receipts.ts";
import { gatesFor } from "../policy/gates/floor.ts";
import { before, pinIn, type Step, stepsOf } from "./journal.ts";

/** A gate that a stop or a takeover ended has found nothing. */
const wasCutShort = (journal: JournalEntry[], { key, seq }: Step<"gate">): boolean =>
  journal.some((it) => it.seq > key && it.seq < seq && ["taken", "stopped"].includes(it.fact.type));

/** The gates that ran ahead of the job's turn, if that was on the very content which this inspection found. */
function gatesAhead(journal: JournalEntry[], inspection: Step<"inspect">): Step<"gate">[] {
  const earlier = before(journal, inspection.seq);
  const { seq = 0, result } = stepsOf(earlier, "combine").at(-1) ?? {};
  if (result?.end !== "combined" || result.fingerprint !== inspection.result.fingerprint) return [];
  return stepsOf(earlier, "gate").filter((it) => it.seq > seq && it.name.endsWith(AHEAD));
}

/** Every gate that was due on the last commit that these facts inspect. No gate's fact names its commit, but it follows from their order. */
export function gatesIn(journal: JournalEntry[], afterMerge: boolean): GateRecord[] {
  const inspection = stepsOf(journal, "inspect").at(-1);
  if (!inspection) return [];
  const { commit, components } = inspection.result;
  const own = stepsOf(journal, "gate").filter(
    (it) => it.seq > inspection.seq && !it.name.endsWith(AHEAD) && !wasCutShort(journal, it),
  );
  const ahead = own.some(({ name }) => name.startsWith("gate: ")) ? [] : gatesAhead(journal, inspection);
  const { manifest } = pinIn(before(journal, inspection.seq)).pin;
  return gatesFor(manifest, components).map(({ name, blocking }) => {
    let result: GateRecord["result"] = "not_run";
    const seen = new Set<boolean>();
    const early = ahead.filter((step) => step.name === `gate: ${name}${AHEAD}`);
    for (const step of [...early, ...own]) {
      const again = step.name === `gate again: ${name}`;
      if (!("status" in step.result) || !(again || step.name === `gate: ${name}` || early.includes(step)))
        continue;
      const found = step.result.end === "ran" ? step.result.status : "setup_failed";
      if (step.result.end === "ran") seen.add(found === "passed");
      // A second try only asks whether a red gate is flaky. It takes no pass back.
      if (!again || result !== "passed") result = found;
    }
    return {
      name,
      commit,
      blocking,
      result,
      flaky: seen.size > 1,
      afterMerge,
      ...(early.length > 0 && { ahead: true as const }),
    };
  });
}

/** What the preview did on the last commit that these facts inspect. */
export function previewIn(journal: JournalEntry[]): MergeRecord["preview"] {
  const inspection = stepsOf(journal, "inspect").at(-1);
  if (!inspection || !pinIn(before(journal, inspection.seq)).pin.manifest.preview) return null;
  const findings = stepsOf(journal, "preview")
    .flatMap(({ seq, result }) => (seq > inspection.seq && result.end === "judged" ? result.findings : []))
    .at(-1);
  const result = !findings ? "not_run" : findings.problem ? "failed" : "started";
  return { commit: inspection.result.commit, result };
}

/** The last review that ran to its end, with the commit that it read. One of an earlier ticket does not count. */
export function reviewIn(journal: JournalEntry[]): ReviewRecord | null {
  const step = stepsOf(journal, "pass").findLast(
    ({ name, result }) => name === "review" && ["finished", "unfinished"].includes(result.end),
  );
  if (!step) return null;
  const earlier = before(journal, step.key);
  const commit = stepsOf(earlier, "inspect").at(-1)?.result.commit;
  if (!commit || pinIn(earlier).ticketHash !== pinIn(journal).ticketHash) return null;
  const {
    verdict = null,
    criteria = [],
    findings = [],
  } = (step.result.end === "finished" && step.result.review) || {};
  const passed = criteria.filter((it) => it.passed).length;
  const count = (severity: Finding["severity"]): number =>
    findings.filter((it) => it.severity === severity).length;
  return {
    commit,
    verdict,
    criteria: { passed, failed: criteria.length - passed },
    findings: { blocker: count("blocker"), major: count("major"), minor: count("minor") },
  };
}

/** The forge as the job last read it. `waiver` is whoever said to merge despite its checks. */
export function forgeIn(
  journal: JournalEntry[],
  waiver: string | null,
): Pick<MergeRecord, "checks" | "approvedOnForge"> {
  const forge = stepsOf(journal, "sync")
    .flatMap(({ result }) => (result.end === "synced" ? result.forge : []))
    .at(-1);
  if (!forge) return { checks: null, approvedOnForge: [] };
  const { state, reported, red = [], running = [], missing = [] } = forge.checks;
  return {
    approvedOnForge: forge.approvedBy ?? [],
    checks: {
      commit: forge.head,
      state,
      reported: reported?.length ?? null,
      unmet: [...red.map(({ name }) => name), ...running, ...missing],
      waivedBy: state === "passed" ? null : waiver,
    },
  };
}
