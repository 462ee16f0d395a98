import type { ReactNode } from "react";
import type { Finding } from "../../../core/contracts/jobs/verdicts.ts";
import { spelledOut } from "../../../core/formats/text.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Prose } from "../ui/text.tsx";
import type { DiffFile, Row } from "./files.ts";

const tones: Record<Finding["severity"], Tone> = { blocker: "bad", major: "warn", minor: "plain" };

export const isAt = ({ file, line }: Finding, { name }: DiffFile, { after }: Row): boolean =>
  line === after && spelledOut(file) === name;

/** What the reviewer found. `placed` says that the list stands at their line. */
export function Findings({ findings, placed }: { findings: Finding[]; placed?: boolean }): ReactNode {
  if (findings.length === 0) return null;
  return (
    <ul
      aria-label="The review's findings"
      className={placed ? "divide-y border-y bg-sunken font-sans text-sm" : "box divide-y"}
    >
      {findings.map(({ file, line, severity, text }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: findings can repeat, and rows have no state
        <li key={index} className="space-y-1 px-4 py-2">
          <p className="flex flex-wrap items-center gap-2 text-muted text-xs">
            <Badge tone={tones[severity]}>{severity}</Badge>
            Found by the review
            {!placed && file && (
              <code className="text-ink">
                {spelledOut(file)}
                {line && `:${line}`}
              </code>
            )}
          </p>
          <Prose>{text}</Prose>
        </li>
      ))}
    </ul>
  );
}
