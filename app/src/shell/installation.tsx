import { createContext, type ReactNode, use, useLayoutEffect } from "react";
import { hasRole, type PersonRole } from "../../../core/contracts/people.ts";
import type { OutputOf } from "../../../main/client.ts";
import { type Live, useLive } from "../api/use-live.ts";
import { keepDraftsOf } from "../ui/forms/drafts.ts";

interface Installation {
  status: Live<OutputOf<"status">>;
  inbox: Live<OutputOf<"inbox">>;
  projects: Live<OutputOf<"project.list">>;
  pauses: Live<OutputOf<"pickup.pauses">>;
}

const Context = createContext<Installation | null>(null);

/** Reads the data that every page shows, once for all of them. */
export function InstallationProvider({ children }: { children: ReactNode }): ReactNode {
  // The stream also ends when the person is signed out, and this read finds that out.
  const status = useLive("status", {}, ({ topic }) => ["lost", "status", "people"].includes(topic));
  const inbox = useLive("inbox", {}, ({ topic }) => topic === "inbox" || topic === "board");
  const projects = useLive("project.list", {}, ({ topic }) => topic === "board");
  const pauses = useLive("pickup.pauses", {}, ({ topic }) => topic === "board");
  useLayoutEffect(() => projects.data && keepDraftsOf(projects.data), [projects.data]);
  return <Context value={{ status, inbox, projects, pauses }}>{children}</Context>;
}

export function useInstallation(): Installation {
  const installation = use(Context);
  if (!installation) throw new Error("This page is outside the panel's layout.");
  return installation;
}

export const useProject = (name: string | null): OutputOf<"project.list">[number] | undefined =>
  useInstallation().projects.data?.find((project) => project.name === name);

/** This only hides what would be refused. The server enforces the roles. */
export function useMay(): (role: PersonRole) => boolean {
  const person = useInstallation().status.data;
  return (role) => !person || hasRole(person, role);
}

/** How many things need a person: the waits, and each production that is red. */
export function useNeedCount(): number {
  const { waits = [], reports = [] } = useInstallation().inbox.data ?? {};
  return waits.length + reports.filter(({ urgent }) => urgent).length;
}

export function PageTitle({ children }: { children: string }): ReactNode {
  const needs = useNeedCount();
  return <title>{`${needs ? `(${needs}) ` : ""}${children} · BeeverForge`}</title>;
}
