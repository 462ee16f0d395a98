import { type AgentSettings, agentSettingsFor } from "../core/contracts/projects/agents.ts";
import type { Project } from "../core/contracts/projects/project.ts";
import { gatewayStandIns } from "../core/contracts/spending/gateway.ts";
import { maskAddress } from "../core/formats/address-secrets.ts";
import { type Harness, type Role, roles } from "../core/ports/harness.ts";
import type { Registry } from "./registry.ts";

/** Who does a role's passes. */
export interface Agent {
  /** With its address masked. */
  settings: AgentSettings;
  harness: Harness;
  /** The same harness, pointed at the gateway. Null if it cannot go through it. */
  gated: Harness | null;
  /** Names of credentials that it can work with, in order of preference. */
  credentials: readonly string[];
  /** Both harnesses as they have to be for this key. */
  withKey(key: string): Pick<Agent, "harness" | "gated">;
}

/** Refuses an unknown kind or bad settings in any role, not only once that role's turn comes. */
export function roleAgents(registry: Registry, project: Project): Record<Role, Agent> {
  const agents = roles.map((role): [Role, Agent] => {
    const settings = agentSettingsFor(project, role);
    const make = registry.pick(
      "harness",
      settings.harness,
      settings.harness === project.harness ? "harness" : "roles",
    );
    const made = (given: AgentSettings): Pick<Agent, "harness" | "gated"> => {
      const harness = make(given);
      return { harness, gated: harness.api ? make({ ...given, modelUrl: gatewayStandIns.url }) : null };
    };
    const { harness, gated } = made(settings);
    const withKey: Agent["withKey"] = (key) => made({ ...settings, ...harness.settingsFor?.(key) });
    const credentials = settings.credential ? [settings.credential] : harness.credentials;
    const modelUrl = settings.modelUrl && maskAddress(settings.modelUrl);
    return [role, { settings: { ...settings, modelUrl }, harness, gated, credentials, withKey }];
  });
  return Object.fromEntries(agents) as Record<Role, Agent>;
}
