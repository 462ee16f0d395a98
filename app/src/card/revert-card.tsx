import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { cardPath } from "../ui/routes.ts";
import { Refused } from "../ui/states.tsx";

export function RevertCard({ project, card }: { project: string; card: number }): ReactNode {
  const router = useRouter();
  const [asking, setAsking] = useState(false);
  const { busy, refusal, attempt } = useAttempt(() => {});
  const revert = async (): Promise<void> =>
    router.push(cardPath(project, (await call("card.revert", { project, card })).id));
  return (
    <div>
      <Button disabled={busy} onClick={() => setAsking(true)}>
        Revert
      </Button>
      <Refused refusal={refusal} />
      {asking && (
        <Confirm
          label="Revert"
          consequence="A new card undoes this change, and goes through the gates and a pull request like any other."
          onConfirm={() => attempt(revert)}
          onClose={() => setAsking(false)}
        />
      )}
    </div>
  );
}
