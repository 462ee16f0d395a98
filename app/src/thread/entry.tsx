import { Bot, Check, Clock3, Pencil, Quote, User } from "lucide-react";
import type { ReactNode } from "react";
import type { EntryKind, EntryView, Via } from "../../../core/contracts/thread.ts";
import { inert } from "../../../core/formats/text.ts";
import { Badge } from "../ui/badge.tsx";
import { OutsideLink } from "../ui/link.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Prose } from "../ui/text.tsx";
import { Ago, Clock } from "../ui/time.tsx";
import { AGENTS_FRAME, Caveats } from "./agents-words.tsx";
import { Plan } from "./plan.tsx";

const places: Record<Via, string> = {
  factory: "",
  answer: "",
  issue: "on the issue",
  pull: "on the pull request",
};

const answerVerbs: Partial<Record<string, string>> = {
  question: "answered the question",
  unclear: "answered the questions",
  plan: "wrote about the plan",
  taken: "handed the work back",
};

function messageVerb({ answers, requestsChanges, replaces, via }: EntryView): string {
  if (replaces) return "edited a comment";
  if (requestsChanges) return "requested changes";
  return answerVerbs[answers ?? ""] ?? (via === "answer" ? "wrote with an answer" : "wrote");
}

const verbs: Record<EntryKind, (entry: EntryView) => string> = {
  message: messageVerb,
  quote: () => "wrote",
  edit: ({ author }) => (author ? "edited the ticket" : "was edited"),
  report: ({ role }) => (role ? `reported on its ${role} pass` : "reported"),
  question: () => "asked",
  plan: ({ author }) => (author ? "edited the plan" : "proposed a plan"),
};

const isAgents = ({ kind, author }: EntryView): boolean =>
  kind === "report" || kind === "question" || (kind === "plan" && author === null);

const nameOf = (entry: EntryView): string =>
  isAgents(entry) ? "The agent" : inert(entry.author ?? (entry.kind === "edit" ? "The ticket" : "Somebody"));

const editColours: Partial<Record<string, string>> = { "-": "bg-bad-soft", "+": "bg-good-soft" };

function Lines({ text }: { text: string }): ReactNode {
  return (
    <div className="overflow-hidden rounded-md border font-mono text-xs leading-5">
      {inert(text)
        .split("\n")
        .map((line, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: lines can repeat, and never change places
          <p key={index} className={`whitespace-pre-wrap px-2 ${editColours[line.charAt(0)] ?? ""}`}>
            {line}
          </p>
        ))}
    </div>
  );
}

function Folded({ summary, children }: { summary: string; children: ReactNode }): ReactNode {
  return (
    <details className="open:space-y-2">
      <summary className="text-muted">{summary}</summary>
      {children}
    </details>
  );
}

function Reply({ text, to }: { text: string; to: EntryView | undefined }): ReactNode {
  return (
    <div className="space-y-1">
      <blockquote className="line-clamp-2 border-edge border-l-2 pl-3 text-muted">
        {to
          ? inert(`To ${nameOf(to)}${to.place ? `, on ${to.place}` : ""}: ${to.text}`)
          : "To no known message"}
      </blockquote>
      <Markdown>{text}</Markdown>
    </div>
  );
}

function Body({ entry, thread }: Pick<Props, "entry" | "thread">): ReactNode {
  const { kind, text, place, hunk, caveats = [], replies = [], criteria = [], children = [] } = entry;
  if (kind === "edit") return text && <Lines text={text} />;
  if (kind === "quote") return <Prose className="border-l-2 pl-3 text-muted">{text}</Prose>;
  if (kind === "plan" && !text && criteria.length + children.length === 0)
    return <p className="text-muted">The ticket is built as it stands, as one card.</p>;
  if (kind === "plan")
    return (
      <Folded summary="The plan">
        <Plan plan={text} criteria={criteria} split={children} />
      </Folded>
    );
  return (
    <>
      {place && hunk && (
        <Folded summary={`On ${inert(place)}`}>
          <Lines text={hunk} />
        </Folded>
      )}
      {place && !hunk && <p className="text-muted">On {inert(place)}</p>}
      {text && <Markdown>{text}</Markdown>}
      <Caveats caveats={caveats} />
      {replies.map(({ id, text }) => (
        <Reply key={id + text} text={text} to={thread.find((it) => String(it.id) === id)} />
      ))}
    </>
  );
}

function Delivery({ entry: { deliveredAt, deliveredTo, pending } }: { entry: EntryView }): ReactNode {
  if (!deliveredAt && !pending) return null;
  const Icon = pending ? Clock3 : Check;
  return (
    <p className="flex gap-1.5 text-muted text-xs">
      <Icon aria-hidden size={14} className={`mt-px shrink-0 ${pending ? "" : "text-good"}`} />
      {pending ?? (
        <span>
          Delivered to the {deliveredTo} pass at <Clock at={deliveredAt ?? ""} />
        </span>
      )}
    </p>
  );
}

interface Props {
  entry: EntryView;
  /** All entries, among which are those that the agent replies to. */
  thread: EntryView[];
  /** Its attachments. */
  children: ReactNode;
}

export function Entry({ entry, thread, children }: Props): ReactNode {
  const { kind, via, url, at } = entry;
  const byAgent = isAgents(entry);
  const icons: Partial<Record<EntryKind, typeof User>> = { edit: Pencil, quote: Quote };
  const Icon = byAgent ? Bot : (icons[kind] ?? User);
  return (
    <li className={byAgent ? AGENTS_FRAME : "box space-y-2 px-4 py-3"}>
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <p className="mr-auto min-w-0 text-muted">
          <Icon aria-hidden size={16} className="mr-1.5 inline align-text-bottom" />
          <span className="font-semibold text-ink">{nameOf(entry)}</span> {verbs[kind](entry)}{" "}
          {via && places[via] && <OutsideLink url={url ?? null}>{places[via]}</OutsideLink>}
        </p>
        {byAgent && <Badge>The agent's words</Badge>}
        {kind === "quote" && <Badge tone="warn">Not on the team: only quoted</Badge>}
        <Ago at={at} />
      </div>
      <Body entry={entry} thread={thread} />
      {children}
      <Delivery entry={entry} />
    </li>
  );
}
