"use client";

import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { OutputOf } from "../../../main/client.ts";
import { CheckList } from "../doctor/checks.tsx";
import { useInstallation, useMay } from "../shell/installation.tsx";
import { ButtonLink } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import type { Step } from "../ui/routes.ts";
import { Empty, Pending, Refused } from "../ui/states.tsx";
import { BoxStep } from "./box-step.tsx";
import { Caps } from "./caps.tsx";
import { CardStep } from "./card-step.tsx";
import { ManifestStep } from "./manifest-step.tsx";
import { RepositoryStep } from "./repository-step.tsx";
import { goTo, Stepper, steps } from "./steps.tsx";
import { useManifest } from "./use-manifest.ts";

const laterSteps = { manifest: ManifestStep, box: BoxStep, card: CardStep };

function LaterStep({ project, step }: { project: string; step: keyof typeof laterSteps }): ReactNode {
  const manifest = useManifest(project);
  const Shown = laterSteps[step];
  if (!manifest.data) return <Pending live={manifest} />;
  return (
    <div className="space-y-4">
      <Refused refusal={manifest.refusal} project={project} />
      <Shown manifest={manifest.data} />
      {step === "card" && <Caps manifest={manifest.data} />}
    </div>
  );
}

/** The address holds the project and the step, and typed text is kept as drafts, so a reload loses nothing. */
export function NewProjectPage(): ReactNode {
  const query = useSearchParams();
  const { status, projects } = useInstallation();
  const may = useMay();
  const [saved, setSaved] = useState<OutputOf<"project.add">>();
  if (!status.data) return <Pending live={status} />;
  if (!projects.data) return <Pending live={projects} />;

  const name = query.get("project");
  const project = projects.data.find((it) => it.name === name);
  const step: Step = project ? (steps.find((it) => it === query.get("step")) ?? "manifest") : "repository";
  const failed = saved?.checks.filter((check) => check.status === "failed" && check.name !== "manifest");

  async function onSaved(result: OutputOf<"project.add">): Promise<void> {
    setSaved(result);
    await projects.reload();
    goTo(result.project.name, "manifest");
  }

  if (!may("admin") || (name !== null && !project))
    return (
      <Page title="Add a project">
        {may("admin") ? (
          <Empty title="There is no project of that name">
            <ButtonLink href="/new-project">Add a project</ButtonLink>
          </Empty>
        ) : (
          <Empty title="This takes the admin role">
            <p>Ask an admin.</p>
          </Empty>
        )}
      </Page>
    );
  return (
    <Page title={project ? `Set up ${project.name}` : "Add a project"}>
      <Stepper project={name} current={step} />
      {saved && failed && name === saved.project.name && step === "manifest" && (
        <CheckList
          checks={failed}
          project={name}
          onFixed={() => setSaved({ ...saved, checks: failed.filter(({ credentials }) => !credentials) })}
        />
      )}
      {project && step !== "repository" ? (
        <LaterStep key={`${name} ${project.addedAt}`} project={project.name} step={step} />
      ) : (
        <RepositoryStep key={name} project={project} projects={projects.data} onSaved={onSaved} />
      )}
    </Page>
  );
}
