import { type ReactNode, useState } from "react";
import { inert } from "../../../core/formats/text.ts";
import { standingDraft } from "../../../core/policy/board/drafts.ts";
import { canBeAccepted } from "../../../core/policy/board/wishes.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { changesRoles, useLive } from "../api/use-live.ts";
import { useInstallation, useMay } from "../shell/installation.tsx";
import { Composer } from "../talk/composer.tsx";
import { Turn } from "../talk/turn.tsx";
import { Button } from "../ui/button.tsx";
import { ConfirmButton } from "../ui/dialog.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Pending, Refused } from "../ui/states.tsx";
import { Section } from "../ui/text.tsx";
import { Draft, Remarks } from "./draft.tsx";
import { Progress, peopleOf, StateBadge, type Wish } from "./progress.tsx";

interface Props {
  wish: Wish;
  onChange(): void;
}

function questionOf({ state, requester, lost }: Wish): string {
  if (state === "delivered") return `${requester}, all of it is delivered. Does it work?`;
  if (lost.length === 0) return "If it turns out to work after all, say so here.";
  const cards = lost.map((card) => `#${card}`).join(", ");
  return `Reverted or archived, and so never to be delivered: ${cards}. Say in the conversation what is needed instead, or that it works as it is.`;
}

function Verdict({ wish, onChange }: Props): ReactNode {
  const { id, project, state, requester } = wish;
  const [faulty, setFaulty] = useState(false);
  const { busy, refusal, attempt } = useAttempt(onChange);
  const login = useInstallation().status.data?.login;
  const mayAnswer = useMay()("operator");
  const isAsked = state === "delivered";
  return (
    <section
      aria-label={isAsked ? "Delivered" : "Does it work?"}
      className="box space-y-3 border-warn/50 px-4 py-3"
    >
      <p className="font-medium">{questionOf(wish)}</p>
      {mayAnswer && login !== requester && (
        <p className="text-muted">
          This is {requester}'s wish. If you answer for them, the answer has your name.
        </p>
      )}
      <div className="flex gap-2">
        <Button
          look={isAsked ? "primary" : "plain"}
          disabled={!mayAnswer || busy}
          onClick={() => attempt(() => call("product.verdict", { wish: id, works: true }))}
        >
          {isAsked ? "Yes, it works" : "Mark it as working"}
        </Button>
        {isAsked && (
          <Button disabled={!mayAnswer || busy} onClick={() => setFaulty(true)}>
            No
          </Button>
        )}
      </div>
      {isAsked && faulty && (
        <Composer
          draft={`${project}:wish:${id}:fault`}
          label="What goes wrong?"
          submit="Draft a defect card"
          send={(text, key) => call("product.verdict", { wish: id, works: false, text, key })}
          onSent={onChange}
        />
      )}
      <Refused refusal={refusal} />
    </section>
  );
}

function Conversation({ wish: { id, project, state, exchanges, lost }, onChange }: Props): ReactNode {
  const { busy, refusal, attempt } = useAttempt(onChange);
  const may = useMay();
  const talking = state === "drafting" || state === "faulty";
  const last = exchanges.at(-1);
  const standing = talking && standingDraft(exchanges, ({ draft }) => draft);
  const confirm = (exchange: string) => attempt(() => call("product.confirm", { wish: id, exchange }));
  return (
    <Section title="Conversation">
      <ol className="space-y-4">
        {exchanges.map((exchange) => (
          <Turn key={exchange.id} exchange={exchange} speaker="Product role">
            <Remarks exchange={exchange} />
            {exchange.draft && (
              <details open={exchange === standing} className="open:space-y-2">
                <summary className="text-muted">
                  {exchange.confirmedBy ? `The draft that ${exchange.confirmedBy} confirmed` : "Its draft"}
                </summary>
                <Draft draft={exchange.draft} />
                {exchange === standing && (
                  <Button
                    look="primary"
                    disabled={busy || !may("operator")}
                    onClick={() => confirm(exchange.id)}
                  >
                    Create in Backlog
                  </Button>
                )}
              </details>
            )}
          </Turn>
        ))}
      </ol>
      <Refused refusal={refusal} />
      {(talking || (state === "building" && lost.length > 0)) && (
        <Composer
          draft={`${project}:wish:${id}`}
          label="Your reply"
          submit="Send"
          waiting={last?.state === "open"}
          send={(text, key) => call("product.say", { wish: id, text, key })}
          onSent={onChange}
        />
      )}
    </Section>
  );
}

function GiveUp({ wish: { id, state }, onChange }: Props): ReactNode {
  const { refusal, attempt } = useAttempt(onChange);
  if (!useMay()("operator") || state === "accepted" || state === "dropped") return null;
  return (
    <>
      <ConfirmButton
        look="quiet"
        label="Give it up"
        consequence="The conversation ends, and nobody is told of a delivery. Its cards stay as they are."
        onConfirm={() => attempt(() => call("product.drop", { wish: id }))}
      >
        Give it up
      </ConfirmButton>
      <Refused refusal={refusal} />
    </>
  );
}

export function WishView({ project, id }: { project: string; id: number }): ReactNode {
  const live = useLive("product.show", { wish: id }, changesRoles(project));
  const wish = live.data;
  if (!wish) return <Pending live={live} />;
  const props = { wish, onChange: live.reload };
  return (
    <div className="max-w-3xl space-y-6">
      <div className="flex flex-wrap items-center gap-3">
        <h2 className="mr-auto min-w-0 font-semibold text-base">{inert(wish.title)}</h2>
        <StateBadge state={wish.state} />
        <GiveUp {...props} />
      </div>
      <p className="-mt-4 text-muted">{peopleOf(wish)}</p>
      {canBeAccepted(wish) && <Verdict key={wish.state} {...props} />}
      {wish.requirement && (
        <Section title="Requirement">
          <div className="box px-4 py-3">
            <Markdown>{wish.requirement.text}</Markdown>
          </div>
        </Section>
      )}
      <Progress {...props} />
      <Conversation {...props} />
    </div>
  );
}
