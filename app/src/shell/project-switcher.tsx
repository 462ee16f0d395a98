import { useRouter, useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { boardPath } from "../ui/routes.ts";
import { useInstallation } from "./installation.tsx";

export function ProjectSwitcher(): ReactNode {
  const names = useInstallation().projects.data?.map(({ name }) => name) ?? [];
  const current = useSearchParams().get("project") ?? "";
  const router = useRouter();
  if (names.length === 0) return null;
  return (
    <select
      aria-label="Project"
      value={names.includes(current) ? current : ""}
      onChange={({ target }) => router.push(boardPath(target.value))}
      className="min-w-0 max-w-48 truncate rounded-md border bg-surface px-2 py-1"
    >
      <option value="" disabled>
        Projects
      </option>
      {names.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}
