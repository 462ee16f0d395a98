import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import { byProject, CheckList, Progress } from "../doctor/checks.tsx";
import { useDoctor } from "../doctor/use-doctor.ts";
import { Button } from "../ui/button.tsx";
import { setQuery } from "../ui/routes.ts";
import { Propose } from "./propose.tsx";
import { goTo, StepHeading } from "./steps.tsx";
import type { Editing } from "./use-manifest.ts";

export function BoxStep({ manifest }: { manifest: Editing }): ReactNode {
  const { project, text, branch, isCommitted } = manifest;
  const earlier = Number(useSearchParams().get("task")) || null;
  const doctor = useDoctor(earlier, (task) => {
    if (new URLSearchParams(location.search).get("step") === "box") setQuery({ task });
  });
  const prove = (): void =>
    doctor.start(isCommitted ? { project, prove: true } : { project, manifest: text });
  const begin = useEffectEvent(() => earlier === null && prove());
  useEffect(() => void begin(), []);

  const groups = byProject(doctor.report?.checks ?? []);
  const ofInstallation = groups.get(null)?.filter(({ status }) => status !== "ok") ?? [];
  const checks = [...ofInstallation, ...(groups.get(project) ?? [])];
  const hasPassed = doctor.report?.finished && checks.every(({ status }) => status !== "failed");
  return (
    <>
      <StepHeading title="Does it work in a box?">
        Setup and every gate run on {branch} as it is, so a red gate later is the change's doing. No model is
        asked, so this costs nothing.
      </StepHeading>
      <CheckList checks={checks} project={project} onFixed={prove} />
      <Progress doctor={doctor} passed="The box works." />
      <Propose
        manifest={manifest}
        onward={hasPassed ? "Write a first card" : "Go on without the proof"}
        onOnward={() => goTo(project, "card")}
      >
        {!doctor.running && !hasPassed && (
          <Button onClick={() => goTo(project, "manifest")}>Edit the manifest</Button>
        )}
        {!doctor.running && <Button onClick={prove}>Try again</Button>}
      </Propose>
    </>
  );
}
