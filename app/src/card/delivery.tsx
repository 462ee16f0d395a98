import type { ReactNode } from "react";
import { short } from "../../../core/contracts/card.ts";
import type { JobDetail } from "../../../core/contracts/views.ts";
import { inert } from "../../../core/formats/text.ts";
import { OutsideLink } from "../ui/link.tsx";
import { Section } from "../ui/text.tsx";

function Row({ term, children }: { term: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex gap-3">
      <dt className="w-24 shrink-0 text-muted">{term}</dt>
      <dd className="min-w-0">{children}</dd>
    </div>
  );
}

/** How far the change has come. */
export function Delivery({ job }: { job: JobDetail }): ReactNode {
  const { pullRequest, merged, baseBranch, environments, release } = job;
  if (!pullRequest) return null;
  return (
    <Section id="delivery" title="Delivery">
      <dl className="box space-y-2 px-4 py-3">
        <Row term="Pull request">
          <OutsideLink url={pullRequest.url}>#{pullRequest.number}</OutsideLink>,{" "}
          {merged ? `merged into ${baseBranch}` : "not merged"}
        </Row>
        {environments.map(({ name, confirmed, url }) => (
          <Row key={name} term={confirmed ? "Reached" : "Healthy"}>
            <OutsideLink url={url}>{inert(name)}</OutsideLink>
            {!confirmed && <span className="text-warn">, but its version is unconfirmed</span>}
          </Row>
        ))}
        {release && (
          <Row term="Release">
            {release.tag} at <code className="text-xs">{short(release.commit)}</code>
          </Row>
        )}
      </dl>
    </Section>
  );
}
