import { type ReactNode, useDeferredValue, useMemo } from "react";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import { baseBranchNote } from "../../../core/formats/tickets/base-branch.ts";
import type { Home } from "../../../core/formats/tickets/issue-links.ts";
import { parseTicket, type Ticket } from "../../../core/formats/tickets/ticket.ts";
import { asRefusal } from "../api/call.ts";
import { useProject } from "../shell/installation.tsx";
import { Refused } from "../ui/states.tsx";
import { Bullets } from "../ui/text.tsx";

function read(body: string, home: Home): Ticket | Refusal {
  try {
    return parseTicket(body, undefined, home);
  } catch (error) {
    return asRefusal(error);
  }
}

/** Shows what the factory will find in a ticket, using the factory's own parser. */
export function Findings({ project, body }: { project: string; body: string }): ReactNode {
  const issueLink = useProject(project)?.issueLink ?? null;
  const settled = useDeferredValue(body);
  const found = useMemo(() => read(settled, { project, issueLink }), [settled, project, issueLink]);
  if (found instanceof Error) return <Refused refusal={found} />;
  const { criteria, dependsOn, dependsOnIssues, remarks } = found;
  const base = baseBranchNote(settled);
  return (
    <section
      aria-label="Criteria found"
      className="max-h-44 space-y-1 overflow-auto rounded-md bg-sunken px-3 py-2"
    >
      {criteria.length > 0 ? (
        <>
          <p className="font-medium">The review will check:</p>
          <Bullets items={criteria} />
        </>
      ) : (
        <p className="text-muted">
          No criteria yet. List them under “Acceptance criteria”, or the agent will propose its own.
        </p>
      )}
      {base && <p>{base}</p>}
      {dependsOn.length > 0 && <p>It starts after {dependsOn.map((id) => `#${id}`).join(", ")}.</p>}
      {dependsOnIssues.length > 0 && (
        <p>If the tracker has {dependsOnIssues.join(", ")}, it waits for that.</p>
      )}
      {remarks.map((remark) => (
        <p key={remark} className="text-warn">
          {remark}
        </p>
      ))}
    </section>
  );
}
