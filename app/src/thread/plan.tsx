import type { ReactNode } from "react";
import type { Ticket } from "../../../core/contracts/card.ts";
import { inert } from "../../../core/formats/text.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Bullets } from "../ui/text.tsx";

interface Props {
  plan: string;
  criteria: string[];
  split: Ticket[];
}

export function Plan({ plan, criteria, split }: Props): ReactNode {
  return (
    <div className="space-y-2">
      {plan && <Markdown>{plan}</Markdown>}
      {criteria.length > 0 && (
        <>
          <p className="font-medium">Criteria</p>
          <Bullets items={criteria} />
        </>
      )}
      {split.length > 0 && (
        <>
          <p className="font-medium">A split into {split.length} cards</p>
          <ol className="list-decimal space-y-2 pl-5 marker:text-muted">
            {split.map(({ title, body }, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: titles can repeat, and rows have no state
              <li key={index}>
                <p className="font-medium">{inert(title)}</p>
                <Markdown>{body}</Markdown>
              </li>
            ))}
          </ol>
        </>
      )}
    </div>
  );
}
