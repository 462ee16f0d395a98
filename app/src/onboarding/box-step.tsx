import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { byProject, CheckList, Progress } from "../doctor/checks.tsx";
import { useDoctor } from "../doctor/use-doctor.ts";
import { Button } from "../ui/button.tsx";
import { TextLink } from "../ui/link.tsx";
import { setQuery, stepPath } from "../ui/routes.ts";
import { BoxOffer } from "./box-offer.tsx";
import { Propose } from "./propose.tsx";
import { Redraft } from "./redraft.tsx";
import { Buttons, Caution, goTo, StepHeading } from "./steps.tsx";
import type { Editing } from "./use-manifest.ts";

export function BoxStep({ manifest }: { manifest: Editing }): ReactNode {
  const { project, text, branch, committed, isCommitted, offer } = manifest;
  const query = useSearchParams();
  const earlier = Number(query.get("task")) || null;
  const isOfDraft = !committed || (query.has("draft") && !isCommitted);
  const doctor = useDoctor(earlier, (task) => {
    if (new URLSearchParams(location.search).get("step") === "box") setQuery({ task, redraft: null });
  });
  const prove = (): void =>
    doctor.start(isOfDraft ? { project, manifest: text, box: offer.settings } : { project, prove: true });
  // A proof waits for the next render, which has the new draft or the new offer.
  const [round, setRound] = useState(0);
  const begin = useEffectEvent((round: number) => (round > 0 || earlier === null) && prove());
  useEffect(() => void begin(round), [round]);
  const proveAnew = (): Promise<void> => manifest.reload().then(() => setRound((last) => last + 1));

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
        {isOfDraft && offer.sets.length > 0 && " The box has what is offered below, which is not saved yet."}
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
      {(isOfDraft || doctor.report?.redraft) && (
        <BoxOffer project={project} offer={offer} onDone={isOfDraft ? manifest.reload : proveAnew} />
      )}
      {doctor.report?.redraft && (
        <Redraft
          key={doctor.report.task}
          manifest={manifest}
          task={doctor.report.task}
          maxCostUsd={doctor.report.redraft.maxCostUsd}
          onSettings={proveAnew}
        />
      )}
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
