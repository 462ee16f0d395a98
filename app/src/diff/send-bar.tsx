import type { ReactNode } from "react";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { counted } from "../card/counted.ts";
import { useAnswer } from "../card/use-answer.ts";
import { Button } from "../ui/button.tsx";
import { Refused } from "../ui/states.tsx";

/** Stays at the bottom of the view while there are comments, since the wait's own buttons are far above. */
export function SendBar({ card, onChange }: { card: CardDetail; onChange(): void }): ReactNode {
  const { busy, refusal, note, comments, toAgent, answer } = useAnswer(card, onChange);
  const [option] = toAgent;
  if (comments.all.length === 0) return null;
  return (
    <div className="floating sticky bottom-3 z-10! mx-auto mt-3 w-fit max-w-full space-y-1">
      <Refused refusal={refusal} />
      <div className="flex items-center justify-between gap-3 p-1 pl-3">
        <p role="status">
          {counted(comments.all.length, "comment")}
          {option ? note.trim() && " and your note" : ", kept until the agent can next be told"}
        </p>
        {option && (
          <Button look="primary" disabled={busy} onClick={() => answer(option)}>
            {option.key === "adjust" ? "Send to the agent" : `Send and ${option.key}`}
          </Button>
        )}
      </div>
    </div>
  );
}
