import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import { byProject, CheckList, Progress } from "../doctor/checks.tsx";
import { useDoctor } from "../doctor/use-doctor.ts";
import { Button } from "../ui/button.tsx";
import { TextLink } from "../ui/link.tsx";
import { setQuery, stepPath } from "../ui/routes.ts";
import { Propose } from "./propose.tsx";
import { Buttons, Caution, goTo, StepHeading } from "./steps.tsx";
import type { Editing } from "./use-manifest.ts";

export function BoxStep({ manifest }: { manifest: Editing }): ReactNode {
  const { project, text, branch, committed, isCommitted } = manifest;
  const query = useSearchParams();
  const earlier = Number(query.get("task")) || null;
  const isOfDraft = !committed || (query.has("draft") && !isCommitted);
  const doctor = useDoctor(earlier, (task) => {
    if (new URLSearchParams(location.search).get("step") === "box") setQuery({ task });
  });
  const prove = (): void => doctor.start(isOfDraft ? { project, manifest: text } : { project, prove: true });
  const begin = useEffectEvent(() => earlier === null && prove());
  useEffect(() => void begin(), []);

  const groups = byProject(doctor.report?.checks ?? []);
  const ofInstallation = groups.get(null)?.filter(({ status }) => status !== "ok") ?? [];
  const checks = [...ofInstallation, ...(groups.get(project) ?? [])];
  const hasPassed = doctor.report?.finished && checks.every(({ status }) => status !== "failed");
  const onward = hasPassed ? "Write a first card" : "Go on without the proof";
  const onOnward = (): void => goTo(project, "card");
  const buttons = !doctor.running && (
    <>
      {!hasPassed && <Button onClick={() => goTo(project, "manifest")}>Edit the manifest</Button>}
      <Button onClick={prove}>Try again</Button>
    </>
  );
  return (
    <>
      <StepHeading title={isOfDraft ? "Does your draft work in a box?" : "Does it work in a box?"}>
        Setup and every gate of{" "}
        {isOfDraft ? "your draft, which is not committed," : `the manifest on ${branch}`} run on {branch} as
        it is, so a red gate later is the change's doing. No model is asked, so this costs nothing.
      </StepHeading>
      {!isOfDraft && !isCommitted && (
        <Caution>
          <p>
            <TextLink href={stepPath(project, "manifest")}>Your draft</TextLink> differs from the manifest on{" "}
            {branch}, and is not tried here.
          </p>
        </Caution>
      )}
      <CheckList checks={checks} project={project} onFixed={prove} />
      <Progress doctor={doctor} proved />
      {isOfDraft ? (
        <Propose manifest={manifest} onward={onward} onOnward={onOnward}>
          {buttons}
        </Propose>
      ) : (
        <Buttons>
          {buttons}
          <Button look="primary" onClick={onOnward}>
            {onward}
          </Button>
        </Buttons>
      )}
    </>
  );
}
