"use client";

import type { ReactNode } from "react";
import type { Project } from "../../../core/contracts/project.ts";
import { PageTitle, useInstallation } from "../shell/installation.tsx";
import { Link } from "../ui/link.tsx";
import { boardPath } from "../ui/routes.ts";
import { Empty, Pending } from "../ui/states.tsx";
import { Command, Section } from "../ui/text.tsx";
import { Notices } from "./notices.tsx";

function FirstProject(): ReactNode {
  return (
    <Empty title="Add your first project">
      <p>A project is a git repository with a board. Run this where BeeverForge is installed:</p>
      <Command>beeverforge project add shop /path/to/shop</Command>
      <p>With Docker Compose:</p>
      <Command>docker compose exec worker beeverforge project add shop REPOSITORY</Command>
      <p>It appears here as soon as it is added.</p>
    </Empty>
  );
}

function Projects({ projects }: { projects: Project[] }): ReactNode {
  return (
    <ul className="grid grid-cols-1 gap-2 sm:grid-cols-2">
      {projects.map(({ name, harness, box }) => (
        <li key={name}>
          <Link href={boardPath(name)} className="box block px-4 py-3 hover:border-edge">
            <p className="font-medium">{name}</p>
            <p className="text-muted text-xs">
              {harness} harness · {box} box
            </p>
          </Link>
        </li>
      ))}
    </ul>
  );
}

function Overview(): ReactNode {
  const { inbox, projects } = useInstallation();
  if (!inbox.data) return <Pending live={inbox} />;
  if (!projects.data) return <Pending live={projects} />;
  if (projects.data.length === 0) return <FirstProject />;
  const { waits, endings } = inbox.data;
  return (
    <div className="space-y-8">
      {waits.length > 0 ? (
        <Notices notices={waits} />
      ) : (
        <Empty title="Nothing needs you">
          <p>A job that waits for a person shows up here.</p>
        </Empty>
      )}
      <Section title="Projects">
        <Projects projects={projects.data} />
      </Section>
      {endings.length > 0 && (
        <Section title="Recently ended">
          <Notices notices={endings} />
        </Section>
      )}
    </div>
  );
}

export function HomePage(): ReactNode {
  return (
    <div className="mx-auto max-w-3xl space-y-4">
      <PageTitle>Needs you</PageTitle>
      <h1 className="font-semibold text-xl">Needs you</h1>
      <Overview />
    </div>
  );
}
