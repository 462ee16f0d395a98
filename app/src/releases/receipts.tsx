import { type ReactNode, useState } from "react";
import { short } from "../../../core/contracts/card.ts";
import { inert } from "../../../core/formats/text.ts";
import type { Signal } from "../api/changes.ts";
import { useLive, useSteady } from "../api/use-live.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Pending } from "../ui/states.tsx";
import { Section } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";
import { ReceiptButton } from "./receipt-button.tsx";

const FIRST = 5;
const MOST = 5000;

/** The releases that the factory has made, each with its receipt. */
export function Receipts({
  project,
  matters,
}: {
  project: string;
  matters(signal: Signal): boolean;
}): ReactNode {
  const [limit, setLimit] = useState(FIRST);
  const live = useSteady(useLive("receipts", { project, limit }, matters));
  const { releases, more } = live.data ?? {};
  return (
    <Section title="Receipts">
      {!releases && <Pending live={live} />}
      {releases?.length === 0 && (
        <p className="text-muted">Each release gets a signed receipt here. That of a merge is on its card.</p>
      )}
      <ul className="box divide-y empty:hidden">
        {releases?.map(({ tag, commit, rollback, at }) => (
          <li key={tag} className="flex items-center gap-3 px-4 py-2">
            <div className="flex min-w-0 flex-1 flex-wrap items-baseline gap-x-2">
              <span className="font-medium">{inert(tag)}</span>
              <code className="text-muted text-xs">{short(commit)}</code>
              {rollback && <Badge tone="warn">Rollback</Badge>}
              <Ago at={at} />
            </div>
            <ReceiptButton project={project} of={{ release: tag }}>
              Receipt
            </ReceiptButton>
          </li>
        ))}
      </ul>
      {more && limit < MOST && <Button onClick={() => setLimit(limit * 10)}>Show earlier releases</Button>}
    </Section>
  );
}
