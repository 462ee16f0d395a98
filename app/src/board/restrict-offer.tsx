import type { ReactNode } from "react";
import { restrictOffer } from "../../../core/policy/boxes/surroundings.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useInstallation, useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { Refused } from "../ui/states.tsx";

export function RestrictOffer({ project }: { project: string }): ReactNode {
  const { projects } = useInstallation();
  const may = useMay();
  const { busy, refusal, attempt } = useAttempt(projects.reload);
  const settings = projects.data?.find(({ name }) => name === project);
  const hosts = settings && restrictOffer(settings);
  if (!hosts || !may("operator")) return null;
  return (
    <section aria-label="Network" className="rounded-lg border border-line bg-surface px-4 py-3">
      <div className="flex items-center justify-between gap-3">
        <p className="min-w-0 break-words">
          This project's boxes can reach the internet and your network. Its setup and gates were seen to need{" "}
          {hosts.length > 0 ? `only ${hosts.join(", ")}` : "none"}.
        </p>
        <Button disabled={busy} onClick={() => attempt(() => call("project.restrict", { name: project }))}>
          Restrict the network
        </Button>
      </div>
      <Refused refusal={refusal} />
    </section>
  );
}
