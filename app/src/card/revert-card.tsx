import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { ConfirmButton } from "../ui/dialog.tsx";
import { cardPath } from "../ui/routes.ts";
import { Refused } from "../ui/states.tsx";

export function RevertCard({ project, card }: { project: string; card: number }): ReactNode {
  const router = useRouter();
  const { busy, refusal, attempt } = useAttempt();
  const revert = async (): Promise<void> =>
    router.push(cardPath(project, (await call("card.revert", { project, card })).id));
  return (
    <div>
      <ConfirmButton
        disabled={busy}
        label="Revert"
        consequence="A new card undoes this change, and goes through the gates and a pull request like any other."
        onConfirm={() => attempt(revert)}
      >
        Revert
      </ConfirmButton>
      <Refused refusal={refusal} />
    </div>
  );
}
