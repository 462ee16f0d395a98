"use client";

import { type ReactNode, useEffect, useEffectEvent } from "react";
import { Button, ButtonLink } from "../ui/button.tsx";
import { stepPath } from "../ui/routes.ts";
import { byProject, CheckList, Progress } from "./checks.tsx";
import { useDoctor } from "./use-doctor.ts";

export function DoctorPage(): ReactNode {
  const doctor = useDoctor();
  const check = (): void => doctor.start({});
  const checkFirst = useEffectEvent(check);
  useEffect(() => void checkFirst(), []);
  return (
    <div className="space-y-5">
      <div className="flex items-start justify-between gap-3">
        <div className="min-w-0 grow pt-1.5">
          <Progress doctor={doctor} />
        </div>
        <Button disabled={doctor.running} onClick={check}>
          Check again
        </Button>
      </div>
      {[...byProject(doctor.report?.checks ?? [])].map(([project, checks]) => (
        <section key={project ?? ""} aria-label={project ?? "Installation"} className="space-y-2">
          <div className="flex items-center justify-between gap-3">
            <h2 className="font-semibold">{project ?? "Installation"}</h2>
            {project && (
              <div className="flex shrink-0">
                <ButtonLink look="quiet" href={stepPath(project, "manifest")}>
                  Manifest
                </ButtonLink>
                <ButtonLink look="quiet" href={stepPath(project, "box")}>
                  Prove the box
                </ButtonLink>
              </div>
            )}
          </div>
          <CheckList checks={checks} project={project} onFixed={check} />
        </section>
      ))}
    </div>
  );
}
