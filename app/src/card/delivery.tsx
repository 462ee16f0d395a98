import type { ReactNode } from "react";
import { short } from "../../../core/contracts/card.ts";
import type { Delivery as CardDelivery } from "../../../core/contracts/releases/production.ts";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { pullWords } from "../../../core/formats/pulls/names.ts";
import { inert } from "../../../core/formats/text.ts";
import { DeliveryBadge } from "../releases/delivery-badge.tsx";
import { ReceiptButton } from "../releases/receipt-button.tsx";
import { OutsideLink, TextLink } from "../ui/link.tsx";
import { cardPath } from "../ui/routes.ts";
import { Section } from "../ui/text.tsx";

function Row({ term, children }: { term: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex items-baseline gap-3">
      <dt className="w-24 shrink-0 text-muted">{term}</dt>
      <dd className="min-w-0">{children}</dd>
    </div>
  );
}

function Revert({
  project,
  revert,
}: {
  project: string;
  revert: NonNullable<CardDelivery["revert"]>;
}): ReactNode {
  const { card, commit } = revert;
  return (
    <Row term="Revert">
      {card === null ? (
        <code className="text-xs">{short(commit ?? "")}</code>
      ) : (
        <TextLink href={cardPath(project, card)}>Card #{card}</TextLink>
      )}
      {commit ? "" : ", not merged yet"}
    </Row>
  );
}

/** How far the change has come, and where it is now. */
export function Delivery({ card: { project, id, job, delivery } }: { card: CardDetail }): ReactNode {
  if (!job?.pullRequest && !job?.merged) return null;
  const { pullRequest, merged, baseBranch, environments, release } = job;
  const tag = (release ?? delivery?.release)?.tag;
  return (
    <Section id="delivery" title="Delivery">
      <dl className="box space-y-2 px-4 py-3">
        {pullRequest && (
          <Row term={pullWords(pullRequest).term}>
            <OutsideLink url={pullRequest.url}>{pullWords(pullRequest).mark}</OutsideLink>,{" "}
            {merged ? `merged into ${baseBranch}` : "not merged"}
          </Row>
        )}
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
        {delivery && (
          <Row term="Now">
            <DeliveryBadge state={delivery.state} />
          </Row>
        )}
        {delivery?.revert && <Revert project={project} revert={delivery.revert} />}
        {merged && (
          <Row term="Receipts">
            <div className="flex flex-wrap gap-2">
              <ReceiptButton project={project} of={{ card: id, job: job.id }}>
                Merge
              </ReceiptButton>
              {tag && (
                <ReceiptButton project={project} of={{ release: tag }}>
                  {inert(tag)}
                </ReceiptButton>
              )}
            </div>
          </Row>
        )}
      </dl>
    </Section>
  );
}
