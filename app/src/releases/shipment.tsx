import type { ReactNode } from "react";
import { short } from "../../../core/contracts/card.ts";
import type { Survey } from "../../../core/contracts/releases/environments.ts";
import { inert } from "../../../core/formats/text.ts";
import { counted } from "../card/counted.ts";

const OPEN_UP_TO = 8;

/** Lists every commit that approving this card would release, including those that no card made. */
export function Shipment({ survey, card }: { survey: Survey | undefined; card: number }): ReactNode {
  const shipment = survey?.shipments.find((it) => it.card === card);
  if (!shipment) return null;
  const { commits, total } = shipment;
  const since = survey?.latestRelease ? `since ${inert(survey.latestRelease.tag)}` : "as the first release";
  return (
    <details open={total <= OPEN_UP_TO} className="rounded-md border bg-sunken px-3 py-2">
      <summary className="font-medium">
        It would ship {counted(total, "commit")} {since}
      </summary>
      <ul className="mt-1.5 space-y-1">
        {commits.map(({ commit, subject }) => (
          <li key={commit} className="flex items-baseline gap-2">
            <code className="shrink-0 text-muted text-xs">{short(commit)}</code>
            {inert(subject)}
          </li>
        ))}
        {total > commits.length && <li className="text-muted">and {total - commits.length} earlier ones</li>}
      </ul>
    </details>
  );
}
