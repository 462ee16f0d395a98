import type { ReactNode } from "react";
import { marked } from "../../../core/formats/spend.ts";
import type { OutputOf } from "../../../main/client.ts";
import { dollars } from "../ui/cost.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Remedy } from "../ui/remedy.tsx";
import { Prose } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";

export type Exchange = OutputOf<"lead.ask">;

interface Props {
  exchange: Exchange;
  /** The role's name. */
  speaker: string;
  /** What follows the role's words. */
  children?: ReactNode;
}

function Words({ exchange: { project, state, failure, text, why } }: Pick<Props, "exchange">): ReactNode {
  if (state === "open")
    return (
      <p role="status" className="text-muted motion-safe:animate-pulse">
        Reading…
      </p>
    );
  if (state === "dropped") return <p className="text-muted">The job went on before there was a diagnosis.</p>;
  if (state === "failed")
    return <Remedy quotes project={project} className="text-bad">{`It could not answer. ${failure}`}</Remedy>;
  return [text, why].map(
    (words, index) => words && <Markdown key={index ? "why" : "text"}>{words}</Markdown>,
  );
}

export function Reply({ exchange, speaker, children }: Props): ReactNode {
  const { state, costUsd, estimated, at } = exchange;
  return (
    <div className="space-y-2">
      <div className="flex items-baseline gap-3">
        <p className="mr-auto font-semibold">{speaker}</p>
        {state !== "open" && (
          <span className="text-muted text-xs">
            {costUsd === null ? "cost unknown" : marked(dollars(costUsd), estimated)}
          </span>
        )}
        <Ago at={at} />
      </div>
      <Words exchange={exchange} />
      {children}
    </div>
  );
}

/** What a person said, and what the role replied. */
export function Turn(props: Props): ReactNode {
  const { person, said } = props.exchange;
  return (
    <li className="space-y-2">
      {person && (
        <div className="ml-8 rounded-lg bg-accent-soft px-4 py-2.5">
          <p className="font-semibold">{person}</p>
          <Prose>{said}</Prose>
        </div>
      )}
      <div className="box px-4 py-3">
        <Reply {...props} />
      </div>
    </li>
  );
}
