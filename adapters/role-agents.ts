import { type AgentSettings, agentSettingsFor } from "../core/contracts/agents.ts";
import type { Project } from "../core/contracts/project.ts";
import { type Harness, type Role, roles } from "../core/ports/harness.ts";
import type { Registry } from "./registry.ts";

/** Who does a role's passes. */
export interface Agent {
  settings: AgentSettings;
  harness: Harness;
  /** Names of credentials that it can work with, in order of preference. */
  credentials: readonly string[];
}

/** Refuses an unknown kind or bad settings in any role, not only once that role's turn comes. */
export function roleAgents(registry: Registry, project: Project): Record<Role, Agent> {
  const agents = roles.map((role): [Role, Agent] => {
    const settings = agentSettingsFor(project, role);
    const harness = registry.pick("harness", settings.harness)(settings);
    const credentials = settings.credential ? [settings.credential] : harness.credentials;
    return [role, { settings, harness, credentials }];
  });
  return Object.fromEntries(agents) as Record<Role, Agent>;
}
