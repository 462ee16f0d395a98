import type { ReactNode } from "react";
import type { CardDetail, WaitView } from "../../../core/contracts/views.ts";
import { shellWord } from "../../../core/formats/shell.ts";
import { ReleaseNotes } from "../releases/release-notes.tsx";
import { AgentsWords, Report } from "../thread/agents-words.tsx";
import { useThread } from "../thread/use-thread.ts";
import { CopyField } from "../ui/forms/copy-field.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Prose } from "../ui/text.tsx";
import { PlanApproval } from "./plan-approval.tsx";
import type { PlanDraft } from "./use-plan.ts";
import { isQuestion, offersMerge } from "./wait-options.ts";

/** A wait's message, without the words of the agent that `WaitSubject` shows in their own frame. */
export function leadOf({ cause, message }: WaitView): string {
  const leads: Partial<Record<string, string>> = {
    question: "The agent has a question. Its work so far is kept, and your answer lets it go on.",
    unclear: "The agent finds the ticket unclear. Answer here, or edit the ticket and resume.",
    plan: message.split("\n")[0],
  };
  return leads[cause] ?? message;
}

function Question({ card, wait }: { card: CardDetail; wait: WaitView }): ReactNode {
  const asked = useThread(card.project, card.id).data?.entries.findLast(({ kind }) => kind === "question");
  // The thread is read apart from the card, so its last question may still be an earlier one.
  const isCurrent = asked && wait.message.includes(asked.text);
  return (
    <AgentsWords title="The agent's question">
      {isCurrent ? <Markdown>{asked.text}</Markdown> : <Prose>{wait.message}</Prose>}
    </AgentsWords>
  );
}

interface Props {
  card: CardDetail;
  wait: WaitView;
  plan: PlanDraft;
}

/** What a person has to read, or take, before they answer. */
export function WaitSubject({ card, wait, plan }: Props): ReactNode {
  const { job } = card;
  if (!job) return null;
  if (isQuestion(wait)) return <Question card={card} wait={wait} />;
  if (wait.cause === "plan") return <PlanApproval key={wait.id} job={job} draft={plan} />;
  if (offersMerge(wait)) return <Report report={job.report} />;
  if (wait.cause === "promote" && job.releaseNotes)
    return <ReleaseNotes project={card.project} notes={job.releaseNotes} />;
  if (wait.cause !== "taken") return null;
  const branch = shellWord(job.branch);
  return (
    <CopyField
      label="Command that checks out the branch"
      value={`git fetch origin && git switch ${branch} && git pull --ff-only`}
    />
  );
}
