import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { Check } from "../../../core/contracts/projects/check.ts";
import type { Project } from "../../../core/contracts/projects/project.ts";
import { inert } from "../../../core/formats/text.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { PauseButton, PauseNotice } from "../pickup/pickup.tsx";
import { useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { Link } from "../ui/link.tsx";
import { MenuItem, MenuSeparator, MoreMenu } from "../ui/menu.tsx";
import { Remedy } from "../ui/remedy.tsx";
import { boardPath, setQuery } from "../ui/routes.ts";
import { Refused } from "../ui/states.tsx";
import { useGo } from "../ui/use-go.ts";
import { EditProject } from "./edit-project.tsx";

export function ProjectRow({ project }: { project: Project & { problem: string | null } }): ReactNode {
  const { name, repo, harness, model, box, network, problem } = project;
  const go = useGo();
  const query = useSearchParams();
  const [removing, setRemoving] = useState(false);
  const [checks, setChecks] = useState<Check[]>([]);
  const { refusal, attempt } = useAttempt();
  const mayChange = useMay()("admin");
  const warnings = [
    ...(problem ? [problem] : []),
    ...checks.filter(({ status }) => status !== "ok").map(({ message, remedy }) => `${message}\n${remedy}`),
  ];
  return (
    <li aria-label={name} className="space-y-3 px-4 py-3">
      <div className="flex flex-wrap items-center gap-2">
        <div className="min-w-48 flex-1">
          <Link href={boardPath(name)} className="font-medium hover:underline">
            {name}
          </Link>
          <p className="text-muted text-xs">{inert(repo)}</p>
          <p className="text-muted text-xs">
            {inert([harness, model, `${box} box`, `network ${network}`].filter(Boolean).join(" · "))}
          </p>
        </div>
        <PauseButton project={name} />
        {mayChange && <Button onClick={() => setQuery({ edit: name })}>Edit</Button>}
        {mayChange && (
          <MoreMenu label={`More for ${name}`}>
            <MenuItem onSelect={() => go(`/new-project?${new URLSearchParams({ project: name })}`)}>
              Manifest and box
            </MenuItem>
            <MenuSeparator />
            <MenuItem onSelect={() => setRemoving(true)}>Remove</MenuItem>
          </MoreMenu>
        )}
      </div>
      <PauseNotice project={name} />
      {warnings.map((warning) => (
        <Remedy
          key={warning}
          project={name}
          className="rounded-md border border-warn/40 bg-warn-soft px-3 py-2"
        >
          {warning}
        </Remedy>
      ))}
      <Refused refusal={refusal} />
      {mayChange && query.get("edit") === name && (
        <EditProject
          project={project}
          setting={query.get("setting")}
          onSaved={setChecks}
          onClose={() => setQuery({ edit: null, setting: null })}
        />
      )}
      {removing && (
        <Confirm
          label={`Remove ${name}`}
          consequence="Its cards, logs and unmerged work are deleted for good. The repository is not touched."
          onConfirm={() => attempt(() => call("project.remove", { name }))}
          onClose={() => setRemoving(false)}
        />
      )}
    </li>
  );
}
