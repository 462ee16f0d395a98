import { type HarnessSettings, type Role, roles } from "../../ports/harness.ts";
import type { ProjectSettings } from "./project.ts";

export interface AgentSettings extends HarnessSettings {
  harness: string;
  /** The stored credential to use in place of the harness's usual ones. */
  credential: string | null;
}

/** Unless they are set themselves, those that go on with the implementer's work are its, and readers the reviewer's. */
const follows: Partial<Record<Role, Role>> = {
  repair: "implement",
  adjust: "implement",
  conflict: "implement",
  redraft: "implement",
  tech_lead: "review",
  product: "review",
};

/** A role takes what it does not set from the project. Another harness takes nothing: it is another vendor's. */
export function agentSettingsFor(project: ProjectSettings, role: Role): AgentSettings {
  const own = project.roles[role] ?? project.roles[follows[role] ?? role];
  const harness = own?.harness ?? (own?.command ? "command" : project.harness);
  const { command, model, modelUrl, modelApi } = project;
  const none = { command: null, model: null, modelUrl: null, credential: null };
  return {
    ...none,
    ...(harness === project.harness && { command, model, modelUrl, ...(modelApi && { modelApi }) }),
    ...own,
    harness,
  };
}

export const sameHarnesses = (a: ProjectSettings, b: ProjectSettings): boolean =>
  roles.every((role) => agentSettingsFor(a, role).harness === agentSettingsFor(b, role).harness);
