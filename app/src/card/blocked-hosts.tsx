import type { ReactNode } from "react";
import type { CardDetail } from "../../../core/contracts/views.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { Refused } from "../ui/states.tsx";

export function BlockedHosts({ card, onChange }: { card: CardDetail; onChange(): void }): ReactNode {
  const may = useMay();
  const { busy, refusal, attempt } = useAttempt(onChange);
  const hosts = card.job?.blockedHosts ?? [];
  if (hosts.length === 0) return null;
  const allow = (host: string) => attempt(() => call("project.allow-host", { name: card.project, host }));
  return (
    <section
      aria-label="Blocked hosts"
      className="space-y-2 rounded-lg border border-warn/40 bg-warn-soft px-4 py-3"
    >
      <p>
        This job's boxes were kept from these hosts. An operator can allow one for the whole project, and
        agents can then send it anything that they can read.
      </p>
      <ul className="space-y-1">
        {hosts.map((host) => (
          <li key={host} className="flex items-center justify-between gap-3">
            <code className="min-w-0 break-all">{host}</code>
            {may("operator") && (
              <Button aria-label={`Allow ${host}`} disabled={busy} onClick={() => allow(host)}>
                Allow
              </Button>
            )}
          </li>
        ))}
      </ul>
      <Refused refusal={refusal} />
    </section>
  );
}
