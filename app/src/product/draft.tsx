import type { ReactNode } from "react";
import { inert } from "../../../core/formats/text.ts";
import type { Exchange } from "../talk/turn.tsx";
import { TextLink } from "../ui/link.tsx";
import { cardPath } from "../ui/routes.ts";
import { Bullets, Prose } from "../ui/text.tsx";

/** A draft is shown as plain text, because Markdown can hide words that an agent would then read. */
export function Draft({
  draft: { requirement, cards },
}: {
  draft: NonNullable<Exchange["draft"]>;
}): ReactNode {
  return (
    <div className="space-y-3 rounded-md bg-sunken px-3 py-2">
      {requirement && (
        <div>
          <p className="font-semibold">Requirement: {inert(requirement.title)}</p>
          <Prose>{requirement.text}</Prose>
        </div>
      )}
      <ol aria-label="Drafted cards" className="space-y-2">
        {cards.map(({ title, description, criteria, after, dependsOn }, index) => {
          const needs = [...after.map((place) => `draft ${place}`), ...dependsOn.map((card) => `#${card}`)];
          const name = `Draft ${index + 1}: ${inert(title)}`;
          return (
            <li key={name} className="box space-y-1 px-3 py-2">
              <p className="font-medium">{name}</p>
              {needs.length > 0 && <p className="text-muted text-xs">After {needs.join(", ")}</p>}
              <Prose>{description}</Prose>
              <Bullets items={criteria} />
            </li>
          );
        })}
      </ol>
    </div>
  );
}

/** What the role asks, and what it found on the board already. */
export function Remarks({ exchange: { project, questions, overlaps } }: { exchange: Exchange }): ReactNode {
  return (
    <>
      {questions.length > 0 && <Bullets items={questions} />}
      {overlaps.map(({ card, why }) => (
        <p key={`${card} ${why}`} className="rounded-md bg-warn-soft px-3 py-2">
          It overlaps with <TextLink href={cardPath(project, card)}>#{card}</TextLink>: {inert(why)}
        </p>
      ))}
    </>
  );
}
