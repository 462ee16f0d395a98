"use client";

import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useLive, useSteady } from "../api/use-live.ts";
import { useInstallation } from "../shell/installation.tsx";
import { Picker } from "../ui/forms/picker.tsx";
import { Page } from "../ui/page.tsx";
import { setQuery } from "../ui/routes.ts";
import { Pending } from "../ui/states.tsx";
import { Report } from "./report.tsx";

const ranges = ["7", "30", "90"];

export function InsightsPage(): ReactNode {
  const query = useSearchParams();
  const project = query.get("project") ?? "";
  const days = ranges.find((range) => range === query.get("days")) ?? "30";
  const projects = useInstallation().projects.data ?? [];
  // It also follows the roles, since their passes cost money too.
  const live = useSteady(
    useLive(
      "insights",
      { days: Number(days), project: project || undefined },
      ({ topic }) => topic === "insights" || topic === "roles",
    ),
  );
  const pickers = (
    <>
      <Picker
        label="Project"
        value={project}
        options={[["", "All projects"], ...projects.map(({ name }): [string, string] => [name, name])]}
        onChange={(name) => setQuery({ project: name || null })}
      />
      <Picker
        label="Time"
        value={days}
        options={ranges.map((range) => [range, `Last ${range} days`])}
        onChange={(days) => setQuery({ days })}
      />
    </>
  );
  return (
    <Page title="Insights" width="medium" actions={pickers}>
      {live.data ? <Report insights={live.data} /> : <Pending live={live} />}
    </Page>
  );
}
