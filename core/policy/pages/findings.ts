import type { PreviewFindings } from "../../contracts/jobs/evidence.ts";

const firstClause = (text: string): string => (text.split("\n")[0] ?? "").replace(/[.:]$/, "");
const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const asSentence = (text: string): string => text.replace(/^./, (letter) => letter.toUpperCase());

export const startObjection = ({ problem }: PreviewFindings): string | null =>
  problem && firstClause(problem);

export function pagesObjection({ untaken, faults }: PreviewFindings): string | null {
  if (faults.length > 0) return `a page of the preview is broken: ${faults.join("; ")}`;
  return untaken && firstClause(untaken);
}

export const isSound = (findings: PreviewFindings): boolean =>
  !startObjection(findings) && !pagesObjection(findings);

/** What the preview showed, in a few sentences. */
export function describeFindings(findings: PreviewFindings): string {
  const { pages, changed, doubtful, errors } = findings;
  const objections = [startObjection(findings), pagesObjection(findings)];
  const isWhole = isSound(findings) && doubtful.length === 0;
  return [
    ...objections,
    isWhole && pages === 0 && "the preview starts",
    isWhole && pages > 0 && changed.length === 0 && `no change shows on ${count(pages, "page")}`,
    changed.length > 0 &&
      `the change shows on ${changed.length} of ${count(pages, "page")} (${changed.join(", ")})`,
    doubtful.length > 0 &&
      `failing already, or not compared: ${count(doubtful.length, "page")} (${doubtful.join(", ")})`,
    errors > 0 && count(errors, "new console error"),
  ]
    .flatMap((clause) => (clause ? `${asSentence(clause)}.` : []))
    .join(" ");
}
